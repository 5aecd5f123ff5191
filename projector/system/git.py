"""What git knows about a folder. The hook needs only what can be read without starting git."""

import os
from pathlib import Path


def root_of(folder: Path) -> Path | None:
    """The top of the checkout that holds `folder`."""
    return next((each for each in (folder, *folder.parents) if os.path.exists(each / ".git")), None)


def shared_folder(root: Path) -> Path | None:
    """The git folder that a linked worktree shares with its main checkout.

    None for any other checkout.
    """
    try:
        own = root / (root / ".git").read_text("utf-8").removeprefix("gitdir:").strip()
        return Path(os.path.normpath(own / (own / "commondir").read_text("utf-8").strip()))
    except (OSError, ValueError):
        return None


def ask(folder: Path, *arguments: str) -> str | None:
    """Git's output, or None if it is missing, slow or refuses."""
    import subprocess

    # No lock that could get in the way of the person's own git, and no program named by the
    # repository.
    command = [
        "git",
        "--no-optional-locks",
        "-c",
        "core.fsmonitor=false",
        "-C",
        str(folder),
        *arguments,
    ]
    try:
        done = subprocess.run(
            command, stdin=subprocess.DEVNULL, capture_output=True, timeout=3, check=True
        )
    except (OSError, ValueError, subprocess.SubprocessError):
        return None
    return done.stdout.decode("utf-8", "replace")
