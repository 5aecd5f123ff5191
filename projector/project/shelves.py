"""What the cache is to hold of each session today, and how to tell that it has changed."""

import os
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from projector import agents
from projector.agents.lookup import compactions_in, find_transcript, transcripts
from projector.agents.protocol import Transcript
from projector.base.errors import ProjectorError
from projector.base.tokens import TokenCounter
from projector.model.bundle import Bundle, Compaction, Header
from projector.model.notes import Notes
from projector.project.discover import MOST_TRANSCRIPTS_TRIED, belongs, own_transcripts
from projector.project.fresh import FreshStore
from projector.project.labels import label_of
from projector.search.documents import quoted_document, stored_document
from projector.store.store import Store

_WRITE_SECONDS = 2  # within which a transcript may have changed after its bundle was read

Progress = Callable[[list[str]], Iterable[str]]


class Shelved(NamedTuple):
    header: Header
    label: str
    mark: str
    stored: str  # what the bundle says
    quoted: str  # what only the notes do


class Shelves:
    """The session that is asking still has all since its last compaction in its window."""

    def __init__(self, fresh: FreshStore) -> None:
        self.store, self.fresh = fresh.store, fresh
        self._bundles, self._kept = self.store.files(), self.store.notes_files()
        self._compactions = {
            session: compactions_in(find_transcript(session)) for session in agents.asking() - {""}
        }
        self.hidden = {session for session, count in self._compactions.items() if not count}

    def discover(self, progress: Progress) -> None:
        """Store the project's sessions that no hook has, and what has been said since one ran."""
        passed_over = self.hidden | self.store.forgotten()
        passed_over |= self._compactions.keys() & self._bundles.keys()  # read when it matters
        waiting: dict[str, Transcript] = {}
        for transcript in own_transcripts(self.store, in_every_worktree=True):
            if len(waiting) == MOST_TRANSCRIPTS_TRIED:
                break
            if transcript.session not in passed_over and self._may_be_ahead(transcript):
                waiting[str(transcript.place)] = transcript
        for place in progress(list(waiting)):
            if belongs(waiting[place], self.store):
                self.fresh.catch_up(waiting[place])
        if waiting:
            self._bundles, self._kept = self.store.files(), self.store.notes_files()

    def catch_up_with_the_asker(self) -> None:
        """For a command that tells of its latest work too."""
        for session in self._compactions:
            if (transcript := find_transcript(session)) and belongs(transcript, self.store):
                self.fresh.catch_up(transcript)
                self._look_again_at(session)

    def _may_be_ahead(self, transcript: Transcript) -> bool:
        bundle = self._bundles.get(transcript.session)
        return not bundle or transcript.changed_at > bundle.st_mtime - _WRITE_SECONDS

    def sessions(self) -> set[str]:
        return self._bundles.keys() | self.fresh.unsaved()

    def mark(self, session: str, agent: str, hint: str) -> str:
        return self._mark(session, self._transcript(session, agent, hint))

    def _mark(self, session: str, transcript: Transcript | None) -> str:
        files = (self._bundles.get(session), self._kept.get(session))
        marks = [f"{file.st_mtime_ns} {file.st_size}" if file else "-" for file in files]
        if session in self._compactions:  # so its transcript is not read each time that it grows
            return " ".join([*marks, f"asking {self._compactions[session]}"])
        return " ".join([*marks, transcript.revision if transcript else "-"])

    def _transcript(self, session: str, agent: str, hint: str) -> Transcript | None:
        if hint:
            with suppress(OSError, ProjectorError):
                return agents.called(agent).places().transcript_at(Path(hint))
        return self._moved.get(session)

    @cached_property
    def _moved(self) -> dict[str, Transcript]:
        return {each.session: each for each in transcripts()}

    def read(self, session: str) -> Shelved:
        bundle, notes = self.fresh.stored(session), None
        transcript = self._transcript(
            session, agents.name_in(bundle.header), bundle.header.transcript
        )
        if transcript and self._may_be_ahead(transcript):
            bundle, notes = self.fresh.read(session)
            self._look_again_at(session)
        elif transcript or session in self._kept:
            bundle, notes = self.fresh.noted(session)
        if session in self._compactions:
            bundle, notes = _before_the_last_compaction(bundle, notes)
        label, mark = label_of(bundle.header, bundle.entries), self._mark(session, transcript)
        quoted = quoted_document(bundle, notes) if notes else ""
        return Shelved(bundle.header, label, mark, stored_document(bundle), quoted)

    def _look_again_at(self, session: str) -> None:
        with suppress(OSError):
            self._bundles[session] = os.lstat(self.store.path(session))
            self._kept[session] = os.lstat(self.store.notes_path(session))


def _before_the_last_compaction(bundle: Bundle, notes: Notes | None) -> tuple[Bundle, Notes | None]:
    entries = bundle.entries
    last = max((n for n, each in enumerate(entries) if isinstance(each, Compaction)), default=0)
    earlier = Bundle(header=bundle.header, entries=entries[:last])
    if notes is None:
        return earlier, None
    line = max((each.line for each in entries if isinstance(each, Compaction)), default=0)
    messages = [each for each in notes.messages if each.line < line]
    return earlier, Notes(messages, [each for each in notes.steps if each.line < line])


def shelves_of(
    stores: Iterable[Store], discover: bool = True, progress: Progress = iter
) -> list[Shelves]:
    counter = TokenCounter()
    found = [Shelves(FreshStore(store, counter)) for store in stores]
    for shelves in found if discover else ():
        shelves.discover(progress)
    return found
