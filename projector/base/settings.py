"""The optional TOML files that add masking patterns, keep things out, and change length limits."""

import json
import os
import re
from pathlib import Path
from typing import Any, NamedTuple

from projector.base.checkouts import repository_at, root_of
from projector.base.errors import ProjectorError
from projector.base.files import config_folder

_LIMITS = ("prompt_chars", "command_chars")
_SWITCHES = ("replies", "record")
_IN_A_PROJECT = Path(".claude", "project-transcript.toml")
_SHORTEST_LIMIT = 20
LONGEST_LIMIT = 4000


class Settings(NamedTuple):
    patterns: tuple[re.Pattern[str], ...] = ()  # of secrets, beside the built-in rules
    prompt_chars: int | None = None  # None leaves the limit as the grid has it
    command_chars: int | None = None
    replies: bool = True  # whether the transcript may be quoted
    record: bool = True  # whether anything may be stored
    exclude: tuple[Path, ...] = ()  # the folders of which nothing is

    def at(self, cwd: str | Path | None) -> "Settings":
        """With what a worktree or a subfolder adds. It can hide more, and never less."""
        if not cwd or not os.path.isabs(cwd) or "\0" in str(cwd):
            return self
        settings, folder = self, Path(os.path.realpath(cwd))
        top = (repository_at(folder) and root_of(folder)) or folder
        for each in (folder, *folder.parents):
            file = each / _IN_A_PROJECT
            # Another user's folder, or another machine's, is out of reach, and so adds nothing.
            if each.is_relative_to(top) and os.path.isdir(file.parent):
                settings = _with_file(settings, file)
        return self._replace(
            patterns=settings.patterns,
            replies=settings.replies,
            record=settings.record and not any(map(folder.is_relative_to, self.exclude)),
        )


def load_settings(project: Path) -> Settings:
    """Patterns add up, and a project's limits win over the user's."""
    settings = _with_file(Settings(), config_folder() / "config.toml")
    return _with_file(settings, project / _IN_A_PROJECT).at(project)


def _with_file(settings: Settings, file: Path) -> Settings:
    try:
        return _extended(settings, _read(file))
    except (FileNotFoundError, NotADirectoryError):
        return settings
    except (OSError, ValueError) as error:
        cause = error.strerror if isinstance(error, OSError) else error
        raise ProjectorError(f"{file}: {cause}; nothing is written until it is mended") from None


def _read(file: Path) -> dict[str, Any]:
    data = file.read_bytes()
    import tomllib

    try:
        return tomllib.loads(data.decode(json.detect_encoding(data)))
    except UnicodeError:
        raise ValueError("not UTF-8 text") from None
    except tomllib.TOMLDecodeError as error:
        raise ValueError(f"invalid TOML: {error}") from None


def _extended(settings: Settings, given: dict[str, Any]) -> Settings:
    patterns, folders = _strings(given, "patterns"), _strings(given, "exclude")
    for name, value in given.items():
        _check(name, value)
    for switch in _SWITCHES:
        if not getattr(settings, switch):
            given[switch] = False  # a project can't turn on what the user turned off
    compiled = [_compile(number, pattern) for number, pattern in enumerate(patterns, 1)]
    excluded = [Path(os.path.expanduser(folder)) for folder in folders]
    if not all(folder.is_absolute() for folder in excluded):
        raise ValueError("each folder in `exclude` must be a whole path, or start with ~")
    return settings._replace(
        patterns=tuple(dict.fromkeys((*settings.patterns, *compiled))),
        exclude=(*settings.exclude, *(folder.resolve() for folder in excluded)),
        **given,
    )


def _strings(given: dict[str, Any], name: str) -> list[str]:
    values = given.pop(name, [])
    if not isinstance(values, list) or not all(isinstance(each, str) for each in values):
        raise ValueError(f"`{name}` must be a list of strings")
    return values


def _check(name: str, value: object) -> None:
    if name in _SWITCHES:
        if not isinstance(value, bool):
            raise ValueError(f"`{name}` must be true or false")
        return
    if name not in _LIMITS:
        known = ", ".join(Settings._fields)
        raise ValueError(f"unknown setting {name!r}; there are only {known}")
    if type(value) is not int or not _SHORTEST_LIMIT <= value <= LONGEST_LIMIT:
        allowed = f"from {_SHORTEST_LIMIT} to {LONGEST_LIMIT}"
        raise ValueError(f"`{name}` must be a whole number {allowed}")


def _compile(number: int, pattern: str) -> re.Pattern[str]:
    """Errors give the pattern's number, since its text may be the secret itself."""
    try:
        compiled = re.compile(pattern)
    except (re.error, OverflowError, RecursionError) as error:
        problem = f"pattern {number} is not a valid regular expression"
        if isinstance(error, re.error) and error.pos is not None:
            problem += f" (at character {error.pos + 1})"
        raise ValueError(problem) from None
    if compiled.fullmatch(""):
        raise ValueError(f"pattern {number} matches the empty string")
    return compiled
