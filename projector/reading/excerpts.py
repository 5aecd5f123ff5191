"""The few pieces of payload that are looked up on demand, and never stored."""

from collections import deque
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from projector.reading import tools
from projector.reading.events import Call
from projector.reading.lines import lines_of
from projector.reading.parse import Record
from projector.reading.records import records_on
from projector.reading.shapes import blocks_of, flag, mapping, string, texts, timestamp, to_seconds
from projector.reading.typed import INTERRUPTION, words_in

_MOST_CANDIDATES = 200
_LONGEST_CANDIDATE = 400_000
_LINES_TO_SUMMARY = 20


class Reply(NamedTuple):
    line: int
    text: str


class Replies(NamedTuple):
    last: Reply | None
    before: dict[int, Reply]  # by the line of the prompt that followed
    interrupted: int = 0  # the line on which the person last stopped the agent


def read_replies(transcript: Path, prompts: dict[int, str]) -> Replies:
    """The agent's last message, and the one before each of `prompts`, which maps lines to times."""
    candidates: deque[tuple[int, bytes]] = deque(maxlen=_MOST_CANDIDATES)
    before, interrupted = {}, 0
    for number, line in lines_of(transcript):
        if number in prompts:
            if _is_at(records_on(line)[0], prompts[number]) and (reply := _latest(candidates)):
                before[number] = reply
        elif len(line) < _LONGEST_CANDIDATE and b'"assistant"' in line and _may_be_reply(line):
            candidates.append((number, line))
        elif INTERRUPTION.encode() in line and _interrupts(line):
            interrupted = number
    return Replies(_latest(candidates), before, interrupted)


def _interrupts(line: bytes) -> bool:
    own = (record for record in records_on(line)[0] if not flag(record.get("isSidechain")))
    return any(text.startswith(INTERRUPTION) for record in own for text in texts(blocks_of(record)))


def _may_be_reply(line: bytes) -> bool:
    if b'"isSidechain":true' in line[:200] or b'"type":"progress"' in line[:1000]:
        return False
    return b'"text"' in line or b'"tool_use"' not in line


def _latest(candidates: deque[tuple[int, bytes]]) -> Reply | None:
    for number, line in reversed(candidates):
        for record in reversed(records_on(line)[0]):
            own = record.get("type") == "assistant" and not flag(record.get("isSidechain"))
            real = mapping(record.get("message")).get("model") != "<synthetic>"
            if own and real and (text := "\n".join(texts(blocks_of(record))).strip()):
                return Reply(number, text)
    return None


def _is_at(records: list[Record], time: str) -> bool:
    """Whether a pointer still holds. A record without a time can't say otherwise."""
    return any(to_seconds(timestamp(record.get("timestamp"))) in (time, "") for record in records)


def read_detail(transcript: Path, wanted: int, time: str = "") -> list[tuple[str, str]] | None:
    """What a line holds, in labelled parts. None if there is no such line, or if it is no longer of that `time`."""
    lines = (each for each in lines_of(transcript) if each[0] >= wanted)
    if (first := next(lines, None)) is None:
        return None
    records = records_on(first[1])[0]
    if time and not _is_at(records, time):
        return None
    if any(record.get("subtype") == "compact_boundary" for record in records):
        for _, (_, line) in zip(range(_LINES_TO_SUMMARY), lines, strict=False):
            if summaries := [record for record in records_on(line)[0] if flag(record.get("isCompactSummary"))]:
                return [("compaction summary", "\n".join(texts(blocks_of(summaries[0]))))]
    return [(label, text) for record in records for label, text in _parts(record) if text.strip()]


def _parts(record: Record) -> Iterator[tuple[str, str]]:
    blocks = blocks_of(record) or []
    written = texts(blocks) or texts(mapping(record.get("attachment")).get("prompt")) or texts(record.get("content"))
    if record.get("type") == "assistant":
        yield "agent", "\n".join(written)
    elif not flag(record.get("isMeta")) and (words := words_in(written)):
        yield "person", words.text
    else:
        yield "machine text", "\n".join(written)
    for block in blocks:
        if block.get("type") == "tool_use" and isinstance(call := tools.read_call(block), Call):
            yield string(block.get("name")), call.intent
        elif block.get("type") == "tool_result":
            said = tools.rejection_words(block, record)
            yield ("person, rejecting a call", said) if said else ("tool result", tools.result_text(block))
