"""When each session began and ended, so that the latest are found without reading every bundle.

The file is only a cache. It has a mark for each bundle, the latest first, then an empty line, and
then their times in the same order. A bundle's times count while it is as its mark says.
"""

import heapq
import os
from collections.abc import Iterator
from contextlib import suppress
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


def spans(store: Store, files: dict[str, os.stat_result]) -> Iterator[Span]:
    """The newest first. An unreadable file is left to `doctor`."""
    sessions = {_mark(session, file): session for session, file in files.items()}
    marks, times = _read(store)
    known = (
        _span(sessions[mark], line)
        for mark, line in zip(marks, times, strict=True)
        if mark in sessions
    )
    new = []
    for mark in sessions.keys() - marks:
        with suppress(ProjectorError):
            header = store.read(sessions[mark], header_only=True).header
            new.append(Span(header.end or header.ts, sessions[mark], header.ts))
    found = heapq.merge(known, sorted(new, reverse=True), reverse=True)
    if len(new) < _WORTH_WRITING:
        return iter(found)
    every = list(found)
    _write(store, every, files)
    return iter(every)


def _mark(session: str, file: os.stat_result) -> str:
    return f"{session} {file.st_mtime_ns} {file.st_size}"


def _span(session: str, times: str) -> Span:
    end, _, start = times.partition("\t")
    return Span(end, session, start)


def _read(store: Store) -> tuple[list[str], list[str]]:
    """Nothing, unless the file is whole."""
    *lines, rest = read_if_plain(store.folder / _NAME).decode("ascii", "replace").split("\n")
    count = len(lines) // 2
    if rest or len(lines) % 2 == 0 or lines[count]:
        return [], []
    return lines[:count], lines[count + 1 :]


def _write(store: Store, found: list[Span], files: dict[str, os.stat_result]) -> None:
    marks = "".join(f"{_mark(each.session, files[each.session])}\n" for each in found)
    times = "".join(f"{each.end}\t{each.start}\n" for each in found)
    with suppress(ProjectorError), store.changing(tidy=False):
        write_atomically(store.folder / _NAME, f"{marks}\n{times}".encode("ascii", "replace"))
