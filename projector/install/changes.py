"""Changes to files, planned before any is made so that a refusal or a dry run touches nothing."""

import os
import stat
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from projector.base.files import write_atomically


class Change(NamedTuple):
    path: Path
    content: bytes | None  # None removes the file
    summary: str = ""  # empty for our own bookkeeping
    empties: tuple[Path, ...] = ()  # folders to remove with it, if nothing else is in them


class Installation(NamedTuple):
    changes: list[Change]
    before: tuple[str, ...] = ()  # what to tell the person first
    after: str = ""  # and what, if anything has changed


def content_of(path: Path) -> bytes | None:
    try:
        return path.read_bytes()
    except FileNotFoundError:
        return None


def apply(change: Change) -> None:
    """A link stays a link, and a file keeps its permissions."""
    target = Path(os.path.realpath(change.path))
    if change.content is None:
        target.unlink(missing_ok=True)
        for folder in change.empties:
            with suppress(OSError):
                folder.rmdir()
        return
    target.parent.mkdir(parents=True, exist_ok=True)
    mode = stat.S_IMODE(target.stat().st_mode) if target.exists() else 0o600
    write_atomically(target, change.content, mode)
    target.chmod(mode)
