"""Read a stored session's transcript again, payload included, and learn its secrets on the way."""

import os
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing, suppress
from itertools import count
from pathlib import Path
from typing import NamedTuple

from projector import agents
from projector.agents.events import Call, Event, Exposed, Typed
from projector.agents.protocol import Passage
from projector.agents.stream import Sieve
from projector.bundle.model import Bundle, Header
from projector.bundle.tools import Kind
from projector.errors import ProjectorError
from projector.gate import Gate
from projector.jsonl.fields import timestamp, to_seconds
from projector.jsonl.lines import Line, Lines
from projector.jsonl.records import Records
from projector.masking import exposed
from projector.masking.values import MASK
from projector.system.ahead import ahead
from projector.text import ELLIPSIS, one_line

# The records of a session's earlier files count up from here: in order, and with no pointer.
_EARLIEST_LINE = -(10**9)
_MOST_MASKED = 50
_SKIMMED_LINE_BYTES = 16 << 10  # a call's record is smaller, and most results' are larger


def transcript_of(header: Header) -> Path | None:
    found = agents.find_transcript(header.session, header.transcript)
    return found if found and found.is_file() else None


def _masked_without_a_label(bundle: Bundle) -> list[str]:
    """A trimmed transcript may have lost what told its secrets, but the bundle has their masks."""
    if all(prompt.line for prompt in bundle.prompts):
        return []
    texts = [each.prompt for each in bundle.prompts] + [each.target for each in bundle.actions]
    pieces = [one_line(piece) for text in texts if MASK in text for piece in text.split(ELLIPSIS)]
    telling = [piece for piece in pieces if MASK in piece and piece.strip(f"{MASK} ")]
    return list(dict.fromkeys(telling))[-_MOST_MASKED:]


class Reread(NamedTuple):
    """One record."""

    line: int
    time: str
    events: list[Event]
    passages: list[Passage]


class _Skimmed(NamedTuple):
    """Events that are read only for the secrets in them."""

    events: list[Event]


class _Ending(NamedTuple):
    session: str
    cwd: str
    first_line: int


class Rereading:
    """A transcript's records, in order.

    The events' texts are masked by what `gate` knows so far, and the passages are raw. Nothing may
    be shown before the last record is read, nor unless `is_same_session`.
    """

    def __init__(self, transcript: Path, bundle: Bundle, gate: Gate, only_the_end: bool) -> None:
        self.is_same_session = False
        self.first_line = 1
        self.cwd = ""
        self._transcript = transcript
        self._bundle = bundle
        self._gate = gate
        self._only_the_end = only_the_end
        self._unlabelled = _masked_without_a_label(bundle)

    def __iter__(self) -> Iterator[Reread]:
        times = {prompt.ts for prompt in self._bundle.prompts if prompt.line}
        shares_a_prompt = not times
        with closing(ahead(self._unmasked(), os.path.getsize(self._transcript))) as items:
            for item in items:
                if isinstance(item, _Ending):
                    is_same = item.session == self._bundle.header.session
                    self.is_same_session = is_same and shares_a_prompt
                    self.first_line, self.cwd = item.first_line, item.cwd
                    continue
                item.events[:] = map(self._masked, item.events)
                if any(isinstance(event, Typed) and event.ts in times for event in item.events):
                    shares_a_prompt = True
                if isinstance(item, Reread):
                    yield item

    def _unmasked(self) -> Generator[Reread | _Skimmed | _Ending, None, None]:
        """This may run in another process, so it tells all that it learns by what it yields."""
        with agents.opened(self._transcript) as (agent, lines):
            reader = agent.reader(self._transcript)
            sieve = Sieve(reader)
            earlier = count(_EARLIEST_LINE)
            for line, record in Records(self._skimmed(lines, sieve.sifted(lines))):
                events = [*sieve.taken(), *reader.read(line, record)]
                if 0 < line < self.first_line:
                    yield _Skimmed(events)
                    continue
                own = [each for each in agent.passages(record) if each.kind is not Kind.SUBAGENT]
                time = to_seconds(timestamp(record.get("timestamp")))
                yield Reread(line or next(earlier), time, events, own)
        yield _Skimmed(sieve.taken())
        with suppress(ProjectorError):
            session = reader.finish(is_empty=False)
            yield _Ending(session.id, session.cwd, self.first_line)

    def _skimmed(self, source: Lines, lines: Iterable[Line]) -> Iterator[Line]:
        """Before the end of a huge file, only the lines that may give a secret away are read."""
        prompts = {prompt.line for prompt in self._bundle.prompts}
        has_secrets = any(MASK in action.target for action in self._bundle.actions)
        is_skimming = self._only_the_end
        for number, line in lines:
            is_skimming = is_skimming and not source.is_near_the_end
            if is_skimming and number:
                self.first_line = number + 1
                is_small = isinstance(line, bytes) and len(line) < _SKIMMED_LINE_BYTES
                if number > 1 and number not in prompts and not (has_secrets and is_small):
                    continue
            yield number, line

    def _masked(self, event: Event) -> Event:
        if isinstance(event, Typed | Exposed):
            self._gate.learn(event.secrets)
        if self._unlabelled and isinstance(event, Typed | Call):
            text = one_line(event.text if isinstance(event, Typed) else event.intent)
            for masked in self._unlabelled:
                self._gate.learn(exposed.behind_masks(masked, text))
        if isinstance(event, Typed):
            return event._replace(text=self._gate.mask(event.without_secrets()))
        if isinstance(event, Call):
            return event._replace(intent=self._gate.mask(event.intent))
        return event
