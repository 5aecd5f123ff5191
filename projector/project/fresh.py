"""A store's sessions as their transcripts have them now, even if the store can't be written."""

import time
from contextlib import suppress
from dataclasses import replace
from functools import cached_property

from projector.agents.jsonl.lines import NO_DEADLINE
from projector.agents.lookup import find_transcript, transcript_of
from projector.agents.protocol import Transcript
from projector.base.errors import ProjectorError, explain
from projector.base.files import read_if_plain
from projector.base.tokens import TokenCounter
from projector.extract.projection import Options, Projection
from projector.model.bundle import Bundle, Header
from projector.project.catalog import headers, recency
from projector.project.reading import Reading, reading_of
from projector.store import stamps
from projector.store.store import Store

_PATIENCE_SECONDS = 2.0
_MOST_EARLIER = 10
_MOST_HELD = 6  # readings, any of which may turn out to be the one to show


class FreshStore:
    """After `deadline`, a transcript's middle is passed over, and that reading is not saved."""

    def __init__(self, store: Store, counter: TokenCounter, deadline: float = NO_DEADLINE) -> None:
        self.store = store._replace(patience=_PATIENCE_SECONDS)
        self._counter = counter
        self._deadline = deadline
        self._unsaved: dict[str, Bundle] = {}
        self._current: set[str] = set()  # as this release wrote them, under these settings
        self._why_unsaved = ""
        self._held: dict[str, Projection] = {}
        self._options = Options(deadline, takes_notes=store.settings.replies)

    @cached_property
    def _seen(self) -> dict[str, str]:
        """Each stamp with its session, if that was stored before now."""
        return stamps.current(self.store)

    def unsaved(self) -> set[str]:
        return set(self._unsaved)

    def with_store(self, store: Store) -> "FreshStore":
        return FreshStore(store, self._counter, self._deadline)

    def sessions(self) -> set[str]:
        return {*self.store.files(), *self._unsaved}

    def headers(self) -> list[Header]:
        """The newest first."""
        stored = [each for each in headers(self.store) if each.session not in self._unsaved]
        unsaved = [bundle.header for bundle in self._unsaved.values()]
        return sorted([*stored, *unsaved], key=recency, reverse=True)

    def header(self, session: str) -> Header | None:
        if session in self._unsaved:
            return self._unsaved[session].header
        with suppress(ProjectorError):
            return self.store.read(session, header_only=True).header
        return None

    def read(self, session: str) -> Reading:
        """As its transcript has it now, which is read once, whether it has changed or not."""
        if session not in self._unsaved:
            header = self.store.read(session, header_only=True).header
            self.catch_up(transcript_of(header), session)
        return self.noted(session)

    def noted(self, session: str) -> Reading:
        """Its bundle as it is, with the notes."""
        return reading_of(self.stored(session), self.store, self._held.get(session), self._options)

    def catch_up_before(self, header: Header) -> None:
        """The view also quotes the sessions that led to this one, such as a fork's parent."""
        seen = {header.session}
        while len(seen) <= _MOST_EARLIER and time.monotonic() < self._deadline:
            session = next((each for each in reversed(header.loaded) if each not in seen), None)
            if session is None:
                return
            if stored := self.header(session):
                self.catch_up(transcript_of(stored), session)
            elif header.source == "fork":
                self.catch_up(find_transcript(session), session)
            earlier = self.header(session)
            if earlier is None:
                return
            seen.add(session)
            header = earlier

    def stored(self, session: str) -> Bundle:
        """As it is, without a look at its transcript."""
        if session in self._unsaved:
            return self._unsaved[session]
        return self.store.read(session)

    def remarks(self, session: str) -> list[str]:
        if session not in self._unsaved:
            return []
        return [f"This is a fresh reading that was not saved: {self._why_unsaved}."]

    def catch_up(self, transcript: Transcript | None, session: str = "") -> None:
        """Read the transcript if it has changed, unless it has become another than `session`'s."""
        with suppress(ProjectorError, OSError):  # what is stored can still be loaded
            stamp = stamps.stamp_of(transcript, self.store.settings) if transcript else ""
            if not transcript or stamp in self._seen:
                self._current.add(self._seen.get(stamp, "") if transcript else "")
                return
            from projector.store.capture import read_for, save  # seldom needed after a hook

            self._seen[stamp] = ""
            projection = read_for(self.store, transcript, self._options)
            if projection.is_empty and not session:
                save(projection, self.store, self._counter)  # which may correct an earlier release
            elif not projection.is_empty and session in ("", projection.bundle.header.session):
                self._keep(projection, transcript, stamp)

    def _keep(self, projection: Projection, transcript: Transcript, stamp: str) -> None:
        from projector.store.capture import commit, merged_with, read_for, save

        store, header = self.store, projection.bundle.header
        session = header.session
        if len(self._held) < _MOST_HELD or session in self._held:
            # Without its entries, which the store gives again.
            self._held[session] = projection._replace(bundle=Bundle(header=replace(header)))
        if projection.is_hurried:
            self._why_unsaved = "there was no time to read all of the transcript"
        if not self._why_unsaved:
            try:
                result = save(projection, store, self._counter)
            except ProjectorError as error:
                self._why_unsaved = store.gate.mask(explain(error).partition("; ")[0])
                projection = read_for(store, transcript)  # a merge may have used the first up
            else:
                result.stamp = "" if result.problem else stamp
                commit(store, self._counter, [result])
                return
        if session not in store.forgotten():
            stored = read_if_plain(store.path(session))
            merged = merged_with(stored, projection, store)[0] if stored else projection.bundle
            self._unsaved[session] = merged
