"""Lines to records. Damage costs the line that it is on, whose whole records are still found."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from projector.agents.jsonl.condense import condense
from projector.agents.jsonl.lines import Line
from projector.agents.jsonl.parse import (
    Envelope,
    Record,
    Torn,
    blank_escapes,
    parse,
    repair,
    too_deep,
)
from projector.base.errors import ProjectorError

PARSED_LINE_BYTES = 2 << 20  # ijson builds whatever it is given, at up to forty times the size

_ARRAY = rb'\s*\[\s*\{\s*"'
# A transcript cut at the front may also start with "[{", but a whole record starts its next line.
_CUT_AT_THE_FRONT = rb'\[\{[^\n]*\}\r?\n\{"'
_PRETTY_PRINTED = rb'\s*\{[ \t]*\r?\n\s*"'
_MOST_FROM_THE_END = 16
_PADDING = b" \t\n\x1a\xef\xbb\xbf"


class Records:
    """Each record with its line's number. The counts are complete once they have run out."""

    def __init__(self, lines: Iterable[Line], envelope: Envelope) -> None:
        self.count = 0
        self.damaged = 0
        self._lines = lines
        self._envelope = envelope

    def __iter__(self) -> Iterator[tuple[int, Record]]:
        for number, line in self._lines:
            found, is_damaged = records_on(line, self._envelope)
            self.count += len(found)
            self.damaged += is_damaged
            for record in found:
                yield number, record


def records_on(line: bytes | Torn, envelope: Envelope) -> tuple[list[Record], bool]:
    """The records on one line, and whether it is damaged."""
    if isinstance(line, Torn):
        return _parse_piece(line, envelope)
    is_oversized = len(line) > PARSED_LINE_BYTES
    if not is_oversized and not too_deep(line):
        return _parse_piece(line, envelope)
    pieces = [_parse_piece(piece, envelope) for piece in condense([line])]
    records = [record for found, _ in pieces for record in found]
    is_only_large = is_oversized and len(pieces) == 1 and not pieces[0][1]
    return records, not is_only_large


def _parse_piece(piece: bytes | Torn, envelope: Envelope) -> tuple[list[Record], bool]:
    if isinstance(piece, bytes):
        values, is_clean = parse(piece)
        if is_clean and len(values) == 1 and isinstance(values[0], dict):
            return values, False
    return recover(piece, envelope)


def refuse_other_layouts(head: bytes, envelopes: Iterable[Envelope]) -> None:
    """Name the cause when the records are there, but not one to a line."""
    is_array = re.match(_ARRAY, head) and not re.match(_CUT_AT_THE_FRONT, head)
    if is_array and any(all(f'"{key}"'.encode() in head for key in e.keys) for e in envelopes):
        raise ProjectorError("wrapped in a JSON array; unwrap it with: jq -c '.[]' FILE")
    if re.match(_PRETTY_PRINTED, head):
        raise ProjectorError(
            "pretty-printed JSON, not a record to a line; compact it with: jq -c . FILE"
        )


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
