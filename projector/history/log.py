"""What was done on each day, in every session, for `log`."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from projector import agents
from projector.base import git
from projector.base.commits import subjects_of
from projector.base.errors import ProjectorError
from projector.history.days import Day, days_of
from projector.model.bundle import Bundle, Header
from projector.project.catalog import short_ids_among
from projector.project.labels import is_telling, label_of
from projector.project.listing import selected_headers
from projector.project.reading import Reading, from_kept, kept_of
from projector.project.selection import Selection
from projector.project.shelves import Shelves
from projector.store.store import Store
from projector.view.steps import with_earlier_lines


class Part(NamedTuple):
    """One session's share of one day."""

    store: Store
    header: Header
    short_id: str
    label: str
    day: Day


def journal(stores: Sequence[Shelves], selection: Selection) -> list[Part]:
    """Each project's together, the earliest first. No transcript is read for it."""

    def is_wanted(time: str, branch: str) -> bool:
        return selection.admits(time, time, branch, selection.agent)

    parts = []
    for shelves in stores:
        store = shelves.store
        bundles = list(islice(_bundles(shelves, selection), selection.most))
        ids = short_ids_among([each.header.session for each in bundles], shelves.sessions())
        own = []
        for bundle in bundles:
            kept = kept_of(bundle, store)
            _, notes = from_kept(bundle, kept, store.settings) if kept else Reading(bundle)
            header, label = bundle.header, label_of(bundle.header, bundle.entries)
            for day in days_of(
                with_earlier_lines(bundle, notes) if notes else bundle, notes, is_wanted
            ):
                day.asked = [text for text in dict.fromkeys(day.asked) if is_telling(text, least=2)]
                own.append(Part(store, header, ids[header.session], label, day))
        _take_gits_subjects(own, store)
        parts += sorted(own, key=lambda part: (part.day.date, part.day.start))
    return parts


def _bundles(shelves: Shelves, selection: Selection) -> Iterator[Bundle]:
    """Of any branch, since a session may have left the one that is asked for."""
    fresh, store, on_any = shelves.fresh, shelves.store, selection._replace(branch="")
    shelves.catch_up_with_the_asker()
    unsaved = fresh.unsaved()
    for bundle in map(fresh.stored, sorted(unsaved)):
        if selection.agent in ("", agents.name_in(bundle.header)):
            yield bundle
    for header in selected_headers(store, on_any, store.marks()):
        if header.session not in unsaved:
            with suppress(ProjectorError):
                yield store.read(header.session)


def _take_gits_subjects(parts: list[Part], store: Store) -> None:
    """A bundle may have cut a subject, or never had it."""
    root = git.root_of(store.project) if store.project else None
    commits = [commit for part in parts for commit in part.day.commits if commit.id]
    subjects = subjects_of(root, sorted({each.id for each in commits})) if root else {}
    for commit in commits:
        commit.subject = store.gate.mask(subjects.get(commit.id, commit.subject))
