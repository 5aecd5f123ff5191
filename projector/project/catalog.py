"""A store's sessions at a glance, from the first line of each bundle."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import pairwise

from projector import agents
from projector.base.errors import ProjectorError
from projector.base.files import read_if_plain
from projector.base.text import joined, keep_start
from projector.model.bundle import Entry, Header, is_safe_id, short_id
from projector.model.bundle_codec import decode
from projector.project.labels import label_of
from projector.store.store import Store

_LABEL_CHARS = 70
_SHORTEST_ID = 8


def headers(store: Store) -> list[Header]:
    """The newest first. An unreadable file is left to `doctor`."""
    found = []
    for session in store.files():
        with suppress(ProjectorError):
            found.append(store.read(session, header_only=True).header)
    return sorted(found, key=recency, reverse=True)


def recency(header: Header) -> tuple[str, str]:
    return header.end or header.ts, header.session


def short_ids(sessions: Iterable[str]) -> dict[str, str]:
    """Each id's first characters, and more of them where it takes more to tell two apart."""
    lengths = {session: len(short_id(session)) for session in sorted(sessions)}
    for pair in pairwise(list(lengths)):
        shared = len(os.path.commonprefix(pair))  # noqa: RUF071 (ids are not paths)
        for session in pair:
            lengths[session] = max(lengths[session], shared + 1)
    return {session: session[:length] for session, length in lengths.items()}


def short_ids_among(wanted: Iterable[str], every: Iterable[str]) -> dict[str, str]:
    """Only an id that starts in the same way can make one of these longer."""
    starts = {session[:_SHORTEST_ID] for session in wanted}
    alike = {session for session in every if session[:_SHORTEST_ID] in starts}
    return short_ids(filter(is_safe_id, alike))


def day(header: Header) -> str:
    return recency(header)[0][:10]


def label(header: Header, store: Store) -> str:
    return store.gate.mask(label_of(header, _prompts_and_changes(store, header.session)))


def _prompts_and_changes(store: Store, session: str) -> Iterator[Entry]:
    """Not yet masked. Most of a bundle's lines are neither, and are not parsed."""
    for line in read_if_plain(store.path(session)).splitlines()[1:]:
        if b'"Bash"' not in line[:40] and b'"Read"' not in line[:40]:
            with suppress(ProjectorError):
                yield from decode([line], str, headless=True).entries


def line_for(header: Header, shown_id: str, about: str, detail: str = "") -> str:
    return joined(" ", shown_id, day(header), detail, keep_start(about, _LABEL_CHARS))


def as_fields(header: Header, store: Store) -> dict[str, object]:
    names = ("session", "ts", "end", "objective", "title", "branch", "cwd")
    fields = {name: getattr(header, name) for name in names}
    return fields | {"store": str(store.folder), "agent": agents.name_in(header)}
