"""Paths as the session's machine wrote them, which may not be how this one does."""

import os
import posixpath
import re

_WINDOWS = re.compile(r"[A-Za-z]:[\\/]|\\\\")
_HOME = r"(?:/home/[^/]+|/Users/[^/]+|/root)"

_ANY_HOME = r"(?:/home/|/Users/|[A-Za-z]:[\\/]Users[\\/])[^\\/\s]+|/root"


def is_windows(path: str) -> bool:
    return _WINDOWS.match(path) is not None


def relative(path: str, cwd: str) -> str:
    """Relative to `cwd`, with forward slashes, if it lies inside. Any other path stays as it is."""
    root, inside = cwd.rstrip("/\\"), path
    if is_windows(cwd):
        root, inside = root.replace("\\", "/"), path.replace("\\", "/")
        inside = re.sub(r"^/([a-zA-Z])/", r"\1:/", inside)
        if inside[: len(root)].lower() == root.lower():
            root = inside[: len(root)]
    if root and (inside == root or inside.startswith(f"{root}/")):
        return inside[len(root) + 1 :] or "."
    return path.removeprefix("./") or path


def absolute(path: str, cwd: str) -> str:
    if not cwd or path.startswith(("/", "~")) or is_windows(path):
        return path
    return "/".join((cwd.rstrip("/\\"), path))


def spellings(cwd: str) -> list[str]:
    """The ways in which a shell command names this folder."""
    root = cwd.rstrip("/\\")
    if is_windows(cwd):
        forward = root.replace("\\", "/")
        return [root, forward, f"/{forward[0].lower()}{forward[2:]}"]
    if not root:
        return []
    in_home = re.match(rf"{_HOME}(/.+)", root)
    return [root, f"~{in_home[1]}"] if in_home else [root]


def resolved(folder: str, start: str) -> str:
    """Where a `cd` from `start` leads. One that a variable names stays as it is written."""
    if not folder or folder.startswith("$") or folder.endswith(":"):
        return folder or start
    home = re.match(_HOME, start)
    if is_windows(start):  # Git Bash has its own way to name a drive
        folder = re.sub(r"^/([a-zA-Z])(?:/|$)", lambda drive: f"{drive[1].upper()}:/", folder)
    if home and (folder == "~" or folder.startswith("~/")):
        folder = home[0] + folder[1:]
    return posixpath.normpath(absolute(folder, start).replace("\\", "/"))


def is_inside(path: str, folder: str) -> bool:
    return relative(path, folder) != path.removeprefix("./")


def without_homes(text: str, folders: list[str]) -> str:
    """With ~ for this machine's home folder, and for any that holds one of these folders."""
    recorded = [re.match(_ANY_HOME, folder) for folder in folders]
    homes = {os.path.expanduser("~"), *(found[0] for found in recorded if found)} - {"", "/"}
    for home in sorted(homes, reverse=True):
        with_any_slash = re.sub(r"\\\\|/", r"[\\\\/]", re.escape(home))
        text = re.sub(rf"(?<![\w.-]){with_any_slash}(?![\w-])", "~", text)
    return text
