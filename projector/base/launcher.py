"""The command that a client is told to run."""

import os
import re
import shlex
import shutil
import sys
import sysconfig
from pathlib import Path

from projector.base.errors import ProjectorError
from projector.base.files import NAME

_RUNNER_CACHE = r"(?i)/(?:archive|environments|builds)-v\d+/|/pipx/\.?cache/|/\.?caches?/pipx/"
_HOOK_ARGUMENTS = r"hook(?:\0--no-remount|\0--(?:agent|store|wait)[=\0][^\0]*)*"  # joined by NUL


def own_program() -> str:
    """This copy's absolute path.

    A link is kept, since it outlives the upgrades of what it points to.
    """
    started = Path(os.path.abspath(sys.argv[0]))
    folder = str(started.parent) if started.stem == NAME else sysconfig.get_path("scripts")
    program = shutil.which(NAME, path=folder)
    if not program:
        raise ProjectorError(
            f"there is no {NAME} command in {folder}; install the package with pipx, uv or pip"
        )
    if is_ephemeral(program) or is_ephemeral(sys.prefix):
        raise ProjectorError(
            "this copy lives in a uvx or `pipx run` cache, which won't last; "
            "install it with `uv tool install` or `pipx install`, and run `install` again"
        )
    return os.path.abspath(program)


def is_ephemeral(path: str) -> bool:
    cache = os.environ.get("UV_CACHE_DIR")
    places = (Path(path), Path(path).resolve())
    return any(
        re.search(_RUNNER_CACHE, f"{place.as_posix()}/")
        or (cache and place.is_relative_to(os.path.abspath(cache)))
        for place in places
    )


def in_shell(program: str, windows: bool = sys.platform == "win32") -> str:
    """Git Bash eats bare backslashes."""
    return shlex.quote(program.replace("\\", "/") if windows else program)


def in_powershell(program: str) -> str:
    return "& '" + program.replace("'", "''") + "'"


def in_own_shell(program: str) -> str:
    return in_powershell(program) if sys.platform == "win32" else in_shell(program)


def program_in(entry: object) -> str | None:
    """The program of a hook entry that runs our hook and nothing else, whoever wrote it."""
    program, *arguments = _words(entry) or [""]
    is_ours = re.split(r"[/\\]", program)[-1].lower() in (NAME, f"{NAME}.exe")
    return program if is_ours and re.fullmatch(_HOOK_ARGUMENTS, "\0".join(arguments)) else None


def names_a_store(entry: object) -> bool:
    return any(word.startswith("--store") for word in _words(entry)[2:])


def _words(entry: object) -> list[str]:
    if not isinstance(entry, dict) or not isinstance(entry.get("command"), str):
        return []
    if isinstance(entry.get("args"), list):
        return [entry["command"], *map(str, entry["args"])]
    try:
        return shlex.split(entry["command"].removeprefix("& "))
    except ValueError:
        return []
