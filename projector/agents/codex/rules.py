"""A rules file of our own, with which Codex runs our reading commands outside its sandbox."""

import json
from collections.abc import Iterator
from pathlib import Path

from projector.base.errors import ProjectorError
from projector.base.files import NAME
from projector.install.changes import Change, content_of
from projector.install.install import PERMISSION, is_signed
from projector.install.skill import READING_COMMANDS, SIGNATURE

_FILE = f"{NAME}.rules"
_IGNORE = f"{SIGNATURE}\n/{_FILE}\n/.gitignore\n".encode()


def allowing(folder: Path, program: str, in_repository: bool) -> Iterator[Change]:
    """`folder` is Codex's own, or a project's `.codex`."""
    path = folder / "rules" / _FILE
    if path.exists() and not is_signed(path):
        raise ProjectorError(f"{path} is someone else's; move it away, and run `install` again")
    pattern = json.dumps([program, READING_COMMANDS], ensure_ascii=False)
    text = f'{SIGNATURE}\nprefix_rule(pattern={pattern}, decision="allow")\n'.encode()
    if content_of(path) != text:
        yield Change(path, text, PERMISSION)
    ignore = path.with_name(".gitignore")
    if in_repository and not ignore.exists():
        yield Change(
            ignore, _IGNORE, "keeps the rule, which names a path of this machine, out of git"
        )


def removing(folder: Path, folders: tuple[Path, ...]) -> Iterator[Change]:
    """`folders` are those above the rules that `install` may have made."""
    path = folder / "rules" / _FILE
    emptied = (path.parent, *folders)
    if content_of(path.with_name(".gitignore")) == _IGNORE:
        yield Change(path.with_name(".gitignore"), None, empties=emptied)
    if is_signed(path):
        yield Change(path, None, PERMISSION, emptied)
