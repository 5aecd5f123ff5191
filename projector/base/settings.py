"""The optional TOML files that add masking patterns and change the grid's length limits."""

import json
import re
from pathlib import Path
from typing import Any, NamedTuple

from projector.base.errors import ProjectorError
from projector.base.files import config_folder

_LIMITS = ("prompt_chars", "command_chars")
_SHORTEST_LIMIT = 20
LONGEST_LIMIT = 4000


class Settings(NamedTuple):
    patterns: tuple[re.Pattern[str], ...] = ()  # of secrets, beside the built-in rules
    prompt_chars: int | None = None  # None leaves the limit as the grid has it
    command_chars: int | None = None
    replies: bool = True  # whether the transcript may be quoted


def load_settings(project: Path) -> Settings:
    """Patterns add up, and a project's limits win over the user's."""
    settings = Settings()
    for file in (config_folder() / "config.toml", project / ".claude" / "project-transcript.toml"):
        try:
            settings = _extended(settings, _read(file))
        except (FileNotFoundError, NotADirectoryError):
            continue
        except (OSError, ValueError) as error:
            cause = error.strerror if isinstance(error, OSError) else error
            problem = f"{file}: {cause}; nothing is written until it is mended"
            raise ProjectorError(problem) from None
    return settings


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
    patterns = given.pop("patterns", [])
    if not isinstance(patterns, list) or not all(isinstance(each, str) for each in patterns):
        raise ValueError("`patterns` must be a list of strings")
    for name, value in given.items():
        _check(name, value)
    if not settings.replies:
        given["replies"] = False  # a project can't turn on what the user turned off
    compiled = [_compile(number, pattern) for number, pattern in enumerate(patterns, 1)]
    return settings._replace(patterns=(*settings.patterns, *compiled), **given)


def _check(name: str, value: object) -> None:
    if name == "replies":
        if not isinstance(value, bool):
            raise ValueError("`replies` must be true or false")
        return
    if name not in _LIMITS:
        known = " and ".join(_LIMITS)
        raise ValueError(f"unknown setting {name!r}; there are only patterns, replies, {known}")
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
