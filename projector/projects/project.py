"""A project's sessions. Only this chooses between what is stored, what is kept and what is live."""

from collections.abc import Container, Iterable, Iterator
from contextlib import suppress
from copy import deepcopy
from dataclasses import replace
from datetime import date, datetime
from functools import cache, cached_property
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from projector import agents
from projector.agents.jsonl.lines import NO_DEADLINE
from projector.agents.lookup import transcript_of, transcripts_of
from projector.agents.places import Transcript
from projector.base.errors import ProjectorError, explain
from projector.base.files import can_enter, read_if_plain
from projector.base.text import inert
from projector.base.times import parse_time
from projector.base.tokens import TokenCounter
from projector.extract.projection import Options, Projection, project_file
from projector.masking.gate import Gate
from projector.model.bundle import Bundle, Compaction, Entry, Header, is_safe_id
from projector.model.bundle_codec import decode, encode, to_json
from projector.model.notes_codec import Kept
from projector.model.session import Session, masked_session
from projector.projects.forks import Course, course_of
from projector.projects.names import label_of
from projector.projects.selection import Selection
from projector.store import notes, stamps
from projector.store.capture import Result, commit, merged_with, read_for, save
from projector.store.register import remembered
from projector.store.store import Store

_PATIENCE_SECONDS = 2.0  # for the store's lock
_MOST_HELD = 6  # readings of a sync, any of which may turn out to be the one to open


class Span(NamedTuple):
    id: str
    start: datetime
    end: datetime


class Project:
    """Only `sync` writes. Where the store can't be written, what it read stays in memory.

    After `deadline`, a transcript's middle is passed over, and that reading is not saved.
    """

    def __init__(
        self, store: Store, counter: TokenCounter | None = None, deadline: float = NO_DEADLINE
    ) -> None:
        self.store = store._replace(patience=_PATIENCE_SECONDS)
        self.counter = counter or TokenCounter()
        self.deadline = deadline
        self._options = Options(deadline, takes_notes=store.settings.replies)
        self._settings_at = cache(store.settings.at)
        self._headers: dict[str, Header] = {}  # not yet masked
        self._courses: dict[str, Course] = {}  # of those that share a turn with another
        self._held: dict[str, Projection] = {}
        self._unsaved: dict[str, Bundle] = {}
        self._why_unsaved = ""
        self._spans: list[Span] | None = None
        self._spans_on: dict[date, list[Span]] = {}
        self._stored: dict[str, str] | None = None  # the state of each one's files
        self._stamps: dict[Path, set[str]] = {}  # by the folder of their store
        forgotten = store.forgotten() if store.guests else ()
        self._guests = {
            session: holder._replace(patience=_PATIENCE_SECONDS)
            for session, holder in store.guests
            if session not in forgotten
        }

    def at(self, store: Store) -> "Project":
        return Project(store, self.counter, self.deadline)

    def store_of(self, session: str) -> Store:
        """Another holds a session that only visited, or that could not be moved."""
        return self._guests.get(session, self.store)

    # Listing

    def ids(self) -> set[str]:
        return {*self._states(), *self._guests, *self._unsaved}

    def _states(self) -> dict[str, str]:
        if self._stored is None:
            self._stored = self.store.states()
        return self._stored

    def header(self, session: str) -> Header | None:
        header = self._unmasked_header(session)
        return self._masked(Bundle(header=replace(header))).header if header else None

    def headers(self, selection: Selection = Selection()) -> Iterator[Header]:
        """The newest first. An unreadable file is left to `doctor`."""
        headers = (self.header(span.id) for span in self.spans())
        admitted = (each for each in headers if each and selection.admits_header(each))
        return islice(admitted, selection.most)

    def spans(self) -> list[Span]:
        """When each session was at work, the newest first."""
        if self._spans is None:
            headers = self.unmasked_headers()
            spans = [Span(each.session, each.started, each.ended) for each in headers]
            self._spans = sorted(spans, key=lambda span: (span.end, span.id), reverse=True)
        return self._spans

    def _at_work(self, time: datetime) -> list[str]:
        """A cache's build asks this for every session, so each day's spans are picked only once."""
        day = time.date()
        if day not in self._spans_on:
            self._spans_on[day] = [
                span for span in self.spans() if span.start.date() <= day <= span.end.date()
            ]
        return [span.id for span in self._spans_on[day] if span.start <= time <= span.end]

    def label(self, header: Header) -> str:
        return self.store.gate.mask(label_of(header, self._unmasked_entries(header.session)))

    def compactions(self, session: str) -> int:
        """Those that its bundle has."""
        entries = self._unmasked_entries(session) if session in self.ids() else ()
        return sum(isinstance(entry, Compaction) for entry in entries)

    def holds_any(self, session: str, texts: Iterable[str]) -> bool:
        """Whether its bundle has one of these texts. Nothing is parsed for it."""
        data = self._bytes(session)
        return any(to_json(text)[1:-1].encode("utf-8", "replace") in data for text in texts)

    def mentions(self, session: str, text: str) -> bool:
        """The same for one text, in any case."""
        bundle = self._bytes(session).decode("utf-8", "replace")
        return to_json(text)[1:-1].lower() in bundle.lower()

    def _bytes(self, session: str) -> bytes:
        if session in self._unsaved:
            return encode(self._unsaved[session])
        return read_if_plain(self.store_of(session).path(session))

    @cached_property
    def transcripts(self) -> dict[str, Transcript]:
        """Those that the sessions still have."""
        return transcripts_of(self.unmasked_headers())

    def revision(self, session: str) -> str:
        """It changes whenever `open` may give something else."""
        transcript = self.transcripts.get(session)
        state = self._states().get(session) or self.store_of(session).state(session)
        return f"{state} {transcript and transcript.revision}"

    def way_to_resume(self, header: Header) -> tuple[list[str], Path] | None:
        """The command that opens it in its own client, and the folder, if both are still there."""
        transcript = self.transcripts.get(header.session)
        if transcript is None or not transcript.session:
            return None
        agent = agents.called(transcript.agent)
        folder: Path | None = None
        if can_enter(header.cwd):
            is_the_clients = transcript.place.is_relative_to(agent.places.folder().parent)
            folder = Path(header.cwd) if is_the_clients else transcript.folder
        elif Path(header.cwd) in remembered():  # it was renamed, so only the transcript can tell
            folder = transcript.folder
        if folder and folder.is_absolute() and can_enter(folder):
            return [*agent.client.resume, header.session], folder
        return None

    def remarks(self, session: str) -> list[str]:
        if session not in self._unsaved:
            return []
        return [f"This is a fresh reading that was not saved: {self._why_unsaved}."]

    # Opening

    def bundle(self, session: str) -> Bundle:
        """Without a look at its notes or its transcript."""
        return self._masked(self._unmasked(session))

    def stored(self, session: str) -> Session:
        """The same, as a session."""
        bundle = self._unmasked(session)
        copied = self._copied(bundle)
        return Session(self._masked(bundle), None, copied)

    def with_fingerprints(self, session: str) -> Session:
        """Taking them from a transcript costs as much again as reading it."""
        bundle = self._unmasked(session)
        kept, copied = self.kept(bundle), self._copied(bundle)
        if not self._is_current(kept, bundle.header):
            projection = self.read_again(bundle, self._options._replace(fingerprints=True))
            if projection and (live := projection.session(bundle, kept)):
                return replace(live, copied=copied)
        return replace(self._noted(bundle, reads_transcript=False), copied=copied)

    def open(self, session: str, reads_transcript: bool = True) -> Session:
        return self.with_notes(self._unmasked(session), reads_transcript)

    def with_notes(self, bundle: Bundle, reads_transcript: bool = True) -> Session:
        copied = self._copied(bundle)
        return replace(self._noted(bundle, reads_transcript), copied=copied)

    def _copied(self, bundle: Bundle) -> frozenset[str]:
        """The times of the prompts that a fork has from another session."""
        header, first = bundle.header, next((each.ts for each in bundle.prompts), "")
        if not first or header.scripted:  # a script may start many alike at once
            return frozenset()
        own = course_of(bundle)
        copied: set[str] = set()
        for other in self._at_work(parse_time(first)):
            if other != header.session and self.holds_any(other, [first]):
                with suppress(ProjectorError):
                    copied |= own.copied_from(self._course(other))
        return frozenset(copied)

    def _course(self, session: str) -> Course:
        if session not in self._courses:
            self._courses[session] = course_of(self._unmasked(session))
        return self._courses[session]

    def _noted(self, bundle: Bundle, reads_transcript: bool) -> Session:
        """The kept notes if they are current, else the transcript's, else whatever is kept."""
        kept = self.kept(bundle)
        if reads_transcript and not self._is_current(kept, bundle.header):
            projection = self._held.get(bundle.header.session) or self.read_again(bundle)
            is_behind = kept and projection and projection.bundle.header.end < kept.notes.end
            if projection and not is_behind and (live := projection.session(bundle, kept)):
                return live
        if kept and "" < kept.notes.end < bundle.header.end:  # it went on after keeping stopped
            kept.notes.lacks_steps = kept.notes.lacks_end = True
        return masked_session(bundle, kept.notes if kept else None, self._gate_for(bundle.header))

    def kept(self, bundle: Bundle) -> Kept | None:
        """Not yet masked."""
        session = bundle.header.session
        if self.store.settings.replies and is_safe_id(session):
            return notes.read(self.store_of(session), session)
        return None

    def read_again(self, bundle: Bundle, options: Options | None = None) -> Projection | None:
        """The transcript of a bundle that is already made, noted up to that bundle's end."""
        header, settings = bundle.header, self.store_of(bundle.header.session).settings
        transcript = self._transcript_of(header) if settings.replies else None
        options = options or self._options
        options = options._replace(cwd=header.cwd, takes_notes=True, until=header.end)
        with suppress(ProjectorError):
            return project_file(transcript, settings, options) if transcript else None
        return None

    def _is_current(self, kept: Kept | None, header: Header) -> bool:
        transcript = self._transcript_of(header) if kept else None
        if kept is None or transcript is None:
            return False
        return kept.stamp == stamps.stamp_of(transcript, self.store.settings)

    def _transcript_of(self, header: Header) -> Transcript | None:
        """Once all have been looked for, one that was not found is not looked for again."""
        is_known = "transcripts" in self.__dict__ and header.session in self._states()
        return (
            None if is_known and header.session not in self.transcripts else transcript_of(header)
        )

    def _gate_for(self, header: Header) -> Gate:
        return Gate(self._settings_at(header.cwd).patterns).for_session()

    def _masked(self, bundle: Bundle) -> Bundle:
        return masked_session(bundle, None, self.store.gate.for_session()).bundle

    def _unmasked(self, session: str) -> Bundle:
        if session in self._unsaved:
            return deepcopy(self._unsaved[session])
        return self.store_of(session).unmasked(session)

    def _unmasked_entries(self, session: str) -> Iterator[Entry]:
        """Each is decoded only when it is asked for."""
        for line in self._bytes(session).splitlines()[1:]:
            with suppress(ProjectorError):
                yield from decode([line], inert, headless=True).entries

    def _unmasked_header(self, session: str) -> Header | None:
        if session in self._unsaved:
            return self._unsaved[session].header
        if session not in self._headers:
            with suppress(ProjectorError):
                self._headers[session] = self.store_of(session).unmasked_header(session)
        return self._headers.get(session)

    def unmasked_headers(self) -> list[Header]:
        """To choose among, and never to show."""
        return [header for header in map(self._unmasked_header, self.ids()) if header]

    # Syncing

    def is_behind(self, transcript: Transcript) -> bool:
        """Whether the store lacks this state of the transcript."""
        store = self.store_of(transcript.session)
        if store.folder not in self._stamps:
            self._stamps[store.folder] = set(stamps.current(store))
        return stamps.stamp_of(transcript, store.settings) not in self._stamps[store.folder]

    def sync(
        self, transcripts: Iterable[Transcript | None], only: Container[str] | None = None
    ) -> None:
        """Store what these transcripts have gained, and bring the index up to date.

        A file may have become another session's. Give `only` to pass over such a one.
        """
        results: dict[Store, list[Result]] = {}
        self._stored = None  # a hook may have stored one meanwhile
        try:
            for transcript in transcripts:
                if transcript and self.is_behind(transcript):
                    store = self.store_of(transcript.session)
                    with suppress(ProjectorError, OSError):  # what is stored can still be opened
                        results.setdefault(store, []).append(self._take_in(transcript, store, only))
        finally:
            for store, own in results.items():
                self._stored = None
                self.__dict__.pop("transcripts", None)
                with suppress(ProjectorError, OSError):  # whoever next reads the index mends it
                    commit(store, self.counter, own)

    def _take_in(self, transcript: Transcript, store: Store, only: Container[str] | None) -> Result:
        stamp = stamps.stamp_of(transcript, store.settings)
        self._stamps[store.folder].add(stamp)
        projection = read_for(store, transcript, self._options)
        header = projection.bundle.header
        self._headers.pop(header.session, None)
        self._courses.pop(header.session, None)
        self._spans_on.clear()
        self._spans = self._stored = None
        if not projection.may_be_stored or (only is not None and header.session not in only):
            return Result("skipped")
        if projection.is_empty:
            return save(projection, store, self.counter)  # which may correct an old bundle
        if len(self._held) < _MOST_HELD or header.session in self._held:
            # Without its entries, which the store gives again.
            self._held[header.session] = projection._replace(bundle=Bundle(header=replace(header)))
        if projection.is_hurried:
            self._why_unsaved = "there was no time to read all of the transcript"
        if not self._why_unsaved:
            try:
                result = save(projection, store, self.counter)
                result.stamp = "" if result.problem else stamp
                return result
            except ProjectorError as error:
                self._why_unsaved = self.store.gate.mask(explain(error).partition("; ")[0])
                projection = read_for(store, transcript)  # a merge may have used it up
        self._hold_unsaved(projection)
        return Result("failed")

    def _hold_unsaved(self, projection: Projection) -> None:
        bundle = projection.bundle
        session = bundle.header.session
        if session in self.store.forgotten():
            return
        if stored := read_if_plain(self.store_of(session).path(session)):
            bundle, _ = merged_with(stored, projection, self.store_of(session))
        self._unsaved[session] = bundle
