"""The per-user folders, by each platform's convention.

platformdirs gives the same answers, but importing it takes 13 ms of the hook's run.
"""

import os
import sys
from pathlib import Path

NAME = "project-transcript"


def config_folder() -> Path:
    return _folder("XDG_CONFIG_HOME", ".config", "Application Support")


def data_folder() -> Path:
    return _folder("XDG_DATA_HOME", ".local/share", "Application Support")


def cache_folder() -> Path:
    return _folder("XDG_CACHE_HOME", ".cache", "Caches")


def _folder(variable: str, linux: str, macos: str) -> Path:
    if os.path.isabs(chosen := os.environ.get(variable, "")):
        base = Path(chosen)
    elif sys.platform == "win32":
        base = Path(os.environ.get("LOCALAPPDATA") or Path.home() / "AppData" / "Local")
    elif sys.platform == "darwin":
        base = Path.home() / "Library" / macos
    else:
        base = Path.home() / linux
    return base / NAME


def shown(path: Path) -> str:
    """Relative to the current folder, if it lies inside."""
    path = Path(os.path.abspath(path))
    if Path.cwd() in path.parents:
        return str(path.relative_to(Path.cwd()))
    return str(path)
