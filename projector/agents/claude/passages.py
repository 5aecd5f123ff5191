"""Every text of a record, payload included. Prompts and calls are told as the reader tells them."""

import json
import re
from collections.abc import Iterator

from projector.agents.claude import results
from projector.agents.claude.calls import read_call
from projector.agents.claude.messages import blocks_of, is_notice, texts
from projector.agents.claude.prompts import INTERRUPTION, typed_in
from projector.agents.events import Call
from projector.agents.protocol import Passage, Role
from projector.bundle.tools import Kind
from projector.jsonl.fields import flag, mapping, string
from projector.jsonl.parse import Record

_TRAILER = r"(?s)\nagentId: \w+ \(.*"  # after a subagent's report
_AFTER_SUMMARY = r"\n(?:If you need specific details|(?:Please c|C)ontinue the conversation from)"


def passages(record: Record) -> Iterator[Passage]:
    inside_subagent = flag(record.get("isSidechain"))
    for passage in _passages(record):
        yield passage._replace(kind=Kind.SUBAGENT) if inside_subagent else passage


def _passages(record: Record) -> Iterator[Passage]:
    attachment = mapping(record.get("attachment"))
    if attachment.get("type") == "queued_command":
        yield from _written(attachment, texts(attachment.get("prompt")))
    elif record.get("type") in ("user", "assistant"):
        yield from _message(record)
    elif record.get("subtype") == "away_summary":
        recap = string(record.get("content")).removesuffix("(disable recaps in /config)")
        yield Passage(Kind.MACHINE, Role.RECAP, recap, "")
    # The client's own notes, such as the queue's.
    elif record.get("operation") in (None, "enqueue"):
        for passage in _written(record, texts(record.get("content"))):
            if passage.role is not Role.REPORT:  # which arrives again
                yield passage._replace(in_window="")


def _message(record: Record) -> Iterator[Passage]:
    blocks = blocks_of(record) or []
    if record["type"] == "user":
        yield from _written(record, texts(blocks))
    elif reply := "\n".join(texts(blocks)):
        role = Role.NOTICE if is_notice(record) else Role.AGENT
        yield Passage(Kind.REPLY, role, reply, reply)
    for block in blocks:
        if block.get("type") == "tool_use":
            yield from _call(block)
        elif block.get("type") == "tool_result":
            yield from _result(block, record)
        elif block.get("type") == "thinking":
            thought = string(block.get("thinking"))
            yield Passage(Kind.REPLY, Role.REASONING, thought, thought)


def _written(record: Record, written: list[str]) -> Iterator[Passage]:
    for text in written:
        if flag(record.get("isCompactSummary")):
            yield Passage(Kind.SUMMARY, Role.SUMMARY, _gist(text), text)
        elif words := typed_in(record, [text]):
            yield Passage(words.kind, Role.PERSON, words.text, text)
        elif text.startswith(INTERRUPTION):
            yield Passage(Kind.MACHINE, Role.INTERRUPTION, text, text)
        elif report := results.report_in(text):
            yield Passage(Kind.MACHINE, Role.REPORT, report, text)
        else:
            yield Passage(Kind.MACHINE, Role.MACHINE, text, text)


def _gist(summary: str) -> str:
    """Without the client's opening, the model's notes to itself, and the closing orders."""
    _, marker, rest = summary.partition("\nSummary:")
    return re.split(_AFTER_SUMMARY, rest if marker else summary, maxsplit=1)[0]


def _call(block: Record) -> Iterator[Passage]:
    call, given = read_call(block), list(mapping(block.get("input")).values())
    if not isinstance(call, Call):
        yield Passage(Kind.TASKS, Role.CALL, "", _as_text(given))
    elif call.kind is Kind.CHANGE:
        yield Passage(call.kind, Role.CALL, call.intent, call.intent, call.tool)
        content = _as_text([value for value in given if value != call.intent])
        yield Passage(Kind.CONTENT, Role.CONTENT, content, content)
    else:
        yield Passage(call.kind, Role.CALL, call.intent, _as_text(given), call.tool)
        if call.kind is Kind.PLAN:
            plan = string(mapping(block.get("input")).get("plan"))
            yield Passage(Kind.PLAN, Role.PLAN, plan, "", call=call.id)


def _as_text(values: list[object]) -> str:
    return "\n".join(
        value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
        for value in values
    )


def _result(block: Record, record: Record) -> Iterator[Passage]:
    text, words = results.result_text(block), results.rejection_words(block, record)
    if words:
        yield Passage(Kind.PROMPT, Role.REJECTION, words, words)
        yield Passage(Kind.RESULT, Role.RESULT, "", text.replace(words, "", 1))
    else:
        call_id = string(block.get("tool_use_id"))
        yield Passage(Kind.RESULT, Role.RESULT, re.sub(_TRAILER, "", text), text, call=call_id)
        if plan := string(mapping(record.get("toolUseResult")).get("plan")):  # as approved
            yield Passage(Kind.PLAN, Role.PLAN, plan, "", call=call_id)
