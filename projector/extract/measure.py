"""Where a transcript's tokens went, by row of the triage grid."""

import io
from collections import Counter
from typing import Any, BinaryIO, NamedTuple, cast

from projector.agents.events import Event, Passage
from projector.agents.places import Transcript
from projector.base.errors import naming
from projector.base.settings import Settings
from projector.base.tokens import TokenCounter
from projector.extract.projection import Options, project_stream
from projector.model.bundle import Bundle
from projector.model.bundle_codec import encode, to_json, to_records
from projector.model.tools import Kind, kind_of


class Measure(NamedTuple):
    bundle: Bundle
    file_bytes: int
    bundle_bytes: int
    bundle_tokens: int
    found: Counter[Kind]  # tokens of the conversation's texts
    kept: Counter[Kind]  # tokens of the bundle's records, with their keys


class _Metered(io.RawIOBase):
    """A stream that knows how much was read from it, since a pipe has no size."""

    def __init__(self, source: BinaryIO) -> None:
        self.size = 0
        self._source = source

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._source.read(len(buffer))
        buffer[: len(data)] = data
        self.size += len(data)
        return len(data)


def measure(transcript: Transcript, settings: Settings, counter: TokenCounter) -> Measure:
    """Read the transcript once, as the hook does, and count on the way what that drops."""
    found: Counter[Kind] = Counter()

    def count(line: int, event: Event) -> None:
        if isinstance(event, Passage) and event.in_window:
            found[event.kind] += counter.text(event.in_window)

    with naming(transcript.place), transcript.open() as opened:
        source, options = _Metered(opened), Options(on_event=count)
        projection = project_stream(cast(BinaryIO, source), settings, transcript, options)
    bundle = projection.bundle
    data = b"" if projection.is_empty else encode(bundle)
    size, kept = source.size, _kept(bundle, counter)
    return Measure(bundle, size, len(data), counter.bundle(data), found, kept)


def _kept(bundle: Bundle, counter: TokenCounter) -> Counter[Kind]:
    kept: Counter[Kind] = Counter()
    for record in to_records(bundle):
        if record["type"] == "action":
            kind = kind_of(record.get("tool", ""))
        elif record["type"] == "prompt":
            kind = Kind.PROMPT
        elif record["type"] == "tasks":
            kind = Kind.TASKS
        else:
            continue
        kept[kind] += counter.text(f"{to_json(record)}\n")
    return kept
