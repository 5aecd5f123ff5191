"""What every agent's reader is, and the steps that they share."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from projector.agents.events import (
    About,
    Call,
    Delegated,
    Event,
    Exposed,
    Outcome,
    Passage,
    Role,
    TaskCall,
    Typed,
)
from projector.agents.jsonl.fields import timestamp, to_seconds, whole
from projector.agents.jsonl.parse import Envelope, Record
from projector.agents.own_output import runs_us, sessions_quoted_in, without_our_output
from projector.agents.places import Transcript
from projector.masking import exposed
from projector.masking.mask import without_private
from projector.model.tools import Kind
from projector.shell.verdicts import Status

_LOAD = r"/loadbundle\s*"
_KINDS = {Role.AGENT: Kind.REPLY, Role.RESULT: Kind.RESULT, Role.SUMMARY: Kind.SUMMARY}

Made = list[Call | TaskCall]  # what one use of a tool stands for; a patch is a call for each file


class Words(NamedTuple):
    """What the person typed, without what the client put around it."""

    text: str
    via: str = ""
    question: str = ""
    kind: Kind = Kind.PROMPT  # or housekeeping


class Subagent(NamedTuple):
    """One whose records are apart from its session's."""

    transcript: Transcript
    calls: list[tuple[str, str]]  # the time and the id of each call that gave it work


class Reader:
    """One pass over one transcript. An agent gives the two constants, `recognises` and `read`."""

    ENVELOPE: Envelope
    COMPACTION: bytes  # which stands in the record of one, and in no other

    def __init__(self, transcript: Transcript | None, with_passages: bool) -> None:
        """Standard input has no `transcript`."""
        self.transcript = transcript
        self.about = About()
        self.passages: list[Passage] = []  # of the record at hand
        self.line = 0
        self.place = 0  # the number of the record at hand
        self.time = ""  # the last on record, to the millisecond
        self.last_reply = ""  # which a lone value may answer
        self.is_a_subagents = False  # so it reads what it would else refuse or pass over
        self._with_passages = with_passages
        self._inner: Reader | None = None

    @staticmethod
    def recognises(head: bytes) -> bool:
        """Whether a file that starts this way is one of its transcripts."""
        raise NotImplementedError

    def read(self, record: Record) -> Iterable[Event]:
        """The events of the next record."""
        raise NotImplementedError

    def earlier_files(self) -> list[Path]:
        """Files that hold the session's start. They are read first, and their lines are all 0."""
        return []

    def subagents(self) -> Iterable[Subagent]:
        """Asked for once the records have run out."""
        return ()

    def finish(self, is_empty: bool) -> About:
        """Raises if the file was no session, or if a conversation gave nothing to keep."""
        return self.about

    # The shared steps

    @property
    def ts(self) -> str:
        return to_seconds(self.time)

    def note_time(self, value: object, may_be_the_start: bool = True) -> None:
        if time := timestamp(value):
            self.time, self.about.end = time, max(self.about.end, time)
            if may_be_the_start:
                self.about.start = self.about.start or time

    def note_window(self, *sizes: object) -> None:
        self.about.window = max(self.about.window, *map(whole, sizes))

    def note_loaded(self, text: str, by_hook: bool = False) -> None:
        for earlier in sessions_quoted_in(text):
            self.about.note_loaded(earlier, by_hook)

    def note_passages(self, passages: Iterable[Passage]) -> None:
        """Given a generator, it costs nothing unless they were asked for."""
        if self._with_passages:
            self.passages += passages

    def delegated(self, call_id: str, record: Record) -> list[Event]:
        """What a subagent's record did, where that stands among the session's own."""
        if self._inner is None:
            self._inner = type(self)(None, with_passages=False)
            self._inner.is_a_subagents = True
        self._inner.about.cwd = self.about.cwd
        return as_delegated(call_id, self._inner.read(record)) if call_id else []

    def typed(self, words: Words) -> Typed:
        secrets = exposed.given_in_answer(words.question or self.last_reply, words.text)
        words = words._replace(text=without_private(words.text))
        return Typed(self.place, self.line, self.ts, *words, secrets)

    def secrets_in_reply(self, text: str) -> Exposed:
        self.last_reply = text or self.last_reply
        return Exposed(exposed.in_reply(text))

    # The same, with their passages, for a client that records each text once

    def passage(self, role: Role, text: str) -> list[Event]:
        self.note_passages([Passage(_KINDS.get(role, Kind.MACHINE), role, text, text)])
        return []

    def prompt(self, text: str, via: str = "", question: str = "") -> list[Event]:
        self.note_loaded(text)
        text = without_our_output(text).strip()
        if not text:
            return []
        kind = Kind.HOUSEKEEPING if re.fullmatch(_LOAD, text) else Kind.PROMPT
        self.note_passages([Passage(kind, Role.PERSON, text, text)])
        return [self.typed(Words(text, via, question, kind))]

    def reply(self, text: str) -> list[Event]:
        return [*self.passage(Role.AGENT, text), self.secrets_in_reply(text)]

    def calls(self, call_id: str, made: Made) -> Made:
        """With their ids and times."""
        calls: Made = []
        for number, call in enumerate(made):
            call = call._replace(id=f"{call_id} {number}")
            if isinstance(call, Call):
                call = call._replace(ts=self.ts)
                intent = Passage(call.kind, Role.CALL, call.intent, call.intent, call.tool)
                content = Passage(Kind.CONTENT, Role.CONTENT, call.added, call.removed + call.added)
                self.note_passages([intent, content])
            calls.append(call)
        return calls

    def result(self, made: Made, text: str) -> None:
        if runs_load(made):
            self.note_loaded(text)
        self.passage(Role.RESULT, text)


def as_delegated(call_id: str, events: Iterable[Event], prefix: str = "") -> list[Event]:
    """`prefix` sets the subagent's ids apart, where they are only numbers."""
    kept: list[Event] = []
    for event in events:
        own = event.event if isinstance(event, Delegated) else event
        if isinstance(own, Outcome) and own.job:
            own = own._replace(job=prefix + own.job)
        if isinstance(own, Call | Outcome):
            kept.append(Delegated(call_id, own._replace(id=prefix + own.id)))
        elif isinstance(own, Exposed):
            kept.append(own)
    return kept


def attached(names: Iterable[str]) -> Words:
    """A request that has no words of its own."""
    return Words(f"[Attached: {', '.join(names)}]", "attachment")


def runs_load(made: Made) -> bool:
    """Any other command only shows a view, as `cat` may."""
    commands = [call for call in made if isinstance(call, Call) and call.kind is Kind.COMMAND]
    return any(runs_us(call.intent, {"load"}) for call in commands)


def status_of_exit(code: object) -> Status:
    if code is None:
        return Status.UNKNOWN
    return Status.OK if str(code) == "0" else Status.FAILED
