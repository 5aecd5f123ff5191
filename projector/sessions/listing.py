"""The stored sessions with their sizes, for `list` and `stats`."""

from collections.abc import Sequence
from typing import NamedTuple

from projector import agents
from projector.agents.lookup import transcripts_of
from projector.bundle.model import Header
from projector.sessions.catalog import headers, label, recency, short_ids
from projector.sessions.selection import Selection
from projector.store import index
from projector.store.store import Store
from projector.tokens.count import TokenCounter

GONE = "gone"
_PATIENCE_SECONDS = 1.0


class Listed(NamedTuple):
    store: Store
    header: Header
    short_id: str
    row: index.Row

    @property
    def label(self) -> str:
        return label(self.header, self.store)


def short_ids_of(stores: Sequence[Store]) -> dict[str, str]:
    return short_ids({session for store in stores for session in store.files()})


def listed(stores: Sequence[Store], selection: Selection = Selection()) -> list[Listed]:
    found, counter, ids = [], TokenCounter(), short_ids_of(stores)
    for store in stores:
        indexed = index.read(store._replace(patience=_PATIENCE_SECONDS), counter)
        rows = {row.session: row for row in indexed}
        for header in headers(store):
            session, end = header.session, header.end or header.ts
            is_wanted = selection.admits(header.ts, end, header.branch, agents.name_in(header))
            if is_wanted and session in rows:
                found.append(Listed(store, header, ids.get(session, session), rows[session]))
    found.sort(key=lambda each: recency(each.header), reverse=True)
    return found[: selection.most]


def findings_of(found: Sequence[Listed]) -> list[str]:
    """For each session, a word for where the agent's findings are."""
    noted = {store: store.notes_files() for store in {each.store for each in found}}
    transcripts = transcripts_of(each.header for each in found)
    words = []
    for each in found:
        if each.header.session in noted[each.store]:
            words.append("kept")
        else:
            words.append("not kept" if each.header.session in transcripts else GONE)
    return words
