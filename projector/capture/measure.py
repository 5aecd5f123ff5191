"""Where a transcript's tokens went, by row of the triage grid."""

from collections import Counter
from pathlib import Path
from typing import NamedTuple

from projector.agents import passages_in
from projector.bundle.codec import encode, to_json, to_records
from projector.bundle.model import Bundle
from projector.bundle.tools import Kind, kind_of
from projector.errors import naming
from projector.settings import Settings
from projector.tokens.count import TokenCounter
from projector.triage.projection import project_file


class Measure(NamedTuple):
    bundle: Bundle
    file_bytes: int
    bundle_bytes: int
    bundle_tokens: int
    found: Counter[Kind]  # tokens of the conversation's texts
    kept: Counter[Kind]  # tokens of the bundle's records, with their keys


def measure(transcript: Path, settings: Settings, counter: TokenCounter) -> Measure:
    """Streams the transcript twice: once as the hook does, and once to count what that drops."""
    projection = project_file(transcript, settings)
    found: Counter[Kind] = Counter()
    with naming(transcript):
        for _, passage in passages_in(transcript):
            if passage.in_window:
                found[passage.kind] += counter.text(passage.in_window)
    bundle = projection.bundle
    data = b"" if projection.is_empty else encode(bundle)
    size, kept = transcript.stat().st_size, _kept(bundle, counter)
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
