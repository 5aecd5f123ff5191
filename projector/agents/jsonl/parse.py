"""JSON text to values with ijson, and the checks and repairs that its quirks call for."""

import io
import re
from collections.abc import Iterator
from itertools import accumulate
from typing import Any, NamedTuple

import ijson

Record = dict[str, Any]

MAX_DEPTH = 500  # ijson's memory grows with the square of the depth

_SURROGATE = re.compile(rb"\\u[dD]")
_ESCAPE = rb"""(?x)
    \\\\                                               # a backslash, which escapes nothing more
  | \\u[dD][89abAB]\w\w \\u[dD][c-fC-F]\w\w            # a whole pair, as in \ud83d\ude00
  | (?P<lone> \\u[dD][89a-fA-F][0-9a-fA-F]{2} )        # half of one
"""
_STRING_OR_NUMBER = rb"""(?sx)
    (?P<string> " (?:[^"\\]++|\\.)*+ "? )
  | -?Infinity | NaN | -?\d[\d.eE+-]*+
"""
_SOUND_NUMBER = rb"-?\d{1,18}(\.\d{1,30})?"
_CONTROL = rb"[\x01-\x09\x0b-\x1f]"
_STEPS = bytes.maketrans(b"[{]}", b"\x01\x01\xff\xff")
_NOT_BRACKETS = bytes(set(range(256)) - set(b"[{]}"))


class Torn(NamedTuple):
    """Damage in a giant line. A whole record may yet stand at the end of its `tail`."""

    tail: bytes = b""


class Envelope(NamedTuple):
    """What tells one agent's records from the objects inside them."""

    keys: tuple[str, ...]  # which a record that is worth salvaging has
    embedding: tuple[str, ...] = ()  # fields under which something shaped like a record may stand


def parse(text: bytes) -> tuple[list[Any], bool]:
    """The whole values at the start of `text`, and whether nothing else follows them."""
    if _SURROGATE.search(text):
        # ijson raises on a lone low surrogate, and fuses a lone high one with the next escape.
        text = re.sub(_ESCAPE, _without_lone_surrogate, text)
    # One buffer, because a string fed in pieces costs quadratic time.
    # Floats, because without them ijson 3.6 crashes the process on an integer of 5,000 digits.
    parsed = ijson.items(
        io.BytesIO(text), "", multiple_values=True, use_float=True, buf_size=len(text) + 1
    )
    values: list[Any] = []
    try:
        values.extend(parsed)
    except (ijson.JSONError, ValueError):
        return values, False
    return values, True


def _without_lone_surrogate(escape: re.Match[bytes]) -> bytes:
    return b"\\ufffd" if escape["lone"] else escape[0]


def repair(text: bytes) -> bytes:
    """Without the bad UTF-8, control characters and huge numbers that make ijson drop a record."""
    text = text.decode("utf-8", "replace").lstrip("\ufeff").encode()
    text = re.sub(_CONTROL, b" ", text)
    return re.sub(_STRING_OR_NUMBER, _without_odd_number, text)


def _without_odd_number(token: re.Match[bytes]) -> bytes:
    if token["string"] or re.fullmatch(_SOUND_NUMBER, token[0]):
        return token[0]
    return b"0"


def too_deep(line: bytes) -> bool:
    """Found at the speed of bytes methods, without parsing."""
    if len(line) <= 4 * MAX_DEPTH or line.count(b"{") + line.count(b"[") <= MAX_DEPTH:
        return False
    return max(depths(brackets(blank_escapes(line)))) > MAX_DEPTH


def blank_escapes(text: bytes) -> bytes:
    """Text of the same length in which every quote opens or closes a string."""
    return text.replace(b"\\\\", b"__").replace(b'\\"', b"__")


def brackets(blank: bytes, in_string: bool = False) -> bytes:
    """A signed byte for each bracket outside a string: 1 where it opens, -1 where it closes."""
    first_outside = 1 if in_string else 0
    outside = b"".join(blank.split(b'"')[first_outside::2])
    return outside.translate(_STEPS, _NOT_BRACKETS)


def depths(steps: bytes) -> Iterator[int]:
    """The depth at the start, which is 0, and after each bracket."""
    return accumulate(memoryview(steps).cast("b"), initial=0)
