"""Start and stop keeping notes, and store those of the sessions that are there already."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from projector.agents.lookup import transcripts_of
from projector.agents.protocol import Transcript
from projector.base.errors import NotASession, ProjectorError, explain
from projector.base.tokens import TokenCounter
from projector.project.batch import Batch, every_source
from projector.project.catalog import headers
from projector.project.discover import belongs, own_transcripts
from projector.project.location import all_stores, remember
from projector.search.cachefile import discard
from projector.store import notes, stamps
from projector.store.capture import Result, capture, commit
from projector.store.choices import choosing
from projector.store.removal import delete_notes
from projector.store.store import Store

Progress = Callable[[list[str]], Iterable[str]]


class Scope(NamedTuple):
    """One session, one store, or every store there is and will be."""

    stores: Sequence[Store]
    session: str = ""
    everywhere: bool = False


def choose(scope: Scope, keeps: bool) -> None:
    with choosing() as choices:
        if scope.session:
            choices.sessions[scope.session] = keeps
        elif scope.everywhere:
            choices.choose_everywhere(keeps)
        else:
            choices.choose(scope.stores[0], keeps)
            remember(scope.stores[0])


class Summary(NamedTuple):
    kept: list[str]
    size: int  # in bytes
    gone: list[str]  # with neither notes nor a transcript
    failures: list[str]


def start(scope: Scope, progress: Progress = iter) -> Summary:
    """Keep notes from now on, and take those of the sessions so far."""
    if not scope.everywhere and not scope.stores[0].settings.replies:
        raise ProjectorError("no notes are kept while `replies` is false in the settings")
    choose(scope, keeps=True)
    if scope.everywhere:
        batch = Batch(None)
        found = every_source()
        ticks = iter(progress([str(source.path) for source in found]))
        batch.run(found, os.cpu_count() or 1, lambda: _advance(ticks))
        _advance(ticks)
        scope = scope._replace(stores=all_stores(scope.stores[0]))
    kept, size, gone, failures = [], 0, [], []
    for store in filter(lambda each: each.settings.replies, scope.stores):
        transcripts = _transcripts(store, scope)
        failures += _take_notes(store, transcripts, progress)
        noted = store.notes_files()
        for session in [scope.session] if scope.session else sorted(store.files()):
            if session in noted:
                kept.append(session)
                size += noted[session].st_size
            elif session not in transcripts:
                gone.append(session)
    return Summary(kept, size, gone, failures)


def _advance(ticks: Iterator[str]) -> None:
    next(ticks, None)


def _transcripts(store: Store, scope: Scope) -> dict[str, Transcript]:
    """By session. They include those that no hook has stored."""
    stored = [header for header in headers(store) if scope.session in ("", header.session)]
    found = transcripts_of(stored)
    if not scope.session and not scope.everywhere:
        handled = {*found, *store.forgotten()}
        for transcript in own_transcripts(store, in_every_worktree=True):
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


def delete(scope: Scope) -> int:
    """The notes, and not the bundles. Returns of how many sessions."""
    count = 0
    for store in scope.stores:
        if sessions := [each for each in store.notes_files() if scope.session in ("", each)]:
            with store.changing():
                delete_notes(store, sessions)
            discard(store, sessions)
            count += len(sessions)
    return count
