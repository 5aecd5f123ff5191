"""Which repository a session belongs to if its folder is gone. A name alone is no evidence."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from datetime import timedelta
from pathlib import Path
from typing import NamedTuple

from projector.base import git
from projector.base.checkouts import git_folder, linked_worktrees, remote_name, remotes_of
from projector.base.errors import ProjectorError
from projector.base.files import can_enter
from projector.base.times import EARLIEST, from_epoch
from projector.model.bundle import Action, Bundle, Header, Prompt, commits_of
from projector.store.store import Store

_RECENT = timedelta(days=14)
_SKEW = timedelta(hours=1)


class Clues(NamedTuple):
    header: Header
    commits: list[str]  # that it made in its own folder


def clues_in(bundle: Bundle) -> Clues:
    own: list[Action | Prompt] = [*bundle.prompts]
    own += [action for action in bundle.actions if not action.folder]
    return Clues(bundle.header, [commit for entry in own for commit in commits_of(entry)])


def placed(
    strays: Sequence[Clues], projects: Sequence[Path], folders: Mapping[str, set[Path]]
) -> dict[str, Path]:
    """By session. Of two clones, the first of `projects` gets it.

    `folders` has, for each folder that is gone, the projects that hold sessions of it already.
    """
    found: dict[str, Path] = {}
    repositories = [project for project in projects if git_folder(project)]
    for evidence in (_by_commits, _by_addresses, _by_first_commit):
        for project in repositories:
            waiting = [each for each in strays if each.header.session not in found]
            found |= dict.fromkeys(evidence(waiting, project), project)
    owners = {cwd: set(each) for cwd, each in folders.items()}
    for header, _ in strays:
        if header.session in found:
            owners.setdefault(header.cwd, set()).add(found[header.session])
    for header, _ in strays:
        # Where its sessions disagree, the folder's name was used again for another repository.
        if header.cwd and len(owners.get(header.cwd, ())) == 1 and header.session not in found:
            (owner,) = owners[header.cwd]
            found[header.session] = owner
    return found


def _by_commits(strays: Sequence[Clues], project: Path) -> Iterator[str]:
    """A short id may be any commit's by chance, so its time must fit too."""
    times = git.Repository(project, str).times_of([id for each in strays for id in each.commits])
    for header, commits in strays:
        made = [from_epoch(times[commit]) for commit in commits if commit in times]
        made = [time for time in made if time > EARLIEST]
        if any(time - _SKEW <= header.ended and header.started <= time + _SKEW for time in made):
            yield header.session


def _by_first_commit(strays: Sequence[Clues], project: Path) -> Iterator[str]:
    """The one that it started on. An old one may be shared with every copy of a template."""
    times = git.Repository(project, str).times_of([header.head for header, _ in strays])
    for header, _ in strays:
        if header.head in times and header.started - from_epoch(times[header.head]) < _RECENT:
            yield header.session


def _by_addresses(strays: Sequence[Clues], project: Path) -> Iterator[str]:
    remotes, worktrees = remotes_of(project), linked_worktrees(project)
    for header, _ in strays:
        is_registered = any(Path(header.cwd).is_relative_to(each) for each in worktrees)
        if is_registered or remotes & {header.remote, remote_name(header.pr)}:
            yield header.session


def gone_folders(stores: Iterable[Store]) -> dict[str, set[Path]]:
    """For `placed`."""
    folders: dict[str, set[Path]] = {}
    for store in stores:
        for session in store.files():
            with suppress(ProjectorError):
                cwd = store.unmasked_header(session).cwd
                if store.project and not can_enter(cwd):
                    folders.setdefault(cwd, set()).add(store.project)
    return folders
