"""Shrink a giant line as it streams past, so that ijson only ever sees a small one.

A long string keeps its two ends. A large array or object keeps its first members, and the deeper it
lies the sooner it is closed, so the record's own fields survive whatever they enclose.
"""

import re
from collections.abc import Iterable, Iterator

from projector.agents.jsonl.parse import MAX_DEPTH, Torn, blank_escapes, brackets, depths

STRING_END_BYTES = 8 << 10
RECORD_BYTES = 2 << 20
# The bytes that a container may take, by its depth below the record.
_ALLOWANCES = (896 << 10, 768 << 10, 256 << 10, 128 << 10, 64 << 10)
_STEP = 64 << 10
_MARK = re.compile(rb'["\[\]{},]')


def condense(chunks: Iterable[bytes]) -> Iterator[bytes | Torn]:
    """The line's top-level values, shrunk, and its damage."""
    condenser, saw_nul = _Condenser(), False
    for chunk in chunks:
        for start in range(0, len(chunk), _STEP):
            step = chunk[start : start + _STEP]
            first, *others = re.split(rb"\0+", step) if b"\0" in step else [step]
            yield from condenser.feed(first)
            for part in others:
                yield from condenser.finish()
                condenser, saw_nul = _Condenser(), True
                yield from condenser.feed(part)
    yield from condenser.finish()
    if saw_nul:
        yield Torn()


class _Condenser:
    def __init__(self) -> None:
        self.out = bytearray()
        self.starts: list[int] = []  # where in `out` each open container began
        self.in_string = False
        self.string = bytearray()
        self.skipping = 0  # containers to close before anything is kept again
        self.lost = False
        self.carry = b""  # a backslash that belongs with the next chunk
        self.tail = bytearray()  # the line's raw end, where a whole record may follow a torn one

    def feed(self, chunk: bytes) -> Iterator[bytes]:
        self.tail += chunk
        del self.tail[: -RECORD_BYTES // 2]
        chunk = self.carry + chunk
        blank = blank_escapes(chunk)
        self.carry = b"\\" if blank.endswith(b"\\") else b""
        if self.carry:
            chunk, blank = chunk[:-1], blank[:-1]
        if self.skipping and self._skip_whole(blank):
            return
        at = 0
        while at < len(chunk) and not self.lost:
            if self.in_string:
                at = self._take_string(chunk, blank, at)
                continue
            mark = _MARK.search(blank, at)
            end = mark.start() if mark else len(chunk)
            if self.starts and not self.skipping:
                self.out += chunk[at:end].strip()
            if mark:
                self._take_mark(mark[0])
            at = end + 1
            if self.out and not self.starts:
                yield bytes(self.out)
                self.out.clear()
            if len(self.out) > RECORD_BYTES:
                self.lost = True

    def finish(self) -> Iterator[Torn]:
        if self.starts or self.lost:
            yield Torn(bytes(self.tail))

    def _skip_whole(self, blank: bytes) -> bool:
        steps = brackets(blank, self.in_string)
        closing = len(steps) - steps.count(1)
        if closing >= self.skipping and self.skipping + min(depths(steps)) <= 0:
            return False
        self.skipping += len(steps) - 2 * closing
        if blank.count(b'"') % 2 == 1:
            self.in_string = not self.in_string
        return True

    def _take_string(self, chunk: bytes, blank: bytes, at: int) -> int:
        end = blank.find(b'"', at)
        self.in_string = end < 0
        if self.in_string:
            end = len(chunk)
        if not self.skipping:
            self.string += chunk[at:end]
            del self.string[STRING_END_BYTES : -STRING_END_BYTES - 1]
            if not self.in_string:
                self.out += b'"' + _join_ends(self.string) + b'"'
                self.string.clear()
        return end + 1

    def _take_mark(self, mark: bytes) -> None:
        if not self.starts and mark not in b"[{":
            self.lost = True
        elif mark == b'"':
            self.in_string = True
        elif self.skipping:
            if mark in b"[{":
                self.skipping += 1
            elif mark in b"]}":
                self.skipping -= 1
            if not self.skipping:
                self._close(mark)
        elif mark in b"[{":
            self.starts.append(len(self.out))
            self.out += mark
            if len(self.starts) >= MAX_DEPTH:
                self.skipping = 1
        elif mark in b"]}":
            self._close(mark)
        elif len(self.starts) > 1 and len(self.out) - self.starts[-1] > self._allowance():
            self.skipping = 1
        else:
            self.out += mark

    def _close(self, mark: bytes) -> None:
        self.starts.pop()
        self.out += mark

    def _allowance(self) -> int:
        return _ALLOWANCES[min(len(self.starts) - 2, len(_ALLOWANCES) - 1)]


def _join_ends(string: bytearray) -> bytearray:
    """Both ends of a string that lost its middle, without the escapes that the cuts broke."""
    if len(string) <= 2 * STRING_END_BYTES:
        return string
    head = string[:STRING_END_BYTES]
    escape = head.rfind(b"\\", -6)
    if escape >= 0:
        head = head[:escape].rstrip(b"\\")
    return head + " … ".encode() + string[-STRING_END_BYTES:].lstrip(b'\\"')
