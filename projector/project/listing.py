"""The stored sessions with their sizes, for `list` and `stats`."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from projector import agents
from projector.agents.lookup import transcripts_of
from projector.base.errors import ProjectorError
from projector.base.tokens import TokenCounter
from projector.model.bundle import Header
from projector.project.catalog import label, recency, short_ids_among
from projector.project.selection import Selection
from projector.store import index
from projector.store.spans import spans
from projector.store.store import Store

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


def selected_headers(store: Store, selection: Selection, marks: dict[str, int]) -> Iterator[Header]:
    """The newest first. A header is read only when its turn comes."""
    for end, session, start in spans(store, marks):
        if selection.admits(start, end, selection.branch, selection.agent):
            with suppress(ProjectorError):
                header = store.read(session, header_only=True).header
                if selection.admits(start, end, header.branch, agents.name_in(header)):
                    yield header


def listed(stores: Sequence[Store], selection: Selection = Selection()) -> list[Listed]:
    chosen, counter = [], TokenCounter()
    every: list[str] = []
    for store in (each._replace(patience=_PATIENCE_SECONDS) for each in stores):
        marks = store.marks()
        every += marks
        found = list(islice(selected_headers(store, selection, marks), selection.most))
        if selection.most:
            indexed = index.some(store, counter, [header.session for header in found])
        else:
            indexed = index.read(store, counter)
        rows = {row.session: row for row in indexed}
        chosen += [(store, each, rows[each.session]) for each in found if each.session in rows]
    chosen.sort(key=lambda each: recency(each[1]), reverse=True)
    chosen = chosen[: selection.most]
    ids = short_ids_among([header.session for _, header, _ in chosen], every)
    return [Listed(store, header, ids[header.session], row) for store, header, row in chosen]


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
