"""The main checkout behind a linked worktree."""

import os
from pathlib import Path

from projector.base import git


def main_checkout(folder: Path) -> Path:
    """A linked worktree counts as its main checkout."""
    folder = Path(os.path.abspath(folder))
    root = git.root_of(folder) if folder.exists() else None
    shared = git.shared_folder(root.resolve()) if root else None
    if shared and git.is_bare(shared):
        # There is no main checkout, so it is the folder that holds the repository, or that itself.
        return shared.parent if shared.name.startswith(".") else shared
    if root and shared and shared.name == ".git":
        inside = shared.parent / folder.relative_to(root)
        return inside if inside.is_dir() else shared.parent
    return folder


def is_same_folder(one: Path, other: Path) -> bool:
    """Whichever links lead to them."""
    return one == other or os.path.realpath(one) == os.path.realpath(other)
