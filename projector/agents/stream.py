"""One transcript as a stream of events, whichever agent wrote it."""

from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import BinaryIO, NamedTuple

from projector.agents import agent_for
from projector.agents.events import Call, Event, Exposed, TaskCall, Typed
from projector.agents.protocol import Agent, Reader
from projector.errors import ProjectorError
from projector.jsonl.lines import NO_DEADLINE, Line, Lines
from projector.jsonl.parse import Record
from projector.jsonl.records import Records, refuse_other_layouts
from projector.masking import exposed
from projector.masking.mask import secrets_in

MAX_ITEMS = 200_000  # prompts and calls


class Options(NamedTuple):
    deadline: float = NO_DEADLINE  # after which only the end of the file is read
    cwd: str = ""  # what paths are relative to, if not the first folder on record
    shortcut: bool = True
    on_record: Callable[[Agent, Record], None] | None = None


class Ending(NamedTuple):
    """What follows the last event."""

    agent: str
    reader: Reader
    records: int
    damaged: int
    stopped: str  # why reading ended before the transcript did
    is_hurried: bool  # the deadline passed, so the middle was passed over


class Sieve:
    """Gives the lines to parse, and keeps back the secrets in their variables."""

    def __init__(self, reader: Reader, slim: bool = True) -> None:
        self._reader = reader
        self._slim = slim
        self._secrets: list[str] = []

    def sifted(self, lines: Iterable[Line]) -> Iterator[Line]:
        """Those of the session's earlier files come first."""
        for number, line in chain(self._earlier_lines(), lines):
            if isinstance(line, bytes):
                slimmed = self._reader.slim(line)
                self._secrets += exposed.in_variables(slimmed)
                line = slimmed if self._slim else line
            yield number, line

    def taken(self) -> list[Event]:
        """The secrets found since the last call."""
        secrets, self._secrets = self._secrets, []
        return [Exposed(secrets)] if secrets else []

    def _earlier_lines(self) -> Iterator[Line]:
        for path in self._reader.earlier_files():
            with open(path, "rb", buffering=0) as source:
                yield from ((0, line) for _, line in Lines(source))


def events_in(
    source: BinaryIO, path: Path | None, options: Options
) -> Generator[Event | Ending, None, None]:
    lines = Lines(source)
    agent = agent_for(lines)
    refuse_other_layouts(lines.head)
    reader = agent.reader(path)
    sieve = Sieve(reader, options.shortcut)
    records = Records(sieve.sifted(lines.until(options.deadline)))
    items, stopped = 0, ""
    for line, record in records:
        yield from sieve.taken()
        if options.on_record:
            options.on_record(agent, record)
        for event in reader.read(line, record):
            items += isinstance(event, (Call, Typed, TaskCall))
            yield event
        if items > MAX_ITEMS:
            stopped = f"reading stopped at the limit of {MAX_ITEMS:,} prompts and calls"
            break
    yield from sieve.taken()  # from damaged lines at the end
    damaged = records.damaged or int(lines.broke_off)
    stopped = stopped or lines.stopped
    yield Ending(agent.name, reader, records.count, damaged, stopped, lines.has_skipped)


def secrets_of(transcript: Path) -> list[str]:
    """What another session gave away, for one that began with all of its context."""
    secrets: list[str] = []
    with suppress(OSError, ProjectorError), open(transcript, "rb", buffering=0) as source:
        for event in events_in(source, transcript, Options()):
            if isinstance(event, Typed):
                secrets += [*event.secrets, *secrets_in(event.text)]
            elif isinstance(event, Call):
                secrets += secrets_in(event.intent)
            elif isinstance(event, Exposed):
                secrets += event.secrets
    return secrets
