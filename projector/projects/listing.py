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
    def label(self) -> str:
        return self.project.label(self.header)


def listed(stores: Sequence[Store], selection: Selection = Selection()) -> list[Listed]:
    """The newest first."""
    counter = TokenCounter()
    projects = [Project(store, counter) for store in stores]
    ids = short_ids(session for project in projects for session in project.ids())
    found = []
    for project in projects:
        rows = {row.session: row for row in index.read(project.store, counter)}
        for header in project.headers(selection):
            if header.session in rows and header.session in ids:
                found.append(Listed(project, header, ids[header.session], rows[header.session]))
    found.sort(key=lambda each: (each.header.ended, each.header.session), reverse=True)
    return found[: selection.most]


def findings_of(found: Sequence[Listed]) -> list[str]:
    """For each session, a word for where the agent's findings are."""
    noted = {project: project.store.notes_files() for project in {each.project for each in found}}
    transcripts = transcripts_of(each.header for each in found)
    words = []
    for each in found:
        if each.header.session in noted[each.project]:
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
