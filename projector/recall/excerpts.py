"""The few pieces of payload that are looked up on demand, and never stored."""

from collections.abc import Iterable
from itertools import dropwhile, islice
from pathlib import Path

from projector import agents
from projector.agents.protocol import Passage, Role
from projector.bundle.tools import Kind
from projector.gate import Gate
from projector.jsonl.fields import timestamp, to_seconds
from projector.jsonl.parse import Record
from projector.jsonl.records import Records, records_on
from projector.text import keep_end
from projector.triage.projection import sifted
from projector.view.facts import Replies, Reply

_LONGEST_REPLY = 2500
_LINES_TO_SUMMARY = 20


def read_replies(transcript: Path, prompts: dict[int, str], gate: Gate) -> Replies:
    """The agent's last message, and the one before each of `prompts`, given as line and time."""
    last, before, interrupted = None, {}, 0
    with agents.opened(transcript) as (agent, lines):
        for line, record in Records(sifted(lines, agent.reader(transcript), gate)):
            if last and line in prompts and _is_at([record], prompts[line]):
                before[line] = _masked(last, gate)
            for passage in agent.passages(record):
                if passage.kind is Kind.SUBAGENT:
                    continue
                if passage.role is Role.AGENT and passage.text.strip():
                    last = Reply(line, passage.text.strip())
                elif passage.role is Role.INTERRUPTION:
                    interrupted = line
    return Replies(_masked(last, gate) if last else None, before, interrupted)


def _masked(reply: Reply, gate: Gate) -> Reply:
    return Reply(reply.line, gate.line(reply.text, _LONGEST_REPLY, keep_end))


def _is_at(records: list[Record], time: str) -> bool:
    """Whether a pointer still holds. A record without a time can't say otherwise."""
    return any(to_seconds(timestamp(record.get("timestamp"))) in (time, "") for record in records)


def read_detail(
    transcript: Path, wanted: int, time: str = "", is_compaction: bool = False
) -> list[tuple[str, str]] | None:
    """What a line holds, in labelled parts. None if there is no such line of that `time`."""
    with agents.opened(transcript) as (agent, lines):
        onward = dropwhile(lambda line: line[0] < wanted, lines)
        first = next(onward, None)
        if first is None:
            return None
        records, _ = records_on(first[1])
        if time and not _is_at(records, time):
            return None
        if is_compaction:
            for _, record in Records(islice(onward, _LINES_TO_SUMMARY)):
                summary = [each for each in agent.passages(record) if each.role is Role.SUMMARY]
                if summary:
                    return _labelled(summary)
        return [part for record in records for part in _labelled(agent.passages(record))]


def _labelled(passages: Iterable[Passage]) -> list[tuple[str, str]]:
    shown = [each for each in passages if each.text.strip()]
    hidden = {Role.REASONING, Role.CONTENT}
    if any(each.role is Role.PERSON for each in shown):
        hidden.add(Role.MACHINE)  # an editor's context, beside the typed words
    return [(each.tool or each.role.value, each.text) for each in shown if each.role not in hidden]
