"""Which folder a session's bundle belongs in."""

import os
from contextlib import suppress
from pathlib import Path

from projector import agents
from projector.base import git
from projector.base.checkouts import main_checkout
from projector.base.errors import ProjectorError
from projector.base.files import (
    data_folder,
    read_if_plain,
    write_atomically,
)
from projector.base.settings import load_settings
from projector.store.register import remembered
from projector.store.store import INDEX, Store

BUNDLES = Path(".claude", "bundles")


def checkout_of(folder: Path) -> Path:
    """A linked worktree counts as its main checkout, also when its client has just deleted it."""
    main = main_checkout(folder)
    if main == Path(os.path.abspath(folder)):
        return Path(agents.outside_worktrees(str(main)))
    return main


def hook_project(folder: Path) -> Path:
    """The project of a session that started in `folder`."""
    project = checkout_of(folder)
    _adopt_bundles(folder, project)
    return project


def _adopt_bundles(folder: Path, project: Path) -> None:
    """The first release kept the bundles of a bare repository's worktree in that worktree."""
    root = git.root_of(folder)
    shared = git.shared_folder(root) if root else None
    if not root or not shared or not git.is_bare(shared):
        return
    with suppress(ProjectorError, OSError):
        for place in dict.fromkeys((folder, root)):
            old, new = Store(_bundles_folder(place)), Store(_bundles_folder(project), project)
            missing = old.files().keys() - new.files().keys() - new.forgotten()
            if missing or old.forgotten() - new.forgotten():
                with new.changing():
                    new.set_forgotten(new.forgotten() | old.forgotten())
                    for session in missing:
                        write_atomically(new.path(session), read_if_plain(old.path(session)))
                        old.path(session).unlink()
                (old.folder / INDEX).unlink(missing_ok=True)
                (old.folder / ".forgotten").unlink(missing_ok=True)


def terminal_project() -> Path:
    if named := agents.caller().project:
        return hook_project(Path(os.path.abspath(named)))
    here = hook_project(Path.cwd())
    if git.is_bare(here):
        return here
    root = git.root_of(here)
    for folder in (here, *here.parents):
        if folder == Path.home() and folder not in (here, root):
            break  # what was done in the home folder is not every folder's history
        if folder == root or (folder / BUNDLES).is_dir():
            return folder
    return here


def project_store(project: Path) -> Store:
    """A project that is gone is never created again: its sessions go to the per-user store."""
    if not project.is_dir():
        return user_store(project)
    return Store(_bundles_folder(project), project, load_settings(project))


def _bundles_folder(project: Path) -> Path:
    folder = project / BUNDLES
    if folder.is_symlink() or not folder.resolve().is_relative_to(project.resolve()):
        raise ProjectorError(
            f"{folder} leads elsewhere by a symbolic link; remove the link, or use --store"
        )
    return folder.resolve()


def user_store(project: Path) -> Store:
    """It is no project's own, so it has the settings of `project`."""
    return Store(data_folder() / "bundles", None, load_settings(project))


def chosen_store(named: Path | None, project: Path | None = None) -> Store:
    """The one given with `--store`, else that of `project`, which by default is this terminal's."""
    project = project or terminal_project()
    if named is None:
        return project_store(project)
    folder = named.expanduser().resolve()
    owner = folder.parent.parent if folder.parts[-2:] == BUNDLES.parts else None
    return Store(folder, owner, load_settings(owner or project))


def all_stores(current: Store) -> list[Store]:
    stores = [current, user_store(terminal_project())]
    for project in remembered():
        try:
            folder = _bundles_folder(project)
        except ProjectorError:
            continue
        if folder.is_dir():
            stores.append(Store(folder, project, load_settings(project)))
    return list({store.folder: store for store in stores if store.folder.is_dir()}.values())


def was_a_project(folder: str) -> bool:
    """Whether this folder has had a store on this machine."""
    return Path(folder) in remembered()
