"""Frame a transcript into numbered UTF-8 lines, so that a bad line costs only itself."""

import codecs
import io
import time
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any, BinaryIO, cast

from projector.reading.events import Session

WHOLE_LINE_BYTES = 16 << 20  # a longer line is never in memory at once
MAX_LINE_BYTES = 2 << 30
_BUFFER = 1 << 20
_OUT_OF_TIME = "it ran out of time"


class _Stop(Exception):
    """A limit was reached."""


def decoded(source: BinaryIO) -> io.BufferedReader:
    """The same content as UTF-8 without a BOM, whether it came gzipped or in a wider encoding."""
    stream = io.BufferedReader(cast(Any, source), _BUFFER)
    head = stream.peek(4)[:4]
    if head.startswith(b"\x1f\x8b"):
        import gzip

        stream = io.BufferedReader(_Converted(gzip.GzipFile(fileobj=stream)), _BUFFER)
        head = stream.peek(4)[:4]
    if encoding := _wide_encoding(head):
        stream = io.BufferedReader(_Converted(stream, encoding), _BUFFER)
    if stream.peek(3).startswith(codecs.BOM_UTF8):
        stream.read(3)
    return stream


def _wide_encoding(head: bytes) -> str:
    for encoding in ("utf-32-le", "utf-32-be", "utf-16-le", "utf-16-be"):
        if head.startswith("\ufeff".encode(encoding)):
            return encoding
    return next((e for e in ("utf-16-le", "utf-16-be") if head == '{"'.encode(e)), "")


class _Converted(io.RawIOBase):
    """Another stream, recoded. An archive that breaks off ends in a torn line, like any damaged file."""

    def __init__(self, source: io.BufferedIOBase, encoding: str = "") -> None:
        self._source: io.BufferedIOBase | None = source
        self._decoder = codecs.getincrementaldecoder(encoding)("replace") if encoding else None
        self._ready = b""

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        while not self._ready and self._source:
            try:
                data = self._source.read1(_BUFFER // 4)
            except (EOFError, zlib.error, OSError):
                self._ready, self._source = b"\0", None
                break
            self._ready = self._decoder.decode(data, not data).encode() if self._decoder else data
            if not data:
                self._source = None
        piece, self._ready = self._ready[: len(buffer)], self._ready[len(buffer) :]
        buffer[: len(piece)] = piece
        return len(piece)


def frame(stream: io.BufferedReader, session: Session, deadline: float = float("inf")) -> Iterator[tuple[int, bytes]]:
    """Each line with its number. A giant one comes condensed, in a piece for each record that it holds."""
    number = 0
    try:
        while line := stream.readline(WHOLE_LINE_BYTES):
            number += 1
            if len(line) < WHOLE_LINE_BYTES:
                yield number, line
            else:
                from projector.reading.condense import condense

                for piece in condense(_rest_of_line(line, stream, deadline)):
                    yield number, piece
            if time.monotonic() > deadline and stream.peek(1):
                raise _Stop(_OUT_OF_TIME)
    except _Stop as stop:
        session.stopped = f"reading stopped at line {number}: {stop}"


def _rest_of_line(chunk: bytes, stream: io.BufferedReader, deadline: float) -> Iterator[bytes]:
    size = 0
    while chunk:
        yield chunk
        size += len(chunk)
        if chunk.endswith(b"\n"):
            return
        if size > MAX_LINE_BYTES:
            raise _Stop(f"it is over the limit of {MAX_LINE_BYTES:,} bytes")
        if time.monotonic() > deadline:
            raise _Stop(_OUT_OF_TIME)
        chunk = stream.readline(_BUFFER)


def lines_of(transcript: Path) -> Iterator[tuple[int, bytes]]:
    """For a look at part of a file, where damage and limits need no reporting."""
    with open(transcript, "rb", buffering=0) as source:
        yield from frame(decoded(source), Session())
