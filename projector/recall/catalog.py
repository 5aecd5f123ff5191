"""A store's sessions at a glance, from the first line of each bundle."""

from collections.abc import Iterable
from contextlib import suppress
from itertools import pairwise, takewhile
from operator import eq

from projector.bundle.model import Header
from projector.capture.session import Destination
from projector.errors import ProjectorError
from projector.masking.gate import keep_start, one_line

_SHORT_ID = 8
_LABEL_CHARS = 70


def headers(to: Destination, masked: bool = True) -> list[Header]:
    """The newest first; unmasked only to be compared. A file that is not a readable bundle is left to `doctor`."""
    found = []
    for session in to.store.files():
        with suppress(ProjectorError):
            found.append(to.store.read(session, to.gate.mask if masked else str, header_only=True).header)
    return sorted(found, key=recency, reverse=True)


def recency(header: Header) -> tuple[str, str]:
    return header.end or header.ts, header.session


def short_ids(sessions: Iterable[str]) -> dict[str, str]:
    """Each id's first characters, and more of them where it takes more to tell two apart."""
    lengths = dict.fromkeys(sorted(sessions), _SHORT_ID)
    for pair in pairwise(list(lengths)):
        shared = sum(1 for _ in takewhile(bool, map(eq, *pair)))
        for session in pair:
            lengths[session] = max(lengths[session], shared + 1)
    return {session: session[:length] for session, length in lengths.items()}


def day(header: Header) -> str:
    return recency(header)[0][:10]


def label(header: Header) -> str:
    return one_line(header.title or header.objective)


def line_for(header: Header, short_id: str, detail: str = "") -> str:
    return " ".join(filter(None, (short_id, day(header), detail, keep_start(label(header), _LABEL_CHARS))))
