"""Between one JSON document and a stream of lines, without holding either whole."""

import io
from collections.abc import Generator, Iterator
from pathlib import Path
from typing import Any, BinaryIO, cast

import ijson

from projector.agents.jsonl.lines import Lines
from projector.base.errors import ProjectorError


class _Joined(io.RawIOBase):
    def __init__(self, pieces: Generator[bytes, None, None]) -> None:
        self._pieces = pieces
        self._ready = memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        self._ready = self._ready or memoryview(next(self._pieces, b""))
        size = min(len(buffer), len(self._ready))
        buffer[:size], self._ready = self._ready[:size], self._ready[size:]
        return size

    def close(self) -> None:
        self._pieces.close()
        super().close()


def stream_of(pieces: Generator[bytes, None, None]) -> BinaryIO:
    """None of them may be empty."""
    return cast(BinaryIO, _Joined(pieces))


def values_in(document: Path, prefix: str) -> Iterator[Any]:
    """Those at this place of the document, as ijson names it."""
    with open(document, "rb", buffering=0) as source:
        lines = (line for _, line in Lines(source) if isinstance(line, bytes))
        try:
            yield from ijson.items(stream_of(lines), prefix, use_float=True)
        except (ijson.JSONError, ValueError):
            raise ProjectorError("the JSON document is damaged or cut short") from None
