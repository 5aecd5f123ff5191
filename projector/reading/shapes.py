"""Lenient access to fields. A value of the wrong shape is used if its meaning is plain."""

import re
from typing import Any

from projector.reading.parse import Record, parse
from projector.reading.structure import too_deep

_UTC = re.compile(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z", re.ASCII)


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
    return value is True or value in (1, "true", "True")


def mapping(value: Any) -> Record:
    return value if isinstance(value, dict) else {}


def unpacked(value: Any) -> Any:
    """Models sometimes send a list or an object as a JSON string."""
    if isinstance(value, str) and value.lstrip().startswith(("[", "{")) and not too_deep(text := value.encode()):
        values, clean = parse(text)
        return values[0] if clean else value
    return value


def mappings(value: Any) -> list[Record]:
    value = unpacked(value)
    return [item for item in (value if isinstance(value, list) else [value]) if isinstance(item, dict)]


def blocks(content: Any) -> list[Record] | None:
    """A message's content as a list of blocks, or None if it is no such thing."""
    if isinstance(content, str | dict):
        content = [content]
    if not isinstance(content, list):
        return None
    return [{"type": "text", "text": b} if isinstance(b, str) else mapping(b) for b in content]


def blocks_of(record: Record) -> list[Record] | None:
    message = record.get("message")
    return blocks(message.get("content") if isinstance(message, dict) else message)


def texts(content: Any) -> list[str]:
    if isinstance(content, str):
        return [content]
    return [string(block.get("text")) for block in blocks(content) or () if block.get("type") == "text"]


def timestamp(value: Any) -> str:
    """UTC to the millisecond, so that times compare as strings. Empty if `value` is not a time."""
    if isinstance(value, str) and _UTC.fullmatch(value):
        return value
    from datetime import UTC, datetime

    try:
        if type(value) in (int, float):
            moment = datetime.fromtimestamp(value / 1000 if value > 1e11 else value, UTC)
        else:
            moment = datetime.fromisoformat(value)
        moment = moment.astimezone(UTC) if moment.tzinfo else moment
    except (TypeError, ValueError, OverflowError, OSError):
        return ""
    return moment.replace(tzinfo=None).isoformat(timespec="milliseconds") + "Z"


def to_seconds(time: str) -> str:
    return time and time[:19] + "Z"
