"""Which folder a session's bundle belongs in."""

import os
from contextlib import suppress
from pathlib import Path

from projector.errors import ProjectorError
from projector.store.store import Store
from projector.system import git
from projector.system.files import locked, make_private_folder, read_if_plain, write_atomically
from projector.system.folders import data_folder

_BUNDLES = Path(".claude", "bundles")


def main_checkout(folder: Path) -> Path:
    """A linked worktree counts as its main checkout, also when it has just been deleted."""
    folder = Path(os.path.abspath(folder))
    root = git.root_of(folder) if folder.exists() else None
    if root and (shared := git.shared_folder(root)) and shared.name == ".git":
        inside = shared.parent / folder.relative_to(root)
        return inside if inside.is_dir() else shared.parent
    for parent in folder.parents:
        if parent.parts[-2:] == (".claude", "worktrees"):
            return parent.parent.parent
    return folder


def terminal_project() -> Path:
    if named := os.environ.get("CLAUDE_PROJECT_DIR"):
        return main_checkout(Path(named))
    here = main_checkout(Path.cwd())
    root = git.root_of(here)
    for folder in (here, *here.parents):
        if folder == Path.home() and folder not in (here, root):
            break  # what was done in the home folder is not every folder's history
        if folder == root or (folder / _BUNDLES).is_dir():
            return folder
    return here


def project_store(project: Path) -> Store:
    """A project that is gone is never created again: its sessions go to the per-user store."""
    if not project.is_dir():
        return user_store()
    folder = project / _BUNDLES
    if folder.is_symlink() or not folder.resolve().is_relative_to(project.resolve()):
        raise ProjectorError(f"{folder} leads elsewhere by a symbolic link; remove the link, or use --store")
    return Store(folder.resolve(), project)


def user_store() -> Store:
    return Store(data_folder() / "bundles")


def chosen_store(named: Path | None) -> Store:
    """The one given with `--store`, else this terminal's."""
    if named is None:
        return project_store(terminal_project())
    folder = named.expanduser().resolve()
    return Store(folder, folder.parent.parent if folder.parts[-2:] == _BUNDLES.parts else None)


def remember(store: Store) -> None:
    """List a project's store for `--all`. The bundle matters more than the list, so this never fails."""
    with suppress(OSError, ProjectorError):
        if store.project and store.project not in _remembered():
            make_private_folder(data_folder())
            with locked(data_folder() / ".lock"):
                projects = dict.fromkeys([*_remembered(), store.project])
                write_atomically(_register(), b"".join(os.fsencode(each) + b"\n" for each in projects))


def all_stores(current: Store) -> list[Store]:
    stores = [current, user_store()]
    for project in _remembered():
        with suppress(ProjectorError):
            stores.append(project_store(project))
    return list({store.folder: store for store in stores if store.folder.is_dir()}.values())


def _register() -> Path:
    return data_folder() / "projects.txt"


def _remembered() -> list[Path]:
    return [Path(os.fsdecode(line)) for line in read_if_plain(_register()).splitlines() if line]
