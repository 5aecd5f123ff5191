"""The index: a row for each bundle. It can be rebuilt, so a row is trusted only while current."""

import os
import sys
from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple

from projector.base.errors import ProjectorError
from projector.base.files import read_if_plain, state_of, write_atomically
from projector.base.tokens import ESTIMATE, TokenCounter
from projector.model.bundle import Header
from projector.model.bundle_codec import from_json, to_json
from projector.store.store import INDEX, Store

LARGE_TOKENS = 10_000  # a bundle past this is flagged


class IndexRow(NamedTuple):
    ts: str
    session: str
    objective: str
    tokens: int
    encoding: str

    @property
    def is_exact(self) -> bool:
        return self.encoding != ESTIMATE


class Counted(NamedTuple):
    """A row, and which writing of its bundle it describes."""

    row: IndexRow
    state: str


def counted(header: Header, tokens: int, counter: TokenCounter, file: os.stat_result) -> Counted:
    row = IndexRow(header.ts, header.session, header.objective, tokens, counter.encoding)
    return Counted(row, state_of(file))


def rewrite(store: Store, counter: TokenCounter, known: Iterable[Counted] = ()) -> list[IndexRow]:
    """Bring the index up to date with the folder. The caller holds the lock."""
    found, behind = survey(store, counter, known)
    rows = [each.row for each in found]
    if behind:
        try:
            write_atomically(store.folder / INDEX, _encode(rows))
        except ProjectorError as error:
            # Windows refuses while a reader has it open. The bundles are safe, and whoever next
            # reads the index mends it.
            if sys.platform != "win32" or not isinstance(error.__cause__, PermissionError):
                raise
    return rows


def read(store: Store, counter: TokenCounter) -> list[IndexRow]:
    """The true rows, oldest first. An index that is behind is mended, if the folder allows."""
    found, behind = survey(store, counter, ())
    if behind:
        with suppress(ProjectorError), store.changing():
            return rewrite(store, counter, found)
    return [each.row for each in found]


def survey(
    store: Store, counter: TokenCounter, known: Iterable[Counted]
) -> tuple[list[Counted], bool]:
    """A row for every bundle, and whether the file says otherwise."""
    path = store.folder / INDEX
    written_at = os.lstat(path).st_mtime_ns if os.path.lexists(path) else 0
    stored = read_if_plain(path)
    listed = {row.session: row for row in map(_decode, stored.splitlines()) if row}
    fresh = {each.row.session: each for each in known}
    found, is_outdated = [], False
    for session, file in store.files().items():
        row = listed.get(session)
        # A bundle newer than the index is one whose writer was killed, or has yet to get here.
        is_newer = file.st_mtime_ns > written_at
        if row and is_newer:
            is_outdated = True
        if session in fresh and fresh[session].state == state_of(file):
            found.append(fresh[session])
            continue
        needs_count = not row or is_newer or (not row.is_exact and counter.is_exact)
        again = _count(store, session, counter, file) if needs_count else None
        if again:
            found.append(again)
        elif row:
            masked = row._replace(objective=store.gate.mask(row.objective))
            found.append(Counted(masked, state_of(file)))
    found.sort()
    return found, is_outdated or stored != _encode(each.row for each in found)


def _count(
    store: Store, session: str, counter: TokenCounter, file: os.stat_result
) -> Counted | None:
    """None for a file that this release can't read, which keeps whatever row it had."""
    try:
        header = store.header(session)
        tokens = counter.bundle(read_if_plain(store.path(session)))
        return counted(header, tokens, counter, file)
    except (ProjectorError, OSError):
        return None


def _encode(rows: Iterable[IndexRow]) -> bytes:
    return "".join(f"{to_json(row._asdict())}\n" for row in rows).encode("utf-8", "replace")


def _decode(line: bytes) -> IndexRow | None:
    record = from_json(line) or {}
    values = [record.get(name) for name in IndexRow._fields]
    return IndexRow._make(values) if list(map(type, values)) == [str, str, str, int, str] else None
