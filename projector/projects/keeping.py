"""Start and stop keeping notes, and store those of the sessions that are there already."""

import os
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from projector.agents.lookup import transcripts_of
from projector.agents.places import Transcript
from projector.base.errors import NotASession, ProjectorError, explain
from projector.base.text import Progress
from projector.base.tokens import TokenCounter
from projector.projects.batch import Batch, every_input
from projector.projects.discover import belongs, own_transcripts
from projector.projects.project import Project
from projector.projects.stores import all_stores
from projector.store import notes, stamps
from projector.store.capture import Result, capture, commit
from projector.store.choices import choosing
from projector.store.removal import delete_notes
from projector.store.store import Store


class Reach(NamedTuple):
    """One session, one store, or every store there is and will be."""

    stores: Sequence[Store]
    session: str = ""
    everywhere: bool = False


def choose(reach: Reach, keeps: bool) -> None:
    with choosing() as choices:
        if reach.session:
            choices.sessions[reach.session] = keeps
        elif reach.everywhere:
            choices.choose_everywhere(keeps)
        else:
            choices.choose(reach.stores[0], keeps)


class Summary(NamedTuple):
    kept: list[str]
    size: int  # in bytes
    gone: list[str]  # with neither notes nor a transcript
    failures: list[str]


def start(reach: Reach, progress: Progress = iter) -> Summary:
    """Keep notes from now on, and take those of the sessions so far."""
    settings = reach.stores[0].settings
    if not reach.everywhere and not (settings.replies and settings.record):
        raise ProjectorError(
            "no notes are kept while `replies` or `record` is false in the settings"
        )
    choose(reach, keeps=True)
    if reach.everywhere:
        batch = Batch(None)
        found = every_input()
        ticks = iter(progress([str(given.path) for given in found]))
        batch.run(found, os.cpu_count() or 1, lambda: _advance(ticks))
        _advance(ticks)
        reach = reach._replace(stores=all_stores(reach.stores[0]))
    kept, size, gone, failures = [], 0, [], []
    for store in filter(lambda each: each.settings.replies, reach.stores):
        transcripts = _transcripts(store, reach)
        failures += _take_notes(store, transcripts, progress)
        noted = store.notes_files()
        for session in [reach.session] if reach.session else sorted(store.files()):
            if session in noted:
                kept.append(session)
                size += noted[session].st_size
            elif session not in transcripts:
                gone.append(session)
    return Summary(kept, size, gone, failures)


def _advance(ticks: Iterator[str]) -> None:
    next(ticks, None)


def _transcripts(store: Store, reach: Reach) -> dict[str, Transcript]:
    """By session. They include those that no hook has stored."""
    stored = [
        header
        for header in Project(store._replace(guests=())).headers()
        if reach.session in ("", header.session)
    ]
    found = transcripts_of(stored)
    if not reach.session and not reach.everywhere:
        handled = {*found, *store.forgotten()}
        for transcript in own_transcripts(store):
            if transcript.session not in handled and belongs(transcript, store):
                found.setdefault(transcript.session, transcript)
    return found


def _take_notes(store: Store, transcripts: dict[str, Transcript], progress: Progress) -> list[str]:
    """Returns what went wrong: a bad transcript stops no other."""
    counter, failures = TokenCounter(), []
    results: list[Result] = []
    try:
        for session in progress(sorted(transcripts)):
            transcript, kept = transcripts[session], notes.read(store, session)
            if kept and kept.stamp == stamps.stamp_of(transcript, store.settings):
                continue
            try:
                results.append(capture(transcript, store, counter))
            except NotASession:
                continue
            except (ProjectorError, OSError) as error:
                failures.append(explain(error))
    finally:
        commit(store, counter, results)
    return failures


def delete(store: Store, session: str = "") -> list[str]:
    """The notes of one session or of all, and not the bundles. Returns whose they were."""
    sessions = [each for each in store.notes_files() if session in ("", each)]
    if sessions:
        with store.changing():
            delete_notes(store, sessions)
    return sessions
