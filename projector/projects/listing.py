"""The stored sessions with their sizes, for `list` and `stats`."""

from collections.abc import Sequence
from typing import NamedTuple

from projector import agents
from projector.agents.lookup import transcripts_of
from projector.base.tokens import TokenCounter
from projector.model.bundle import Header
from projector.projects.names import short_ids
from projector.projects.project import Project
from projector.projects.selection import Selection
from projector.store import index
from projector.store.store import Store

GONE = "gone"


class Listed(NamedTuple):
    project: Project
    header: Header
    short_id: str
    row: index.IndexRow

    @property
    def store(self) -> Store:
        return self.project.store_of(self.header.session)

    @property
    def label(self) -> str:
        return self.project.label(self.header)


def listed(stores: Sequence[Store], selection: Selection = Selection()) -> list[Listed]:
    """The newest first."""
    counter = TokenCounter()
    projects = [Project(store, counter) for store in stores]
    ids = short_ids(session for project in projects for session in project.ids())
    found: dict[str, Listed] = {}  # a session that two stores have is listed once
    for project in projects:
        holders = {project.store, *(holder for _, holder in project.store.guests)}
        rows = {row.session: row for each in holders for row in index.read(each, counter)}
        for header in project.headers(selection):
            if header.session in rows and header.session in ids:
                row = rows[header.session]
                found.setdefault(header.session, Listed(project, header, ids[header.session], row))
    ordered = sorted(found.values(), key=lambda each: (each.header.ended, each.header.session))
    return ordered[::-1][: selection.most]


def findings_of(found: Sequence[Listed]) -> list[str]:
    """For each session, a word for where the agent's findings are."""
    transcripts = transcripts_of(each.header for each in found)
    words = []
    for each in found:
        if each.store.notes_path(each.header.session).exists():
            words.append("kept")
        elif each.header.session in transcripts:
            words.append("not kept")
        else:
            words.append(GONE)
    return words


def as_fields(header: Header, store: Store) -> dict[str, object]:
    names = ("session", "ts", "end", "objective", "title", "branch", "cwd")
    fields = {name: getattr(header, name) for name in names}
    return fields | {"store": str(store.folder), "agent": agents.name_in(header)}
