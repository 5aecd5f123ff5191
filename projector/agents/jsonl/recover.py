"""Find the whole records on a line that does not parse as one."""

import re
from typing import Any

from projector.agents.jsonl.parse import (
    Envelope,
    Record,
    Torn,
    blank_escapes,
    parse,
    repair,
    too_deep,
)

_MOST_FROM_THE_END = 16
_PADDING = b" \t\n\x1a\xef\xbb\xbf"


def recover(line: bytes | Torn, envelope: Envelope) -> tuple[list[Record], bool]:
    """The line's records, and whether anything was lost or out of place. The work is linear."""
    if isinstance(line, Torn):
        return _from_the_end(line.tail, line.tail.endswith(b"\n"), envelope), True
    records: list[Record] = []
    is_damaged = b"\0" in line
    for piece in re.split(rb"[\0\r]+", line):
        if not piece.strip(_PADDING):
            continue
        values, is_clean = _parse_repaired(piece)
        whole = [value for value in values if isinstance(value, dict)]
        records += whole
        if not is_clean:
            records += _from_the_end(piece, line.endswith(b"\n"), envelope)
        if not is_clean or len(values) != 1 or not whole:
            is_damaged = True
    return records, is_damaged


def _parse_repaired(text: bytes) -> tuple[list[Any], bool]:
    repaired = repair(text)
    if too_deep(repaired):
        return [], False
    return parse(repaired)


def _from_the_end(piece: bytes, ends_line: bool, envelope: Envelope) -> list[Record]:
    """A tear throws off the quotes that follow it, but not when they are counted from the end."""
    found: list[Record] = []
    piece = piece.rstrip()
    while len(found) < _MOST_FROM_THE_END:
        start = _start_of_last_object(piece)
        if start <= 0:
            break
        values, is_clean = _parse_repaired(piece[start:])
        piece = piece[:start].rstrip()
        if not is_clean or not all(key in values[0] for key in envelope.keys):
            break
        if _may_be_nested(piece, ends_line and not found, envelope):
            break
        found.append(values[0])
    return found[::-1]


def _start_of_last_object(piece: bytes) -> int:
    if not piece.endswith(b"}"):
        return -1
    depth = 0
    for token in re.finditer(rb'"[^"]*+"|[{}]', blank_escapes(piece)[::-1]):
        if token[0] == b"}":
            depth += 1
        elif token[0] == b"{":
            depth -= 1
        if not depth:
            return len(piece) - token.end()
    return -1


def _may_be_nested(before: bytes, ends_line: bool, envelope: Envelope) -> bool:
    """Whether the object could be a value of the torn record. One on its own ends its line."""
    in_string = blank_escapes(before).count(b'"') % 2 == 1
    if in_string or not before.endswith((b":", b",", b"[")):
        return False
    return not ends_line or any(f'"{key}"'.encode() in before for key in envelope.embedding)
