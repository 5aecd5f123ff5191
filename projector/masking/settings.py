"""The optional TOML files that add patterns and set the length limits."""

import re
from pathlib import Path
from typing import Any

from projector.errors import ProjectorError
from projector.masking.gate import LONGEST_LIMIT, Gate
from projector.system.folders import config_folder

_LIMITS = ("prompt_chars", "command_chars")
_SHORTEST_LIMIT = 20


def load_gate(project: Path) -> Gate:
    """Patterns add up, and a project's limits win over the user's."""
    gate = Gate()
    for file in (config_folder() / "config.toml", project / ".claude" / "project-transcript.toml"):
        try:
            gate = _extended(gate, _read(file))
        except (FileNotFoundError, NotADirectoryError):
            continue
        except (OSError, ValueError) as error:
            cause = error.strerror if isinstance(error, OSError) else error
            raise ProjectorError(f"{file}: {cause}; nothing is written until it is mended") from None
    return gate


def _read(file: Path) -> dict[str, Any]:
    data = file.read_bytes()
    import tomllib

    try:
        return tomllib.loads(data.decode("utf-16" if data.startswith((b"\xff\xfe", b"\xfe\xff")) else "utf-8-sig"))
    except UnicodeError:
        raise ValueError("not UTF-8 text") from None
    except tomllib.TOMLDecodeError as error:
        raise ValueError(f"invalid TOML: {error}") from None


def _extended(gate: Gate, settings: dict[str, Any]) -> Gate:
    patterns = settings.pop("patterns", [])
    if not isinstance(patterns, list) or not all(isinstance(each, str) for each in patterns):
        raise ValueError("`patterns` must be a list of strings")
    for name, value in settings.items():
        if name not in _LIMITS:
            raise ValueError(f"unknown setting {name!r}; there are only patterns, {' and '.join(_LIMITS)}")
        if type(value) is not int or not _SHORTEST_LIMIT <= value <= LONGEST_LIMIT:
            raise ValueError(f"`{name}` must be a whole number from {_SHORTEST_LIMIT} to {LONGEST_LIMIT}")
    compiled = (_compile(number, pattern) for number, pattern in enumerate(patterns, 1))
    return gate._replace(patterns=(*gate.patterns, *compiled), **settings)


def _compile(number: int, pattern: str) -> re.Pattern[str]:
    """Errors give the pattern's number, since its text may be the secret itself."""
    try:
        compiled = re.compile(pattern)
    except (re.error, OverflowError, RecursionError) as error:
        where = f" (at character {error.pos + 1})" if isinstance(error, re.error) and error.pos is not None else ""
        raise ValueError(f"pattern {number} is not a valid regular expression{where}") from None
    if compiled.fullmatch(""):
        raise ValueError(f"pattern {number} matches the empty string")
    return compiled
