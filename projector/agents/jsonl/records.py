"""Lines to records. Damage costs the line that it is on, and is counted."""

import re
from collections.abc import Iterable, Iterator

from projector.agents.jsonl.condense import condense
from projector.agents.jsonl.lines import Line
from projector.agents.jsonl.parse import Envelope, Record, Torn, parse, too_deep
from projector.agents.jsonl.recover import recover
from projector.base.errors import ProjectorError

PARSED_LINE_BYTES = 2 << 20  # ijson builds whatever it is given, at up to forty times the size

_ARRAY = rb'\s*\[\s*\{\s*"'
# A transcript cut at the front may also start with "[{", but a whole record starts its next line.
_CUT_AT_THE_FRONT = rb'\[\{[^\n]*\}\r?\n\{"'
_PRETTY_PRINTED = rb'\s*\{[ \t]*\r?\n\s*"'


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
