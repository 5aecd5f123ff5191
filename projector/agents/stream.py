"""The one loop that reads a transcript, whichever agent wrote it."""

import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import BinaryIO

from projector import agents
from projector.agents.events import Call, Event, Exposed, Inherited, TaskCall, Typed
from projector.agents.jsonl.lines import NO_DEADLINE, Line, Lines
from projector.agents.jsonl.records import Records, refuse_other_layouts
from projector.agents.lookup import author_of
from projector.agents.places import Transcript
from projector.agents.reader import Subagent, as_delegated
from projector.base.errors import ProjectorError
from projector.masking import exposed
from projector.masking.mask import secrets_in

MAX_ITEMS = 200_000  # prompts and calls
# The records of a session's earlier files count up from here: in order, and with no pointer.
_EARLIEST_LINE = -(10**9)


class Stream:
    """Each event with its line. The attributes are complete once the events have run out."""

    def __init__(
        self,
        source: BinaryIO,
        transcript: Transcript | None,
        with_passages: bool = False,
        deadline: float = NO_DEADLINE,  # after which only the end of the file is read
    ) -> None:
        self._lines = Lines(source)
        self._secrets: list[str] = []
        self._deadline = deadline
        self._above: tuple[Path, ...] = ()  # of a subagent, its own place and those that led to it
        self.agent = author_of(self._lines)
        refuse_other_layouts(self._lines.head, (each.reader.ENVELOPE for each in agents.AGENTS))
        self.reader = self.agent.reader(transcript, with_passages)
        lines = chain(self._earlier_lines(), self._lines.until(deadline))
        self.records = Records(self._sifted(lines), self.agent.reader.ENVELOPE)
        self.stopped = ""  # why reading ended before the transcript did
        self.last_line = 0

    @property
    def damaged(self) -> int:
        return self.records.damaged or int(self._lines.broke_off)

    @property
    def is_hurried(self) -> bool:
        """The deadline passed, so the middle was passed over."""
        return self._lines.has_skipped

    def __iter__(self) -> Iterator[tuple[int, Event]]:
        items = 0
        for number, (line, record) in enumerate(self.records):
            self.last_line = line
            position = line or _EARLIEST_LINE + number
            if self._secrets:
                yield position, Exposed(self._secrets)
                self._secrets = []
            self.reader.line, self.reader.place = line, number + 1
            for event in chain(self.reader.read(record), self.reader.passages):
                if isinstance(event, Inherited) and not self._above:
                    event = Exposed(_secrets_of(event.transcript))
                items += isinstance(event, (Call, Typed, TaskCall))
                yield position, event
            self.reader.passages.clear()
            if items > MAX_ITEMS:
                self.stopped = f"reading stopped at the limit of {MAX_ITEMS:,} prompts and calls"
                break
        yield 0, Exposed(self._secrets)  # from damaged lines at the end
        self.stopped = self.stopped or self._lines.stopped
        for subagent in () if self.stopped else self.reader.subagents():
            yield from ((0, event) for event in self._read_subagent(subagent))

    def _read_subagent(self, subagent: Subagent) -> Iterator[Event]:
        """A file that is missing or damaged costs only itself."""
        child, calls = subagent.transcript, sorted(subagent.calls)
        if time.monotonic() > self._deadline:
            self._lines.has_skipped = True
        if self.is_hurried or child.place in self._above:
            return
        call_id = calls[0][1]
        with suppress(OSError, ProjectorError), child.open() as source:
            stream = Stream(source, child, deadline=self._deadline)
            stream.reader.is_a_subagents, stream._above = True, (*self._above, child.place)
            for _, event in stream:
                if isinstance(event, Call):  # one subagent may serve several calls, in turn
                    call_id = next((id for ts, id in reversed(calls) if ts <= event.ts), call_id)
                yield from as_delegated(call_id, [event], prefix=child.session)

    def _earlier_lines(self) -> Iterator[Line]:
        for path in self.reader.earlier_files():
            with suppress(OSError), open(path, "rb", buffering=0) as source:
                yield from ((0, line) for _, line in Lines(source))

    def _sifted(self, lines: Iterable[Line]) -> Iterator[Line]:
        """The same lines. The secrets in their variables are kept back."""
        for number, line in lines:
            if isinstance(line, bytes):
                self._secrets += exposed.in_variables(line)
            yield number, line


def _secrets_of(transcript: Transcript) -> list[str]:
    """What another session gave away, for one that began with all of its context."""
    secrets: list[str] = []
    with suppress(OSError, ProjectorError), transcript.open() as source:
        for _, event in Stream(source, transcript):
            if isinstance(event, Typed):
                secrets += [*event.secrets, *secrets_in(event.text)]
            elif isinstance(event, Call):
                secrets += secrets_in(event.intent)
            elif isinstance(event, Exposed):
                secrets += event.secrets
    return secrets
