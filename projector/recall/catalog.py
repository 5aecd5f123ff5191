"""A store's sessions at a glance, from the first line of each bundle."""

import os
from collections.abc import Iterable
from contextlib import suppress
from itertools import pairwise

from projector.bundle.model import Header
from projector.errors import ProjectorError
from projector.store.store import Store
from projector.text import joined, keep_start, one_line

_SHORT_ID = 8
_LABEL_CHARS = 70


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
    lengths = dict.fromkeys(sorted(sessions), _SHORT_ID)
    for pair in pairwise(list(lengths)):
        shared = len(os.path.commonprefix(pair))  # noqa: RUF071 (ids are not paths)
        for session in pair:
            lengths[session] = max(lengths[session], shared + 1)
    return {session: session[:length] for session, length in lengths.items()}


def day(header: Header) -> str:
    return recency(header)[0][:10]


def label(header: Header) -> str:
    return one_line(header.title or header.objective)


def line_for(header: Header, short_id: str, detail: str = "") -> str:
    return joined(" ", short_id, day(header), detail, keep_start(label(header), _LABEL_CHARS))
