"""Open a project's store. Its sessions that lie in other stores move in first."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from projector.base.checkouts import git_folder
from projector.base.errors import ProjectorError
from projector.base.files import can_enter
from projector.projects.cache import discard
from projector.projects.location import (
    known_projects,
    named_store,
    plain_store,
    store_folder,
    terminal_project,
    user_store,
)
from projector.projects.moving import gather
from projector.store.register import remember, visits_to
from projector.store.removal import forget
from projector.store.store import Store


def chosen_store(named: Path | None, project: Path | None = None) -> Store:
    """The one given with `--store`, else that of `project`, which by default is this terminal's."""
    project = project or terminal_project()
    return project_store(project) if named is None else named_store(named, project)


def all_stores(current: Store) -> list[Store]:
    stores = [current]
    for project in known_projects():
        with suppress(ProjectorError):  # which `doctor` reports there
            if project != current.project or store_folder(project) != current.folder:
                stores.append(project_store(project))
    stores.append(user_store(terminal_project()))
    there = [store._replace(guests=_unmoved(store)) for store in stores]
    by_folder = {each.folder: each for each in there if os.path.isdir(each.folder) or each.guests}
    return list(by_folder.values())


def _unmoved(store: Store) -> tuple[tuple[str, Store], ...]:
    """Where every store is asked, a visitor is found in its own."""
    return tuple(guest for guest in store.guests if guest[1].project == store.project)


def project_store(project: Path) -> Store:
    """A project that is gone is never created again: its sessions go to the per-user store."""
    if not can_enter(project):
        return user_store(project)
    store = plain_store(project)
    if git_folder(project) or store.folder.is_dir():
        remember(project)
    if not store.settings.record:
        return store
    return store._replace(guests=(*_visitors(store, project), *gather(store).items()))


def _visitors(store: Store, project: Path) -> Iterator[tuple[str, Store]]:
    for session, home in visits_to(project):
        with suppress(ProjectorError):
            holder = plain_store(Path(home)) if home else user_store(project)
            if holder.folder != store.folder and holder.path(session).is_file():
                yield session, holder


def forget_everywhere(here: Store, sessions: set[str]) -> None:
    guests = [holder for _, holder in here.guests]
    forget([here, *all_stores(here), *guests], sessions)
    discard(here, sessions)
