"""Frame a file into numbered UTF-8 lines, so that a bad line costs only itself."""

import codecs
import gzip
import io
import json
import os
import re
import sys
import time
import zlib
from collections.abc import Generator, Iterator
from itertools import islice
from typing import Any, BinaryIO, cast

from projector.agents.jsonl.condense import condense
from projector.agents.jsonl.parse import Torn

WHOLE_LINE_BYTES = 16 << 20  # a longer line is never in memory at once
MAX_LINE_BYTES = 2 << 30
END_BYTES = 24 << 20  # what is read of a file that is too long to read whole
NO_DEADLINE = float("inf")
_BUFFER = 1 << 20
_OPENING_LINES = 3
_GZIP = b"\x1f\x8b"
_ZSTANDARD = b"\x28\xb5\x2f\xfd"
# A crash can leave NULs at the start of a file. They are damage, and say nothing of its encoding.
_LEADING_NULS = rb"\A\0++(?=[^\0]{2}|\Z)"

Line = tuple[int, bytes | Torn]


class _Stop(Exception):
    """A limit was reached."""


def opening_lines(head: bytes) -> list[bytes]:
    """The first few that are not blank, since the very first may be damaged."""
    return list(islice(filter(bytes.strip, io.BytesIO(head)), _OPENING_LINES)) or [b""]


class Lines:
    """A file's lines as UTF-8, whether it came compressed or in a wider encoding."""

    def __init__(self, source: BinaryIO) -> None:
        self.stopped = ""  # why reading ended before the file did
        self.has_skipped = False
        self.broke_off = False  # an archive did
        self._source = source
        self._read_from(source)
        if self.head.startswith(_GZIP):
            self._read_from(stream_of(self._chunks(gzip.GzipFile(fileobj=self._stream))))
        elif self.head.startswith(_ZSTANDARD):
            if sys.version_info >= (3, 14):
                from compression import zstd
            else:
                from backports import zstd

            self._read_from(stream_of(self._chunks(zstd.ZstdFile(self._stream), zstd.ZstdError)))
        encoding = json.detect_encoding(re.sub(_LEADING_NULS, b"", self.head, count=1))
        if encoding != "utf-8":
            texts = codecs.iterdecode(self._chunks(self._stream), encoding, "replace")
            self._read_from(stream_of(text.encode() for text in texts))

    def _read_from(self, source: BinaryIO) -> None:
        self._stream: io.BufferedReader = io.BufferedReader(cast(Any, source), _BUFFER)
        self.head = self._stream.peek(1)  # the first bytes, which stay unread

    def _chunks(
        self, source: io.BufferedIOBase, damage: type[Exception] = zlib.error
    ) -> Generator[bytes, None, None]:
        try:
            while chunk := source.read1(_BUFFER // 4):
                yield chunk
        except (EOFError, OSError, damage):
            self.broke_off = True

    @property
    def is_near_the_end(self) -> bool:
        """A pipe always is, since its end can't be known."""
        try:
            return os.fstat(self._source.fileno()).st_size - self._source.tell() <= END_BYTES
        except OSError:
            return True

    def until(self, deadline: float) -> Iterator[Line]:
        """After the deadline, lines are only counted until the end is near."""
        for line in self:
            if time.monotonic() < deadline or self.is_near_the_end:
                yield line
            else:
                self.has_skipped = True

    def __iter__(self) -> Iterator[Line]:
        """A giant line comes condensed, in a piece for each record that it holds."""
        number, stream = 0, self._stream
        try:
            while line := stream.readline(WHOLE_LINE_BYTES):
                number += 1
                if len(line) < WHOLE_LINE_BYTES:
                    yield number, line
                else:
                    for piece in condense(self._rest_of_line(line)):
                        yield number, piece
        except _Stop as stop:
            self.stopped = f"reading stopped at line {number}: {stop}"

    def _rest_of_line(self, chunk: bytes) -> Iterator[bytes]:
        size = 0
        while chunk:
            yield chunk
            size += len(chunk)
            if chunk.endswith(b"\n"):
                return
            if size > MAX_LINE_BYTES:
                raise _Stop(f"it is over the limit of {MAX_LINE_BYTES:,} bytes")
            chunk = self._stream.readline(_BUFFER)


class _Joined(io.RawIOBase):
    def __init__(self, pieces: Generator[bytes, None, None]) -> None:
        self._pieces = pieces
        self._ready = memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        self._ready = self._ready or memoryview(next(filter(None, self._pieces), b""))
        size = min(len(buffer), len(self._ready))
        buffer[:size], self._ready = self._ready[:size], self._ready[size:]
        return size

    def close(self) -> None:
        self._pieces.close()
        super().close()


def stream_of(pieces: Generator[bytes, None, None]) -> BinaryIO:
    return cast(BinaryIO, _Joined(pieces))
