"""The index: a row for each bundle. It can always be rebuilt, so a row is trusted only while it is current."""

import os
from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple

from projector.bundle.codec import from_json, to_json
from projector.bundle.model import Header
from projector.errors import ProjectorError
from projector.masking.gate import Gate
from projector.store.store import INDEX, Store
from projector.system.files import read_if_plain, write_atomically
from projector.tokens.count import ESTIMATE, Counter

LARGE_TOKENS = 10_000  # a bundle past this is flagged


class Row(NamedTuple):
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

    row: Row
    mark: tuple[int, int]


def counted(header: Header, tokens: int, counter: Counter, file: os.stat_result) -> Counted:
    return Counted(Row(header.ts, header.session, header.objective, tokens, counter.encoding), _mark(file))


def rewrite(store: Store, gate: Gate, counter: Counter, known: Iterable[Counted] = ()) -> list[Row]:
    """Bring the index up to date with the folder. The caller holds the lock."""
    found, behind = _survey(store, gate, counter, known)
    rows = [each.row for each in found]
    if behind:
        write_atomically(store.folder / INDEX, _encode(rows))
    return rows


def read(store: Store, gate: Gate, counter: Counter) -> list[Row]:
    """The true rows, oldest first. An index that is behind is mended, if the folder allows."""
    found, behind = _survey(store, gate, counter, ())
    if behind:
        with suppress(ProjectorError), store.changing():
            return rewrite(store, gate, counter, found)
    return [each.row for each in found]


def _survey(store: Store, gate: Gate, counter: Counter, known: Iterable[Counted]) -> tuple[list[Counted], bool]:
    """A row for every bundle, and whether the file says otherwise."""
    written_at = os.lstat(store.folder / INDEX).st_mtime_ns if os.path.lexists(store.folder / INDEX) else 0
    stored = read_if_plain(store.folder / INDEX)
    listed = {row.session: row for row in map(_decode, stored.splitlines()) if row}
    fresh = {each.row.session: each for each in known}
    found, outdated = [], False
    for session, file in store.files().items():
        row = listed.get(session)
        # A bundle newer than the index is one whose writer was killed, or has yet to get here.
        current = file.st_mtime_ns <= written_at
        outdated |= row is not None and not current
        if session in fresh and fresh[session].mark == _mark(file):
            found.append(fresh[session])
        elif (not row or not current or (not row.is_exact and counter.is_exact)) and (
            again := _count(store, session, gate, counter, file)
        ):
            found.append(again)
        elif row:
            found.append(Counted(row._replace(objective=gate.mask(row.objective)), _mark(file)))
    found.sort()
    return found, outdated or stored != _encode(each.row for each in found)


def _count(store: Store, session: str, gate: Gate, counter: Counter, file: os.stat_result) -> Counted | None:
    """None for a file that this release can't read, which keeps whatever row it had."""
    try:
        header = store.read(session, gate.mask, header_only=True).header
        return counted(header, counter.bundle(read_if_plain(store.path(session))), counter, file)
    except (ProjectorError, OSError):
        return None


def _mark(file: os.stat_result) -> tuple[int, int]:
    return file.st_mtime_ns, file.st_size


def _encode(rows: Iterable[Row]) -> bytes:
    return "".join(f"{to_json(row._asdict())}\n" for row in rows).encode("utf-8", "replace")


def _decode(line: bytes) -> Row | None:
    record = from_json(line) or {}
    values = [record.get(name) for name in Row._fields]
    return Row._make(values) if list(map(type, values)) == [str, str, str, int, str] else None
