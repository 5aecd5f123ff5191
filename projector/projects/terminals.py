"""Which sessions each terminal last cleared. Nothing else ties a session to the one before it."""

import json
import os
import time
import zlib
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from projector.base.errors import ProjectorError
from projector.base.files import data_folder, make_private_folder, read_if_plain, write_atomically

EXPIRY_SECONDS = 24 * 3600  # process ids come round again
_HANDOVER_SECONDS = 120
_NOTING_SECONDS = 5
_MOST_KEPT = 5  # the last may have had nothing to keep


class Cleared(NamedTuple):
    session: str
    transcript: str
    project: str
    at: float
    successor: str = ""


def begin_clear() -> str:
    """The hook returns before its child has noted the /clear. Until then, this mark is there."""
    mark = data_folder() / "terminals" / f"{os.urandom(8).hex()}.clearing"
    with suppress(OSError):
        make_private_folder(data_folder())
        make_private_folder(mark.parent)
        mark.touch(0o600)
    return str(mark)


def finish_clear(mark: str, terminal: str, clear: Cleared) -> None:
    _write(terminal, [clear, *_read(terminal)])
    with suppress(OSError):
        os.unlink(mark)


def cleared(terminal: str) -> list[Cleared]:
    """The latest first."""
    for mark in (data_folder() / "terminals").glob("*.clearing"):
        with suppress(OSError):
            while 0 <= time.time() - mark.stat().st_mtime < _NOTING_SECONDS:
                time.sleep(0.01)
    return _read(terminal)


def _read(terminal: str) -> list[Cleared]:
    with suppress(OSError, ValueError, TypeError):
        notes = [Cleared(**fields) for fields in json.loads(read_if_plain(_path(terminal)))]
        return [note for note in notes if terminal and 0 <= time.time() - note.at < EXPIRY_SECONDS]
    return []


def hand_over(terminal: str, successor: str) -> Cleared | None:
    """The session that `successor` replaces. The hook may not have run, so an old note is none."""
    notes = cleared(terminal)
    if not notes or notes[0].successor not in ("", successor):
        return None
    if time.time() - notes[0].at > _HANDOVER_SECONDS:
        return None
    notes[0] = notes[0]._replace(successor=successor)
    _write(terminal, notes)
    return notes[0]


def _path(terminal: str) -> Path:
    return data_folder() / "terminals" / f"{zlib.crc32(os.fsencode(terminal)):08x}"


def _write(terminal: str, notes: list[Cleared]) -> None:
    if not terminal:
        return
    path = _path(terminal)
    with suppress(OSError, ProjectorError):
        make_private_folder(data_folder())
        make_private_folder(path.parent)
        write_atomically(path, json.dumps([note._asdict() for note in notes[:_MOST_KEPT]]).encode())
        for other in path.parent.iterdir():
            if time.time() - other.stat().st_mtime > EXPIRY_SECONDS:
                other.unlink()
