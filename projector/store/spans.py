"""When each session began and ended, so that the latest are found without reading every bundle.

The file is only a cache. A line counts while its bundle is as it was.
"""

import os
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


def spans(store: Store, files: dict[str, os.stat_result]) -> list[Span]:
    """The newest first. An unreadable file is left to `doctor`."""
    lines = read_if_plain(store.folder / _NAME).decode("ascii", "replace").splitlines()
    known = {mark: times for mark, _, times in (line.partition("\t") for line in lines)}
    current, found = {}, []
    for session, file in files.items():
        mark = f"{session} {file.st_mtime_ns} {file.st_size}"
        if times := known.get(mark) or _times(store, session):
            current[mark] = times
            start, _, end = times.partition("\t")
            found.append(Span(end, session, start))
    if len(current.keys() - known.keys()) >= _WORTH_WRITING:
        text = "".join(f"{mark}\t{times}\n" for mark, times in current.items())
        with suppress(ProjectorError), store.changing(tidy=False):
            write_atomically(store.folder / _NAME, text.encode("ascii", "replace"))
    return sorted(found, reverse=True)


def _times(store: Store, session: str) -> str:
    with suppress(ProjectorError):
        header = store.read(session, header_only=True).header
        return f"{header.ts}\t{header.end or header.ts}"
    return ""
