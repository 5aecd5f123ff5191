"""A record's texts, payload included, once the reader has said whose they are."""

import json
import re
from collections.abc import Iterator

from projector.agents.claude import results
from projector.agents.claude.messages import blocks_of, texts
from projector.agents.claude.prompts import INTERRUPTION
from projector.agents.events import Call, Passage, Role, TaskCall
from projector.agents.jsonl.fields import mapping, string
from projector.agents.jsonl.parse import Record
from projector.agents.reader import Words
from projector.model.tools import Kind

_AFTER_SUMMARY = r"\n(?:If you need specific details|(?:Please c|C)ontinue the conversation from)"


def written(words: Words | None, pieces: list[str]) -> Iterator[Passage]:
    """What stands in the person's name, of which they typed `words`."""
    if words is None:
        yield from map(_machine_text, pieces)
        return
    whole = "\n".join(pieces)
    before, typed, after = whole.partition(words.text)
    yield Passage(words.kind, Role.PERSON, words.text, typed or whole)
    if typed and (before or after):
        yield Passage(Kind.MACHINE, Role.MACHINE, "", before + after)


def _machine_text(text: str) -> Passage:
    if text.startswith(INTERRUPTION):
        return Passage(Kind.MACHINE, Role.INTERRUPTION, text, text)
    if report := results.report_in(text):
        return Passage(Kind.MACHINE, Role.REPORT, report, text)
    return Passage(Kind.MACHINE, Role.MACHINE, text, text)


def handed_back(record: Record) -> Iterator[Passage]:
    """In auto mode a subagent's report comes as a message, and its call's result is a stub."""
    if report := string(mapping(record.get("origin")).get("handbackReportText")):
        yield Passage(Kind.MACHINE, Role.REPORT, report, "")


def aside(words: Words | None, pieces: list[str]) -> Iterator[Passage]:
    """The same for what the client only notes, and the agent does not see."""
    for passage in written(words, pieces):
        if passage.role is not Role.REPORT:  # which arrives again
            yield passage._replace(in_window="")


def summary(pieces: list[str]) -> Iterator[Passage]:
    """Without the client's opening, the model's notes to itself, and the closing orders."""
    for text in pieces:
        _, marker, rest = text.partition("\nSummary:")
        gist = re.split(_AFTER_SUMMARY, rest if marker else text, maxsplit=1)[0]
        yield Passage(Kind.SUMMARY, Role.SUMMARY, gist, text)


def recap(record: Record) -> Iterator[Passage]:
    text = string(record.get("content")).removesuffix("(disable recaps in /config)")
    yield Passage(Kind.MACHINE, Role.RECAP, text, "")


def reply(blocks: list[Record], role: Role) -> Iterator[Passage]:
    if text := "\n".join(texts(blocks)):
        yield Passage(Kind.REPLY, role, text, text)
    for block in blocks:
        if thought := string(block.get("thinking")):
            yield Passage(Kind.REPLY, Role.REASONING, thought, thought)


def call(made: Call | TaskCall, block: Record) -> Iterator[Passage]:
    given = list(mapping(block.get("input")).values())
    if not isinstance(made, Call):
        yield Passage(Kind.TASKS, Role.CALL, "", _as_text(given))
    elif made.kind is Kind.CHANGE:
        yield Passage(made.kind, Role.CALL, made.intent, made.intent, made.tool)
        content = _as_text([value for value in given if value != made.intent])
        yield Passage(Kind.CONTENT, Role.CONTENT, content, content)
    else:
        yield Passage(made.kind, Role.CALL, made.intent, _as_text(given), made.tool)
        yield Passage(made.kind, Role.CALL, made.text, "", made.tool)


def result(output: str, block: Record, rejection: Words | None) -> Iterator[Passage]:
    text = results.result_text(block)
    if rejection:
        yield Passage(Kind.PROMPT, Role.REJECTION, rejection.text, rejection.text)
        output, text = "", text.replace(rejection.text, "", 1)
    yield Passage(Kind.RESULT, Role.RESULT, output, text)


def of_a_subagent(record: Record) -> Iterator[Passage]:
    for block in blocks_of(record) or []:
        pieces = [string(block.get("text")), *texts(block.get("content"))]
        hidden = [string(block.get("thinking")), *mapping(block.get("input")).values()]
        text = "".join(pieces)
        yield Passage(Kind.SUBAGENT, Role.SUBAGENT, text, text + _as_text(hidden).lstrip())


def _as_text(values: list[object]) -> str:
    return "\n".join(
        value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
        for value in values
    )
