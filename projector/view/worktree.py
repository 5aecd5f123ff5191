"""How a session's folder stands today, next to what its bundle says."""

import os
from pathlib import Path

from projector import agents
from projector.base import git
from projector.base.checkouts import root_of
from projector.base.files import can_enter
from projector.base.paths import absolute, is_inside
from projector.base.times import LATEST, parse_time
from projector.model.bundle import Bundle
from projector.model.edits import Edit, Fate, is_outside
from projector.model.notes import Notes
from projector.model.session import Session
from projector.projects.location import project_at, store_folder
from projector.store.register import remembered
from projector.store.store import Store
from projector.view.facts import Worktree
from projector.view.files import files_in_play
from projector.view.milestones import last_commit

_WRITE_SECONDS = 5  # a write lands a little after the record that asked for it
_SKEW_SECONDS = 120  # allowed between git's clock and the transcript's, if a commit is on record
_MOST_REPOSITORIES = 8
_MOST_COMMITS = 20
_NEVER = float("-inf")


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
    edits = session.work.last_edits
    changed = {path: files.get(path) or _file_at(folder / path) for path in edits}
    roots = {path: root_of(file.parent) for path, file in changed.items()}
    is_within_reach = notes and (is_its_own or is_inside(notes.cwd, str(folder)))
    last_folder = folder
    if notes and is_within_reach and can_enter(notes.cwd):
        last_folder = Path(notes.cwd)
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

    # The session's own line of history: its branch, and its commits wherever they are now.
    own = [commit.id for commit in session.work.standing if commit.id][-_MOST_COMMITS:]
    lines = [f"refs/heads/{header.branch}", f"refs/remotes/origin/{header.branch}", *own]
    fates = dict.fromkeys(changed, Fate.UNKNOWN)
    for path, file in changed.items():
        if not roots[path] and can_enter(file.parent):  # one that is gone may have been in git
            fates[path] = Fate.OUTSIDE_GIT
    for root, status in statuses.items():
        inside = {path: file for path, file in changed.items() if roots[path] == root}
        fates |= _fates(repositories[root], status, inside, edits, lines)
    on_branch = [root for root, status in statuses.items() if status.branch == header.branch]
    root = (on_branch or list(statuses))[0]
    others, edited = [], set(changed.values())
    for each in filter(statuses.__contains__, dict.fromkeys([root, *submodules])):
        others += _other_changes(repositories[each], statuses[each], edited, folder.resolve())
    last = last_commit(session)
    is_pushed = repositories[root].is_on_a_remote(last.id) if last else None
    return worktree._replace(
        branch=statuses[root].branch, fates=fates, others=others, is_pushed=is_pushed
    )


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
    if os.path.isabs(cwd) and can_enter(cwd):
        is_a_copy = has_travelled and os.path.exists(store_folder(project_at(Path(cwd))) / name)
        is_a_copy = is_a_copy and project_at(Path(cwd)) != project
        return project if is_a_copy else Path(cwd)
    if project is None:
        return None
    if notes and is_inside(notes.cwd, str(project)) and can_enter(notes.cwd):
        return project  # it went on there
    inside = [path for path in files_in_play(bundle) if absolute(path, cwd) != path]
    has_its_files = any(os.path.exists(project / each) for each in inside)
    is_this_project = has_its_files or (has_travelled and not inside) or Path(cwd) in remembered()
    return project if is_this_project else None


def _fates(
    repository: git.Repository,
    status: git.Changes,
    files: dict[str, Path],
    edits: dict[str, Edit],
    lines: list[str],
) -> dict[str, Fate]:
    fates, clean = {}, []
    for path, file in files.items():
        # An untracked or ignored folder is listed once, for everything in it.
        marks = [status.marks[each] for each in (file, *file.parents) if each in status.marks]
        if file.is_relative_to(repository.root / ".git") or marks[:1] == ["!!"]:
            fates[path] = Fate.OUTSIDE_GIT
        elif marks == [git.FILTERED] and edits[path].fate is not Fate.COMMITTED:
            fates[path] = Fate.UNKNOWN
        elif marks and marks != [git.FILTERED]:
            fates[path] = Fate.UNCOMMITTED
        else:
            clean.append(path)
    if not clean:
        return fates
    since = min(_time_of(edits[path]) for path in clean) - _SKEW_SECONDS
    committed = repository.last_committed(since, [files[path] for path in clean], lines)
    stashed = repository.last_stashed(since)
    for path in clean:
        file, fates[path] = files[path], Fate.UNKNOWN
        if committed is not None:
            times = committed.get(file, _NEVER), stashed.get(file, _NEVER)
            fates[path] = _fate_of(file, edits[path], *times)
    return fates


def _time_of(edit: Edit) -> float:
    return parse_time(edit.step.ts).timestamp()


def _fate_of(file: Path, edit: Edit, committed: float, stashed: float) -> Fate:
    """Of a file that git shows no change in, by when it was last in a commit and in a stash."""
    time = _time_of(edit)
    is_stashed = stashed >= time - _SKEW_SECONDS
    is_committed = committed >= time - (_SKEW_SECONDS if edit.commit and not is_stashed else 0)
    # `stash apply` leaves its entry behind, so a commit after the stash counts.
    is_later = edit.commit or committed > stashed
    is_applied = is_committed and is_later and edit.fate is not Fate.STASHED
    if is_stashed and not is_applied:
        return Fate.STASHED
    if not os.path.lexists(file) and (edit.step.deleted or not edit.commit):
        return Fate.DELETED
    if is_committed and edit.fate not in (Fate.UNDONE, Fate.STASHED):
        return Fate.COMMITTED
    return Fate.BEFORE_A_COMMIT if edit.commit else Fate.UNDONE


def _other_changes(
    repository: git.Repository, status: git.Changes, own: set[Path], folder: Path
) -> list[str]:
    others = []
    holding_our_own = {parent for file in own for parent in file.parents}
    for file, mark in status.marks.items():
        is_the_clients = file.is_relative_to(repository.root / ".claude") and mark == "??"
        is_listed = file in own or (file in holding_our_own and mark == "??")
        if mark not in ("!!", git.FILTERED) and not is_listed and not is_the_clients:
            others.append(repository.name_of(file, folder))
    return others
