"""Find the whole records on a line that does not parse as one."""

import re
from typing import Any

from projector.reading.parse import Record, parse, repair
from projector.reading.structure import blank_escapes, too_deep

_MOST_FROM_THE_END = 16
# Fields under which Claude Code, or a tool, may embed something shaped like a record.
_EMBEDDING = rb'"(?:progress|data|toolUseResult|attachment|input|snapshot)"'


def recover(line: bytes) -> tuple[list[Record], bool]:
    """The line's records, and whether anything on it was lost or out of place. The work is linear."""
    records: list[Record] = []
    damaged = b"\0" in line
    for piece in re.split(rb"[\0\r]+", line):
        if not piece.strip(b" \t\n\x1a\xef\xbb\xbf"):
            continue
        values, clean = _parse_repaired(piece)
        records += [value for value in values if isinstance(value, dict)]
        if not clean:
            records += _from_the_end(piece, complete=line.endswith(b"\n"))
        damaged |= not (clean and len(values) == 1 and isinstance(values[0], dict))
    return records, damaged


def _parse_repaired(text: bytes) -> tuple[list[Any], bool]:
    repaired = repair(text)
    return ([], False) if too_deep(repaired) else parse(repaired)


def _from_the_end(piece: bytes, complete: bool) -> list[Record]:
    """A tear throws off the quotes that follow it, but not when they are counted from the end."""
    found: list[Record] = []
    piece = piece.rstrip()
    while len(found) < _MOST_FROM_THE_END and (start := _start_of_last_object(piece)) > 0:
        piece, last = piece[:start].rstrip(), piece[start:]
        values, clean = _parse_repaired(last)
        if not clean or not _has_envelope(values[0]) or _may_be_nested(piece, complete and not found):
            break
        found.append(values[0])
    return found[::-1]


def _start_of_last_object(piece: bytes) -> int:
    if not piece.endswith(b"}"):
        return -1
    depth = 0
    for token in re.finditer(rb'"[^"]*+"|[{}]', blank_escapes(piece)[::-1]):
        depth += (token[0] == b"}") - (token[0] == b"{")
        if not depth:
            return len(piece) - token.end()
    return -1


def _has_envelope(value: Any) -> bool:
    return isinstance(value, dict) and "type" in value and "sessionId" in value


def _may_be_nested(before: bytes, complete: bool) -> bool:
    """Whether the object could be a value of the torn record. One written on its own ends with a newline."""
    expects_value = before.endswith((b":", b",", b"[")) and blank_escapes(before).count(b'"') % 2 == 0
    return expects_value and (not complete or re.search(_EMBEDDING, before) is not None)
