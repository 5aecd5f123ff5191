"""Lines to records. Damage costs the line that it is on, and is counted."""

import re
from collections.abc import Iterable, Iterator

from projector.errors import ProjectorError
from projector.reading.events import Session
from projector.reading.parse import Record, parse
from projector.reading.structure import too_deep

PARSED_LINE_BYTES = 2 << 20  # ijson builds whatever it is given, at up to forty times the size
_BATCH_BYTES = 128 << 10


def records(lines: Iterable[tuple[int, bytes]], session: Session) -> Iterator[tuple[int, Record]]:
    """Lines are parsed in batches, which is nearly twice as fast. A batch that has any fault is done line by line."""
    for batch in _batches(lines):
        if sound := _parse_batch([line for _, line in batch]):
            yield from zip((number for number, _ in batch), sound, strict=True)
            continue
        for number, line in batch:
            found, damaged = records_on(line)
            session.damaged += damaged
            yield from ((number, record) for record in found)


def _batches(lines: Iterable[tuple[int, bytes]]) -> Iterator[list[tuple[int, bytes]]]:
    batch, size = [], 0
    for numbered in lines:
        batch.append(numbered)
        size += len(numbered[1])
        if size >= _BATCH_BYTES:
            yield batch
            batch, size = [], 0
    yield batch


def _parse_batch(lines: list[bytes]) -> list[Record] | None:
    """A number follows each line. They all come back, in order, only if each line is exactly one value."""
    if sum(map(len, lines)) > PARSED_LINE_BYTES or any(map(too_deep, lines)):
        return None
    values, clean = parse(b"".join([b"%b\n%d\n" % (line, number) for number, line in enumerate(lines)]))
    sound = clean and values[1::2] == list(range(len(lines))) and len(values) == 2 * len(lines)
    return values[::2] if sound and all(type(value) is dict for value in values[::2]) else None


def records_on(line: bytes) -> tuple[list[Record], bool]:
    """The records on one line, and whether it is damaged."""
    oversized = len(line) > PARSED_LINE_BYTES
    if not oversized and not too_deep(line):
        return _parse_line(line)
    from projector.reading.condense import condense

    pieces = [_parse_line(piece) for piece in condense([line])]
    damaged = not oversized or len(pieces) != 1 or pieces[0][1]
    return [record for found, _ in pieces for record in found], damaged


def _parse_line(line: bytes) -> tuple[list[Record], bool]:
    values, clean = ([], False) if line.startswith(b"~") else parse(line)
    if clean and len(values) == 1 and isinstance(values[0], dict):
        return values, False
    from projector.reading.recover import recover

    return recover(line)


def refuse_other_layouts(head: bytes) -> None:
    """Name the cause when the records are there, but not one to a line."""
    if re.match(rb'\s*\[\s*\{\s*"', head) and re.search(rb'"(sessionId|parentUuid|leafUuid|messageId)"', head[:4096]):
        # A transcript cut at the front may also start with "[{", but then a whole record starts the next line.
        if not re.match(rb'\[\{[^\n]*\}\r?\n\{"', head):
            raise ProjectorError("wrapped in a JSON array; unwrap it with: jq -c '.[]' FILE")
    elif re.match(rb'\s*\{[ \t]*\r?\n\s*"', head):
        raise ProjectorError("pretty-printed JSON, not a record to a line; compact it with: jq -c . FILE")
