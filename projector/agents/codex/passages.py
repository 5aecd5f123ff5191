"""The texts of Codex's records, payload included, once the reader has said whose they are.

Most texts stand twice, as an item of the window and as an event. Only the item is counted.
"""

import json
import re
from collections.abc import Iterator

from projector.agents.codex.items import output_of, printed_in, text_of
from projector.agents.codex.prompts import handed_over
from projector.agents.events import Call, Event, Passage, Role, TaskCall
from projector.agents.jsonl.fields import mapping, string, unpacked
from projector.agents.jsonl.parse import Record
from projector.agents.reader import Words
from projector.model.tools import Kind

_IMPORTED = ("<EXTERNAL SESSION IMPORTED>", "[external_agent_tool")  # notes and calls, as prose
_DIRECTIVE = r"(?m)^::[\w-]+\{.*\}$"  # for the desktop app, as in ::git-push{branch="fix"}
_TO_A_TIMER = r"(?s)<heartbeat\b.*</heartbeat>"
_REPORT = "<subagent_notification>"


def reply(text: str) -> Iterator[Passage]:
    role = Role.MACHINE if text.startswith(_IMPORTED) else Role.AGENT
    said = re.sub(_TO_A_TIMER, "", text) if "</heartbeat>" in text else text
    yield Passage(Kind.REPLY, role, re.sub(_DIRECTIVE, "", said), text)


def written(found: list[Words], text: str) -> Iterator[Passage]:
    """A message to the agent, of which the person typed what was `found`."""
    if found:
        yield Passage(found[0].kind, Role.PERSON, "\n".join(each.text for each in found), text)
    elif task := handed_over(text):
        yield Passage(Kind.MACHINE, Role.TASK, task, text)
    elif text.startswith(_REPORT):
        note = mapping(unpacked(text.removeprefix(_REPORT).partition("</subagent_")[0]))
        report = string(mapping(note.get("status")).get("completed"))
        yield Passage(Kind.MACHINE, Role.REPORT, report, text)
    else:
        yield Passage(Kind.MACHINE, Role.MACHINE, text, text)


def echo(found: list[Words], text: str) -> Iterator[Passage]:
    """The same message, as an event."""
    for passage in written(found, text):
        yield passage._replace(in_window="")


def call(item: Record, made: list[Call | TaskCall]) -> Iterator[Passage]:
    given = item.get("input") or item.get("arguments") or item.get("action") or ""
    in_window = given if isinstance(given, str) else json.dumps(given, ensure_ascii=False)
    kinds = [each.kind if isinstance(each, Call) else Kind.TASKS for each in made]
    if Kind.CHANGE in kinds:
        yield Passage(Kind.CONTENT, Role.CONTENT, in_window, in_window)
    else:
        yield Passage(kinds[0] if kinds else Kind.HOUSEKEEPING, Role.CALL, "", in_window)
    yield from intents([*made])


def intents(made: list[Event]) -> Iterator[Passage]:
    for each in made:
        if isinstance(each, Call):
            yield Passage(each.kind, Role.CALL, each.intent, "", each.tool)
            yield Passage(each.kind, Role.CALL, each.text, "", each.tool)


def result(text: str) -> Iterator[Passage]:
    yield Passage(Kind.RESULT, Role.RESULT, printed_in(text), text)


def ended(event: Record) -> Iterator[Passage]:
    yield Passage(Kind.RESULT, Role.RESULT, output_of(event), "")


def summary(payload: Record) -> Iterator[Passage]:
    text = string(payload.get("message"))
    yield Passage(Kind.SUMMARY, Role.SUMMARY, text.partition("\n")[2] or text, text)


def of_no_event(payload: Record, is_an_item: bool) -> Iterator[Passage]:
    """Of a record that gives the bundle nothing."""
    kind = payload.get("type")
    if kind == "reasoning":
        thought = text_of(payload.get("summary"))
        yield Passage(Kind.REPLY, Role.REASONING, thought, thought)
    elif kind == "agent_message" and is_an_item:  # from a subagent
        text = text_of(payload.get("content"))
        yield Passage(Kind.MACHINE, Role.REPORT, text.partition("Payload:")[2], text)
    elif kind == "turn_aborted" and payload.get("reason", "interrupted") == "interrupted":
        yield Passage(Kind.MACHINE, Role.INTERRUPTION, "The turn was interrupted.", "")
    elif kind in ("task_complete", "error"):
        error = mapping(payload.get("error")) or payload
        message = string(error.get("message"))
        if error.get("codex_error_info") == "usage_limit_exceeded":
            message = f"It stopped at a usage limit. {message}"
        yield Passage(Kind.MACHINE, Role.NOTICE, message, "")
