"""JSON text to values, with ijson, and the repairs that its quirks call for."""

import io
import re
from typing import Any

import ijson

Record = dict[str, Any]

_SURROGATE = re.compile(rb"\\u[dD]")
_ESCAPES = rb"\\(?:\\|u[dD][89abAB]\w\w\\u[dD][c-fC-F]\w\w|(u[dD][89a-fA-F][0-9a-fA-F]{2}))"
_STRING_OR_ODD_NUMBER = rb'(?s)("(?:[^"\\]++|\\.)*+"?)|-?Infinity|NaN|-?\d[\d.eE+-]*+'


def parse(text: bytes) -> tuple[list[Any], bool]:
    """The whole values at the start of `text`, and whether nothing else follows them."""
    if _SURROGATE.search(text):
        # ijson raises on a lone low surrogate, and silently fuses a lone high one with the next escape.
        text = re.sub(_ESCAPES, lambda found: b"\\ufffd" if found[1] else found[0], text)
    values: list[Any] = []
    try:
        # One buffer, because a string fed in pieces costs quadratic time.
        # Floats, because without them ijson 3.6 crashes the process on an integer of 5,000 digits.
        values.extend(ijson.items(io.BytesIO(text), "", multiple_values=True, use_float=True, buf_size=len(text) + 1))
    except (ijson.JSONError, ValueError):
        return values, False
    return values, True


def repair(text: bytes) -> bytes:
    """Without the bad UTF-8, raw control characters and huge numbers that make ijson drop a record."""
    text = text.decode("utf-8", "replace").lstrip("\ufeff").encode()
    return re.sub(_STRING_OR_ODD_NUMBER, _repair_token, re.sub(rb"[\x01-\x09\x0b-\x1f]", b" ", text))


def _repair_token(found: re.Match[bytes]) -> bytes:
    return found[0] if found[1] or re.fullmatch(rb"-?\d{1,18}(\.\d{1,30})?", found[0]) else b"0"
