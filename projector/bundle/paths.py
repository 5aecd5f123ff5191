"""Paths as the session's machine wrote them, which may not be how this one does."""

import re

_WINDOWS = re.compile(r"[A-Za-z]:[\\/]|\\\\")


def is_windows(path: str) -> bool:
    return _WINDOWS.match(path) is not None


def relative(path: str, cwd: str) -> str:
    """Relative to `cwd`, with forward slashes, if it lies inside. Any other path stays as it is."""
    root, inside = cwd.rstrip("/\\"), path
    if is_windows(cwd):
        root, inside = root.replace("\\", "/"), path.replace("\\", "/")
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
    in_home = re.match(r"(?:/home/[^/]+|/Users/[^/]+|/root)(/.+)", root)
    return [root, f"~{in_home[1]}"] if in_home else [root]
