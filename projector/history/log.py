"""What was done on each day, in every session, for `log`."""

from collections.abc import Sequence
from typing import NamedTuple

from projector.base import git
from projector.base.checkouts import root_of
from projector.base.times import parse_time
from projector.history.days import Day, days_of
from projector.model.bundle import Header
from projector.projects.names import is_telling, short_ids
from projector.projects.project import Project
from projector.projects.selection import Selection
from projector.store.store import Store


class Part(NamedTuple):
    """One session's share of one day."""

    store: Store
    header: Header
    short_id: str
    label: str
    day: Day


def journal(projects: Sequence[Project], selection: Selection) -> list[Part]:
    """Each project's together, the earliest first. No transcript is read for it."""

    def is_wanted(time: str, branch: str) -> bool:
        return selection.admits(parse_time(time), parse_time(time), branch, selection.agent)

    parts = []
    for project in projects:
        ids, own = short_ids(project.ids()), []
        for header in project.headers(selection._replace(branch="")):
            session = project.open(header.session, reads_transcript=False)
            for day in days_of(session, is_wanted):
                day.asked = [text for text in dict.fromkeys(day.asked) if is_telling(text, least=2)]
                own.append(Part(project.store, header, ids[session.id], project.label(header), day))
        _take_gits_subjects(own, project.store)
        parts += sorted(own, key=lambda part: (part.day.date, part.day.start))
    return parts


def _take_gits_subjects(parts: list[Part], store: Store) -> None:
    """A bundle may have cut a subject, or never had it."""
    root = root_of(store.project) if store.project else None
    commits = [commit for part in parts for commit in part.day.commits if commit.id]
    if root:
        subjects = git.Repository(root, store.gate.mask).subjects_of([each.id for each in commits])
        for commit in commits:
            commit.subject = subjects.get(commit.id, commit.subject)
