"""Where a transcript's tokens went, by row of the triage grid."""

from collections import Counter
from collections.abc import Generator
from typing import BinaryIO, NamedTuple

from projector.agents.events import Event, Passage
from projector.agents.jsonl.lines import stream_of
from projector.agents.places import Transcript
from projector.base.errors import naming
from projector.base.settings import Settings
from projector.base.tokens import TokenCounter
from projector.extract.projection import Options, project_stream
from projector.model.bundle import Bundle
from projector.model.bundle_codec import encode, to_json, to_records
from projector.model.tools import Kind, kind_of

_CHUNK_BYTES = 1 << 20


class Measure(NamedTuple):
    bundle: Bundle
    file_bytes: int
    bundle_bytes: int
    bundle_tokens: int
    found: Counter[Kind]  # tokens of the conversation's texts
    kept: Counter[Kind]  # tokens of the bundle's records, with their keys


def measure(transcript: Transcript, settings: Settings, counter: TokenCounter) -> Measure:
    """Read the transcript once, as the hook does, and count on the way what that drops."""
    found: Counter[Kind] = Counter()
    sizes: list[int] = []  # a pipe has no size of its own

    def count(line: int, event: Event) -> None:
        if isinstance(event, Passage) and event.in_window:
            found[event.kind] += counter.text(event.in_window)

    def metered(opened: BinaryIO) -> Generator[bytes, None, None]:
        while chunk := opened.read(_CHUNK_BYTES):
            sizes.append(len(chunk))
            yield chunk

    with naming(transcript.place), transcript.open() as opened:
        source = stream_of(metered(opened))
        projection = project_stream(source, settings, transcript, Options(on_event=count))
    bundle = projection.bundle
    data = b"" if projection.is_empty else encode(bundle)
    kept = _kept(bundle, counter)
    return Measure(bundle, sum(sizes), len(data), counter.bundle(data), found, kept)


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
