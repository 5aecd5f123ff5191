"""Which project a folder belongs to, and where that project's store is."""

import os
from pathlib import Path

from projector import agents
from projector.base.checkouts import git_folder, repository_at
from projector.base.errors import ProjectorError
from projector.base.files import NAME, can_enter, data_folder
from projector.base.settings import load_settings
from projector.store.register import remembered
from projector.store.store import Store

IN_THE_TREE = Path(".claude", "bundles")
_IN_TREE_MARK = f"{NAME}-in-tree"  # in the git folder, where nothing that is cloned can put it


def project_at(folder: Path) -> Path:
    """The project of a session that starts in this folder: its repository, or else that folder."""
    folder = Path(os.path.abspath(folder))
    if not os.path.exists(folder):
        folder = Path(agents.outside_worktrees(str(folder)))
    return repository_at(folder) or folder


def terminal_project() -> Path:
    """Outside git, a command that is run in a subfolder finds the store above it."""
    if agents.caller().project or repository_at(Path.cwd()):
        return project_at(agents.here())
    for folder in (Path.cwd(), *Path.cwd().parents):
        if folder == Path.home() != Path.cwd():
            break  # what was done in the home folder is not every folder's history
        if os.path.isdir(folder / IN_THE_TREE):
            return folder
    return Path.cwd()


def store_folder(project: Path) -> Path:
    shared = git_folder(project)
    if shared and not (shared / _IN_TREE_MARK).exists():
        return shared / NAME
    return in_the_tree(project)


def in_the_tree(project: Path) -> Path:
    folder = project / IN_THE_TREE
    if folder.is_symlink() or not folder.resolve().is_relative_to(project.resolve()):
        raise ProjectorError(
            f"{folder} leads elsewhere by a symbolic link; remove the link, or use --store"
        )
    return folder.resolve()


def in_tree_mark(project: Path) -> Path | None:
    """The file that keeps a repository's store in its working tree."""
    shared = git_folder(project)
    return shared / _IN_TREE_MARK if shared else None


def plain_store(project: Path) -> Store:
    """As it stands, with nothing moved in."""
    return Store(store_folder(project), project, load_settings(project))


def user_store(project: Path) -> Store:
    """For sessions whose project is gone. It has the settings of `project`, but not its switch."""
    settings = load_settings(project)._replace(record=load_settings(data_folder()).record)
    return Store(data_folder() / "bundles", None, settings)


def named_store(named: Path, project: Path) -> Store:
    folder, owner = named.expanduser().resolve(), None
    if folder.parts[-2:] in (IN_THE_TREE.parts, (".git", NAME)):
        owner = folder.parent.parent
    return Store(folder, owner, load_settings(owner or project))


def known_projects() -> list[Path]:
    """Those that are still there. An earlier release also listed subfolders."""
    return list(dict.fromkeys(project_at(each) for each in remembered() if can_enter(each)))
