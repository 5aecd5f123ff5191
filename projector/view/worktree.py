"""How a session's folder stands today, next to what its bundle says."""

import os
from pathlib import Path
from typing import NamedTuple

from projector import agents
from projector.base import git
from projector.base.checkouts import root_of
from projector.base.paths import absolute, is_inside
from projector.base.times import LATEST, parse_time
from projector.model.bundle import Bundle
from projector.model.notes import Notes, Step
from projector.model.session import Session
from projector.projects.location import project_at, store_folder
from projector.store.register import remembered
from projector.store.store import Store
from projector.view.facts import Fate, Worktree
from projector.view.fates import fates_on_record, is_edit, is_outside
from projector.view.files import changed_files, files_in_play

_WRITE_SECONDS = 5  # a write lands a little after the record that asked for it
_SKEW_SECONDS = 120  # allowed between git's clock and the transcript's, if a commit is on record
_MOST_REPOSITORIES = 8
_NEVER = float("-inf")


class _Edit(NamedTuple):
    """The last one of a file."""

    time: float
    on_record: Fate = Fate.UNCOMMITTED


def look(session: Session, store: Store) -> Worktree:
    bundle, notes = session.bundle, session.notes
    header, gate = bundle.header, store.gate
    folder = _folder(bundle, notes, store)
    if folder is None:
        return Worktree()
    files = {path: _file_at(folder / path) for path in files_in_play(bundle)}
    ended = parse_time(header.end, LATEST).timestamp() + _WRITE_SECONDS
    is_its_own = folder == Path(header.cwd)  # in a fresh clone, every file is newer
    judged = {path: file for path, file in files.items() if is_its_own or not is_outside(path)}
    worktree = Worktree(
        exists=True,
        moved_to="" if is_its_own else gate.mask(str(folder)),
        gone=frozenset(path for path, file in judged.items() if not os.path.exists(file)),
        modified=frozenset(
            path
            for path, file in files.items()
            if is_its_own and os.path.isfile(file) and file.stat().st_mtime > ended
        ),
    )
    changed = {path: files[path] for path in changed_files(bundle)}
    roots = {path: root_of(file.parent) for path, file in changed.items()}
    is_within_reach = notes and (is_its_own or is_inside(notes.cwd, str(folder)))
    last_folder = (
        Path(notes.cwd) if notes and is_within_reach and os.path.isdir(notes.cwd) else folder
    )
    # Where the session ended, which may be a worktree that it entered on the way.
    candidates = [root_of(last_folder.resolve()), root_of(folder.resolve())]
    candidates += reversed(roots.values())
    submodules = git.Repository(candidates[0], gate.mask).submodules() if candidates[0] else []
    candidates += submodules
    unique = [root for root in dict.fromkeys(candidates) if root][:_MOST_REPOSITORIES]
    repositories = {root: git.Repository(root, gate.mask) for root in unique}
    statuses = {root: status for root in unique if (status := repositories[root].status())}
    if not statuses:
        return worktree

    edits = _last_edits(session.steps, list(changed), header.cwd)
    fates = dict.fromkeys(changed, Fate.UNKNOWN)
    for path, file in changed.items():
        if not roots[path] and os.path.isdir(file.parent):  # one that is gone may have been in git
            fates[path] = Fate.OUTSIDE_GIT
    for root, status in statuses.items():
        inside = {path: file for path, file in changed.items() if roots[path] == root}
        fates |= _fates(repositories[root], status, inside, edits)
    if not is_its_own:  # another clone may lack the session's commits, and have later ones
        fates |= {path: Fate.PERHAPS_COMMITTED for path in fates if fates[path] is Fate.COMMITTED}
    on_branch = [root for root, status in statuses.items() if status.branch == header.branch]
    root = (on_branch or list(statuses))[0]
    others = []
    for each in dict.fromkeys([root, *submodules]):
        if each in statuses:
            others += _other_changes(
                repositories[each], statuses[each], set(changed.values()), folder.resolve()
            )
    return worktree._replace(branch=statuses[root].branch, fates=fates, others=others)


def _file_at(path: Path) -> Path:
    """A file of a worktree that the client made and removed is the main checkout's."""
    in_a_checkout = Path(agents.outside_worktrees(str(path)))
    if in_a_checkout != path and root_of(path) == root_of(in_a_checkout):
        path = in_a_checkout
    return Path(os.path.realpath(path))


def _folder(bundle: Bundle, notes: Notes | None, store: Store) -> Path | None:
    """The session's folder, or else the project that its store was moved or copied to."""
    cwd, project, name = bundle.header.cwd, store.project, f"{bundle.header.session}.jsonl"
    has_travelled = bool(project and os.path.exists(store.folder / name))
    has_travelled = has_travelled and not is_inside(cwd, str(project))
    if os.path.isabs(cwd) and os.path.isdir(cwd):
        is_a_copy = has_travelled and (store_folder(project_at(Path(cwd))) / name).exists()
        is_a_copy = is_a_copy and project_at(Path(cwd)) != project
        return project if is_a_copy else Path(cwd)
    if project is None:
        return None
    if notes and is_inside(notes.cwd, str(project)) and os.path.isdir(notes.cwd):
        return project  # it went on there
    inside = [path for path in files_in_play(bundle) if absolute(path, cwd) != path]
    has_its_files = any(os.path.exists(project / each) for each in inside)
    is_this_project = has_its_files or (has_travelled and not inside) or Path(cwd) in remembered()
    return project if is_this_project else None


def _last_edits(steps: list[Step], changed: list[str], home: str) -> dict[str, _Edit]:
    times = {step.target: step.ts for step in steps if is_edit(step)}
    fates = fates_on_record(steps, changed, home)
    return {
        path: _Edit(parse_time(times.get(path, "")).timestamp(), fate)
        for path, fate in fates.items()
    }


def _fates(
    repository: git.Repository, status: git.Changes, files: dict[str, Path], edits: dict[str, _Edit]
) -> dict[str, Fate]:
    fates, clean = {}, {}
    for path, file in files.items():
        # An untracked or ignored folder is listed once, for everything in it.
        marks = [status.marks[each] for each in (file, *file.parents) if each in status.marks]
        if file.is_relative_to(repository.root / ".git") or marks[:1] == ["!!"]:
            fates[path] = Fate.OUTSIDE_GIT
        elif marks:
            fates[path] = Fate.UNCOMMITTED
        else:
            clean[path] = edits.get(path, _Edit(0))
    if not clean:
        return fates
    since = min(edit.time for edit in clean.values()) - _SKEW_SECONDS
    committed = repository.last_committed(since, [files[path] for path in clean])
    stashed = repository.last_stashed(since)
    for path, edit in clean.items():
        file = files[path]
        if committed is None:
            fates[path] = Fate.UNKNOWN
        else:
            fates[path] = _fate_of(
                file, edit, committed.get(file, _NEVER), stashed.get(file, _NEVER)
            )
    return fates


def _fate_of(file: Path, edit: _Edit, committed: float, stashed: float) -> Fate:
    """Of a file that git shows no change in, by when it was last in a commit and in a stash."""
    is_stashed = stashed >= edit.time - _SKEW_SECONDS
    precedes_a_commit = edit.on_record is Fate.BEFORE_A_COMMIT
    skew = _SKEW_SECONDS if precedes_a_commit and not is_stashed else 0
    is_committed = committed >= edit.time - skew
    # `stash apply` leaves its entry behind, so a commit after the stash counts.
    if is_stashed and not (is_committed and (precedes_a_commit or committed > stashed)):
        return Fate.STASHED
    if is_committed and edit.on_record not in (Fate.UNDONE, Fate.REMOVED):
        # Unless the session made it, a later commit of the file may be of something else.
        return Fate.COMMITTED if precedes_a_commit else Fate.PERHAPS_COMMITTED
    if precedes_a_commit:  # perhaps on a branch that this clone lacks
        return Fate.BEFORE_A_COMMIT
    return Fate.UNDONE if os.path.lexists(file) else Fate.REMOVED


def _other_changes(
    repository: git.Repository, status: git.Changes, own: set[Path], folder: Path
) -> list[str]:
    others = []
    holding_our_own = {parent for file in own for parent in file.parents}
    for file, mark in status.marks.items():
        is_the_clients = file.is_relative_to(repository.root / ".claude") and mark == "??"
        is_listed = file in own or (file in holding_our_own and mark == "??")
        if mark != "!!" and not is_listed and not is_the_clients:
            others.append(repository.name_of(file, folder))
    return others
