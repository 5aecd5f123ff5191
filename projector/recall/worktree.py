"""How a session's folder stands today, next to what its bundle says."""

import os
from collections.abc import Iterable
from datetime import datetime
from pathlib import Path

from projector.bundle.model import Header
from projector.system import git
from projector.view.facts import Worktree

_SLACK_SECONDS = 5  # a write lands a little after the record that asked for it


def look(header: Header, paths: Iterable[str]) -> Worktree:
    if not os.path.isabs(header.cwd) or not os.path.isdir(header.cwd):
        return Worktree()
    folder = Path(header.cwd)
    files = {path: Path(os.path.normpath(folder / path)) for path in paths}
    gone = frozenset(path for path, file in files.items() if not os.path.exists(file))
    ended = _moment(header.end)
    modified = frozenset(
        path
        for path, file in files.items()
        if os.path.isfile(file) and file.stat().st_mtime > ended + _SLACK_SECONDS
    )
    worktree = Worktree(True, "", gone, modified)
    root = git.root_of(folder)
    status = root and git.ask(
        root, "status", "--porcelain", "-z", "--branch", "--no-renames", "--ignored=matching"
    )
    if not root or not status:
        return worktree
    heading, *changes = filter(None, status.split("\0"))
    marks = {root / change[3:]: change[:2] for change in changes}
    # An untracked or ignored folder is listed once, for everything in it.
    found = {
        path: next((marks[p] for p in (file, *file.parents) if p in marks), "")
        for path, file in files.items()
    }
    beyond = frozenset(
        path for path, file in files.items() if found[path] == "!!" or not file.is_relative_to(root)
    )
    branch = (
        heading.removeprefix("## ")
        .removeprefix("No commits yet on ")
        .partition("...")[0]
        .split()[0]
    )
    return worktree._replace(
        branch=branch,
        uncommitted=frozenset(path for path in files if found[path]) - beyond,
        beyond_git=beyond,
    )


def _moment(time: str) -> float:
    try:
        return datetime.fromisoformat(time).timestamp()
    except (ValueError, OverflowError, OSError):
        return float("inf")
