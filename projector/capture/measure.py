"""Where a transcript's tokens went, by row of the triage grid."""

from collections import Counter as Tally
from pathlib import Path
from typing import NamedTuple

from projector.bundle.codec import encode, to_json, to_records
from projector.bundle.model import Bundle
from projector.errors import naming
from projector.masking.gate import Gate
from projector.reading.census import pieces
from projector.reading.events import Kind
from projector.reading.lines import lines_of
from projector.reading.records import records_on
from projector.reading.tools import kind_of
from projector.tokens.count import Counter
from projector.triage.projection import project_file


class Measure(NamedTuple):
    bundle: Bundle
    file_bytes: int
    bundle_bytes: int
    bundle_tokens: int
    found: Tally[Kind]  # tokens of the conversation's texts
    kept: Tally[Kind]  # tokens of the bundle's records, with their keys


def measure(transcript: Path, gate: Gate, counter: Counter) -> Measure:
    """Streams the transcript twice: once as the hook does, and once to count what that drops."""
    projection = project_file(transcript, gate)
    found: Tally[Kind] = Tally()
    with naming(transcript):
        for _, line in lines_of(transcript):
            for record in records_on(line)[0]:
                for kind, text in pieces(record):
                    found[kind] += counter.text(text) if text else 0
    kept: Tally[Kind] = Tally()
    for record in () if projection.is_empty else to_records(projection.bundle):
        row = {"prompt": Kind.PROMPT, "tasks": Kind.TASKS}.get(record["type"])
        if row := kind_of(record["tool"]) if "tool" in record else row:
            kept[row] += counter.text(f"{to_json(record)}\n")
    data = b"" if projection.is_empty else encode(projection.bundle)
    return Measure(projection.bundle, transcript.stat().st_size, len(data), counter.bundle(data), found, kept)
