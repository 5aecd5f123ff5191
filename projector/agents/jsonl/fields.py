"""Lenient access to a record's fields.

A value of the wrong shape is used if its meaning is plain.
"""

import re
from datetime import UTC, datetime
from typing import Any

from projector.agents.jsonl.parse import Record, parse, too_deep

_UTC = re.compile(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z", re.ASCII)
_LATEST_IN_SECONDS = 1e11  # a larger number is in milliseconds


def string(value: Any) -> str:
    if isinstance(value, str):
        return value
    return str(value) if type(value) is int else ""


def whole(value: Any) -> int:
    """A count, also as a tool may save it again: 4.0 or "4". Anything else is 0."""
    if type(value) is int:
        return value
    digits = str(value).removesuffix(".0")
    return int(digits) if digits.isdecimal() and len(digits) < 19 else 0


def flag(value: Any) -> bool:
    return value in (True, "true", "True")


def mapping(value: Any) -> Record:
    return value if isinstance(value, dict) else {}


def unpacked(value: Any) -> Any:
    """Models sometimes send a list or an object as a JSON string."""
    if not isinstance(value, str) or not value.lstrip().startswith(("[", "{")):
        return value
    text = value.encode()
    if too_deep(text):
        return value
    values, is_clean = parse(text)
    return values[0] if is_clean else value


def mappings(value: Any) -> list[Record]:
    value = unpacked(value)
    items = value if isinstance(value, list) else [value]
    return [item for item in items if isinstance(item, dict)]


def first_string(record: Record, *names: str) -> str:
    """The first of these fields that holds any text."""
    for name in names:
        if text := string(record.get(name)):
            return text
    return ""


def timestamp(value: Any) -> str:
    """UTC to the millisecond, so that times compare as strings. Empty if `value` is not a time."""
    if isinstance(value, str) and _UTC.fullmatch(value):
        return value
    try:
        if type(value) in (int, float):
            seconds = value / 1000 if value > _LATEST_IN_SECONDS else value
            moment = datetime.fromtimestamp(seconds, UTC)
        else:
            moment = datetime.fromisoformat(value)
        if moment.tzinfo:
            moment = moment.astimezone(UTC)
    except (TypeError, ValueError, OverflowError, OSError):
        return ""
    return moment.replace(tzinfo=None).isoformat(timespec="milliseconds") + "Z"


def to_seconds(time: str) -> str:
    return f"{time[:19]}Z" if time else ""
