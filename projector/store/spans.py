"""When each session began and ended, so that the latest are found without reading every bundle.

The file is only a cache. It has a mark for each bundle, the latest first, then an empty line, and
then their times in the same order. A bundle's times count while it is as its mark says.
"""

import heapq
import io
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import filterfalse
from typing import NamedTuple

from projector.errors import ProjectorError
from projector.store.store import Store
from projector.system.files import read_if_plain, write_atomically

_NAME = ".spans"
_WORTH_WRITING = 200  # headers that had to be read


class Span(NamedTuple):
    end: str
    session: str
    start: str


def spans(store: Store, marks: dict[str, str]) -> Iterator[Span]:
    """The newest first, given the store's `marks`. An unreadable file is left to `doctor`."""
    cached, times = _read(store)
    known = (
        _span(_session(mark), line)
        for mark, line in zip(cached, times, strict=True)
        if marks.get(_session(mark)) == mark
    )
    new = []
    for session in map(_session, filterfalse(set(cached).__contains__, marks.values())):
        with suppress(ProjectorError):
            header = store.read(session, header_only=True).header
            new.append(Span(header.end or header.ts, session, header.ts))
    found = heapq.merge(known, sorted(new, reverse=True), reverse=True)
    if len(new) < _WORTH_WRITING:
        return iter(found)
    every = list(found)
    _write(store, every, marks)
    return iter(every)


def _session(mark: str) -> str:
    return mark.partition(" ")[0]


def _span(session: str, times: bytes) -> Span:
    end, _, start = times.decode("ascii", "replace").removesuffix("\n").partition("\t")
    return Span(end, session, start)


def _read(store: Store) -> tuple[list[str], Iterable[bytes]]:
    """Nothing, unless the file is whole. Most of the times are never looked at."""
    head, _, times = read_if_plain(store.folder / _NAME).partition(b"\n\n")
    marks = head.decode("ascii", "replace").split("\n")
    if times.count(b"\n") != len(marks) or not times.endswith(b"\n"):
        return [], []
    return marks, io.BytesIO(times)


def _write(store: Store, found: list[Span], marks: dict[str, str]) -> None:
    head = "".join(f"{marks[each.session]}\n" for each in found)
    times = "".join(f"{each.end}\t{each.start}\n" for each in found)
    with suppress(ProjectorError), store.changing(tidy=False):
        write_atomically(store.folder / _NAME, f"{head}\n{times}".encode("ascii", "replace"))
