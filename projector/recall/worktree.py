"""How a session's folder stands today, next to what its bundle says."""

import os
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from projector.bundle.model import Bundle
from projector.bundle.paths import absolute, relative
from projector.gate import Gate
from projector.store.location import was_a_project
from projector.system import git
from projector.view.facts import Excerpts, Fate, Step, Worktree
from projector.view.files import changed_files, commits_here, files_in_play, is_edit
from projector.view.steps import steps_of

_WRITE_SECONDS = 5  # a write lands a little after the record that asked for it
_SKEW_SECONDS = 120  # allowed between git's clock and the transcript's, if a commit is on record
_MOST_REPOSITORIES = 8


class _Edit(NamedTuple):
    """The last one of a file."""

    time: float
    precedes_a_commit: bool


def look(bundle: Bundle, excerpts: Excerpts | None, project: Path | None, gate: Gate) -> Worktree:
    header = bundle.header
    folder = _folder(bundle, project)
    if folder is None:
        return Worktree()
    files = {path: Path(os.path.realpath(folder / path)) for path in files_in_play(bundle)}
    ended = _moment(header.end, float("inf")) + _WRITE_SECONDS
    worktree = Worktree(
        exists=True,
        moved_to="" if folder == Path(header.cwd) else gate.mask(str(folder)),
        gone=frozenset(path for path, file in files.items() if not os.path.exists(file)),
        modified=frozenset(
            path
            for path, file in files.items()
            if os.path.isfile(file) and file.stat().st_mtime > ended
        ),
    )
    changed = {path: files[path] for path in changed_files(bundle)}
    roots = {path: git.root_of(file.parent) for path, file in changed.items()}
    last_folder = Path(excerpts.cwd) if excerpts and os.path.isdir(excerpts.cwd) else folder
    # Where the session ended, which may be a worktree that it entered on the way.
    candidates = [git.root_of(last_folder.resolve()), git.root_of(folder.resolve())]
    candidates += reversed(roots.values())
    unique = [root for root in dict.fromkeys(candidates) if root][:_MOST_REPOSITORIES]
    statuses = {root: status for root in unique if (status := git.status(root))}
    if not statuses:
        return worktree

    edits = _last_edits(steps_of(bundle, excerpts))
    fates = {path: Fate.UNKNOWN if root else Fate.OUTSIDE_GIT for path, root in roots.items()}
    for root, status in statuses.items():
        inside = {path: file for path, file in changed.items() if roots[path] == root}
        fates |= _fates(root, status, inside, edits)
    on_branch = [root for root, status in statuses.items() if status.branch == header.branch]
    root = (on_branch or list(statuses))[0]
    others = _other_changes(root, statuses[root], set(changed.values()), folder.resolve())
    return worktree._replace(
        branch=gate.mask(statuses[root].branch), fates=fates, others=[*map(gate.mask, others)]
    )


def _folder(bundle: Bundle, project: Path | None) -> Path | None:
    """The session's folder or, if that is gone, the renamed project that its store moved with."""
    cwd = bundle.header.cwd
    if os.path.isabs(cwd) and os.path.isdir(cwd):
        return Path(cwd)
    inside = [path for path in files_in_play(bundle) if absolute(path, cwd) != path]
    if project and (was_a_project(cwd) or any(os.path.exists(project / each) for each in inside)):
        return project
    return None


def _last_edits(steps: list[Step]) -> dict[str, _Edit]:
    edits: dict[str, _Edit] = {}
    precedes_a_commit = False
    for step in reversed(steps):
        precedes_a_commit = precedes_a_commit or commits_here(step)
        if is_edit(step):
            edits.setdefault(step.target, _Edit(_moment(step.time, 0), precedes_a_commit))
    return edits


def _fates(
    root: Path, status: git.Status, files: dict[str, Path], edits: dict[str, _Edit]
) -> dict[str, Fate]:
    fates, clean = {}, {}
    for path, file in files.items():
        # An untracked or ignored folder is listed once, for everything in it.
        marks = [status.marks[each] for each in (file, *file.parents) if each in status.marks]
        if file.is_relative_to(root / ".git") or marks[:1] == ["!!"]:
            fates[path] = Fate.OUTSIDE_GIT
        elif marks:
            fates[path] = Fate.UNCOMMITTED
        else:
            clean[path] = edits.get(path, _Edit(0, False))
    if not clean:
        return fates
    since = min(edit.time for edit in clean.values()) - _SKEW_SECONDS
    committed = git.last_committed(root, since, [files[path] for path in clean])
    stashed = git.last_stashed(root, since)
    for path, edit in clean.items():
        earliest = edit.time - _SKEW_SECONDS if edit.precedes_a_commit else edit.time
        if committed is None:
            fates[path] = Fate.UNKNOWN
        elif committed.get(files[path], -1) >= edit.time:
            fates[path] = Fate.COMMITTED
        elif files[path] in stashed:
            fates[path] = Fate.STASHED
        elif committed.get(files[path], -1) >= earliest:
            fates[path] = Fate.COMMITTED
        else:
            fates[path] = Fate.UNDONE
    return fates


def _other_changes(root: Path, status: git.Status, own: set[Path], folder: Path) -> list[str]:
    others = []
    holding_our_own = {parent for file in own for parent in file.parents}
    for file, mark in status.marks.items():
        is_the_clients = file.is_relative_to(root / ".claude") and mark == "??"
        is_listed = file in own or (file in holding_our_own and mark == "??")
        if mark != "!!" and not is_listed and not is_the_clients:
            ending = "/" if file.is_dir() else ""
            others.append(relative(str(file), str(folder)) + ending)
    return others


def _moment(time: str, unknown: float) -> float:
    try:
        return datetime.fromisoformat(time).timestamp()
    except (ValueError, OverflowError, OSError):
        return unknown
