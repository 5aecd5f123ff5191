"""How a session's folder stands today, next to what its bundle says."""

import os
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from projector.bundle.model import Bundle
from projector.bundle.paths import absolute, relative
from projector.gate import Gate
from projector.notes.model import Notes, Step
from projector.store.location import was_a_project
from projector.system import git
from projector.system.checkouts import outside_a_removed_worktree
from projector.view.facts import Fate, Worktree
from projector.view.files import changed_files, commits_here, files_in_play, is_edit, takes_back
from projector.view.steps import steps_of

_WRITE_SECONDS = 5  # a write lands a little after the record that asked for it
_SKEW_SECONDS = 120  # allowed between git's clock and the transcript's, if a commit is on record
_MOST_REPOSITORIES = 8


class _Edit(NamedTuple):
    """The last one of a file."""

    time: float
    precedes_a_commit: bool = False
    was_taken_back: bool = False  # by the session, before any commit


def look(bundle: Bundle, notes: Notes | None, project: Path | None, gate: Gate) -> Worktree:
    header = bundle.header
    folder = _folder(bundle, project)
    if folder is None:
        return Worktree()
    files = {path: _file_at(folder / path) for path in files_in_play(bundle)}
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
    last_folder = Path(notes.cwd) if notes and os.path.isdir(notes.cwd) else folder
    # Where the session ended, which may be a worktree that it entered on the way.
    candidates = [git.root_of(last_folder.resolve()), git.root_of(folder.resolve())]
    candidates += reversed(roots.values())
    submodules = git.submodules(candidates[0]) if candidates[0] else []
    candidates += submodules
    unique = [root for root in dict.fromkeys(candidates) if root][:_MOST_REPOSITORIES]
    statuses = {root: status for root in unique if (status := git.status(root))}
    if not statuses:
        return worktree

    edits = _last_edits(steps_of(bundle, notes))
    fates = dict.fromkeys(changed, Fate.UNKNOWN)
    for path, file in changed.items():
        if not roots[path] and os.path.isdir(file.parent):  # one that is gone may have been in git
            fates[path] = Fate.OUTSIDE_GIT
    for root, status in statuses.items():
        inside = {path: file for path, file in changed.items() if roots[path] == root}
        fates |= _fates(root, status, inside, edits)
    on_branch = [root for root, status in statuses.items() if status.branch == header.branch]
    root = (on_branch or list(statuses))[0]
    others = []
    for each in dict.fromkeys([root, *submodules]):
        if each in statuses:
            others += _other_changes(each, statuses[each], set(changed.values()), folder.resolve())
    return worktree._replace(
        branch=gate.mask(statuses[root].branch), fates=fates, others=[*map(gate.mask, others)]
    )


def _file_at(path: Path) -> Path:
    """A file of a worktree that the client made and removed is the main checkout's."""
    return Path(os.path.realpath(outside_a_removed_worktree(path)))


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
    until_the_commit: list[Step] = []
    for step in reversed(steps):
        if commits_here(step):
            precedes_a_commit, until_the_commit = True, []
        elif not is_edit(step):
            until_the_commit.append(step)
        elif step.target not in edits:
            was_taken_back = any(takes_back(later, step.target) for later in until_the_commit)
            edits[step.target] = _Edit(_moment(step.ts, 0), precedes_a_commit, was_taken_back)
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
            clean[path] = edits.get(path, _Edit(0))
    if not clean:
        return fates
    since = min(edit.time for edit in clean.values()) - _SKEW_SECONDS
    committed = git.last_committed(root, since, [files[path] for path in clean])
    stashed = git.last_stashed(root, since)
    for path, edit in clean.items():
        file = files[path]
        if committed is None:
            fates[path] = Fate.UNKNOWN
        else:
            fates[path] = _fate_of(file, edit, committed.get(file, -1), stashed.get(file, -1))
    return fates


def _fate_of(file: Path, edit: _Edit, committed: int, stashed: int) -> Fate:
    """Of a file that git shows no change in, by when it was last in a commit and in a stash."""
    is_stashed = stashed >= edit.time - _SKEW_SECONDS
    if edit.precedes_a_commit and not is_stashed:
        is_committed = committed >= edit.time - _SKEW_SECONDS
    else:
        is_committed = committed >= edit.time
    # Unless the session made it, a later commit of the file may be of something else.
    if is_stashed and not (is_committed and edit.precedes_a_commit):
        return Fate.STASHED
    if is_committed and not edit.was_taken_back:
        return Fate.COMMITTED
    return Fate.UNDONE if os.path.lexists(file) else Fate.REMOVED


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
