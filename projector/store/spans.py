"""When each session began and ended, so that the latest are found without reading every bundle.

The file is only a cache. Its first line has the sessions, the latest first, and its second their
bundles' marks. Then comes a line of times for each, which counts while the mark is the same.
"""

import heapq
import io
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import NamedTuple

from projector.base.errors import ProjectorError
from projector.base.files import read_if_plain, write_atomically
from projector.store.store import Store

_NAME = ".spans"
_WORTH_WRITING = 200  # headers that had to be read


class Span(NamedTuple):
    end: str
    session: str
    start: str


def spans(store: Store, marks: dict[str, int]) -> Iterator[Span]:
    """The newest first, given the store's `marks`. An unreadable file is left to `doctor`."""
    cached, times = _read(store)
    known = (
        _span(session, line)
        for session, line in zip(cached, times, strict=True)
        if marks.get(session) == cached[session]
    )
    new = []
    for session in [name for name, mark in marks.items() if cached.get(name) != mark]:
        with suppress(ProjectorError):
            header = store.read(session, header_only=True).header
            new.append(Span(header.end or header.ts, session, header.ts))
    found = heapq.merge(known, sorted(new, reverse=True), reverse=True)
    if len(new) < _WORTH_WRITING:
        return iter(found)
    every = list(found)
    _write(store, every, marks)
    return iter(every)


def _span(session: str, times: bytes) -> Span:
    end, _, start = times.decode("ascii", "replace").removesuffix("\n").partition("\t")
    return Span(end, session, start)


def _read(store: Store) -> tuple[dict[str, int], Iterable[bytes]]:
    """Nothing, unless the file is whole. Most of the times are never looked at."""
    with suppress(ValueError):
        sessions, marks, times = read_if_plain(store.folder / _NAME).split(b"\n", 2)
        cached = dict(zip(sessions.decode().split(), map(int, marks.split()), strict=True))
        if times.count(b"\n") == len(cached) and times.endswith(b"\n"):
            return cached, io.BytesIO(times)
    return {}, []


def _write(store: Store, found: list[Span], marks: dict[str, int]) -> None:
    lines = [
        " ".join(each.session for each in found),
        " ".join(str(marks[each.session]) for each in found),
        *(f"{each.end}\t{each.start}" for each in found),
    ]
    data = "".join(f"{line}\n" for line in lines).encode("ascii", "replace")
    with suppress(ProjectorError), store.changing(tidy=False):
        write_atomically(store.folder / _NAME, data)
