"""The shape of JSON text, found at the speed of bytes methods and without parsing it."""

from collections.abc import Iterator
from itertools import accumulate

MAX_DEPTH = 500  # ijson's memory grows with the square of the depth

_STEPS = bytes.maketrans(b"[{]}", b"\x01\x01\xff\xff")
_NOT_BRACKETS = bytes(set(range(256)) - set(b"[{]}"))


def blank_escapes(text: bytes) -> bytes:
    """Text of the same length in which every quote opens or closes a string."""
    return text.replace(b"\\\\", b"__").replace(b'\\"', b"__")


def brackets(blank: bytes, in_string: bool = False) -> bytes:
    """A signed byte for each bracket outside a string: 1 where it opens, and -1 where it closes."""
    return b"".join(blank.split(b'"')[in_string::2]).translate(_STEPS, _NOT_BRACKETS)


def depths(steps: bytes) -> Iterator[int]:
    """The depth at the start, which is 0, and after each bracket."""
    return accumulate(memoryview(steps).cast("b"), initial=0)


def too_deep(line: bytes) -> bool:
    if len(line) <= 4 * MAX_DEPTH or line.count(b"{") + line.count(b"[") <= MAX_DEPTH:
        return False
    return max(depths(brackets(blank_escapes(line)))) > MAX_DEPTH
