"""When each session began and ended, so that the latest are found without reading every bundle.

The file is only a cache. A line counts while its bundle is as it was.
"""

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
    lines = read_if_plain(store.folder / _NAME).decode("ascii", "replace").splitlines()
    known = {mark: times for mark, _, times in (line.partition("\t") for line in lines)}
    found, read = [], 0
    for session, file in files.items():
        times = known.get(_mark(session, file))
        if not times:
            times = _times(store, session)
            read += bool(times)
        if times:
            found.append((times, session))
    if read >= _WORTH_WRITING:
        text = "".join(f"{_mark(each, files[each])}\t{times}\n" for times, each in found)
        with suppress(ProjectorError), store.changing(tidy=False):
            write_atomically(store.folder / _NAME, text.encode("ascii", "replace"))
    for times, session in sorted(found, reverse=True):
        end, _, start = times.partition("\t")
        yield Span(end, session, start)


def _mark(session: str, file: os.stat_result) -> str:
    return f"{session} {file.st_mtime_ns} {file.st_size}"


def _times(store: Store, session: str) -> str:
    """The end comes first, so that they sort by it."""
    with suppress(ProjectorError):
        header = store.read(session, header_only=True).header
        return f"{header.end or header.ts}\t{header.ts}"
    return ""
