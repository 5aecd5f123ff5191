"""Every text of one of Codex's records, payload included.

Most texts stand twice, as an item of the window and as an event. Only the item is counted.
"""

import json
import re
from collections.abc import Iterator

from projector.agents.codex import calls, prompts
from projector.agents.codex.items import output_of, payload_of, text_of
from projector.agents.codex.scripts import script_calls
from projector.agents.events import Call
from projector.agents.protocol import Passage, Role
from projector.bundle.tools import Kind
from projector.jsonl.fields import first_string, mapping, string, unpacked
from projector.jsonl.parse import Record

_IMPORTED = ("<EXTERNAL SESSION IMPORTED>", "[external_agent_tool")  # notes and calls, as prose
_DIRECTIVE = r"(?m)^::[\w-]+\{.*\}$"  # for the desktop app, as in ::git-push{branch="fix"}
_REPORT = "<subagent_notification>"


def passages(record: Record) -> Iterator[Passage]:
    payload = payload_of(record)
    payload_type = string(payload.get("type"))
    if record.get("type") == "event_msg":
        yield from _event(payload, payload_type)
    elif record.get("type") == "compacted":
        summary = string(payload.get("message"))
        yield Passage(Kind.SUMMARY, Role.SUMMARY, summary.partition("\n")[2] or summary, summary)
    elif payload_type == "message":
        yield _message(payload)
    elif payload_type == "reasoning":
        thought = text_of(payload.get("summary"))
        yield Passage(Kind.REPLY, Role.REASONING, thought, thought)
    elif payload_type == "agent_message":  # from a subagent
        text = text_of(payload.get("content"))
        yield Passage(Kind.MACHINE, Role.REPORT, text.partition("Payload:")[2], text)
    elif payload_type in calls.CALLS:
        yield from _call(payload)
    elif payload_type.endswith("_call_output"):
        text = text_of(payload.get("output"))
        printed = string(mapping(unpacked(text)).get("output")) or text.split("\nOutput:", 1)[-1]
        yield Passage(Kind.RESULT, Role.RESULT, _unwrapped(printed), text)


def _unwrapped(printed: str) -> str:
    """A script may print a command's whole result, as JSON."""
    return string(mapping(unpacked(printed)).get("output")) or printed


def _message(item: Record) -> Passage:
    text = text_of(item.get("content"))
    if item.get("role") == "assistant":
        role = Role.MACHINE if text.startswith(_IMPORTED) else Role.AGENT
        return Passage(Kind.REPLY, role, re.sub(_DIRECTIVE, "", text), text)
    if text.startswith(_REPORT):
        note = mapping(unpacked(text.removeprefix(_REPORT).partition("</subagent_")[0]))
        report = string(mapping(note.get("status")).get("completed"))
        return Passage(Kind.MACHINE, Role.REPORT, report, text)
    found = prompts.shell_input(text) or prompts.words_in(text)
    if item.get("role") != "user" or not found:
        return Passage(Kind.MACHINE, Role.MACHINE, text, text)
    return Passage(found[0].kind, Role.PERSON, "\n".join(each.text for each in found), text)


def _call(item: Record) -> Iterator[Passage]:
    given = item.get("input") or item.get("arguments") or item.get("action") or ""
    in_window = given if isinstance(given, str) else json.dumps(given, ensure_ascii=False)
    if item.get("name") == "exec":
        made = script_calls(in_window, "", has_events=False)
    else:
        made = calls.direct_calls(item, "")
    kinds = [call.kind if isinstance(call, Call) else Kind.TASKS for call in made] or [Kind.TOOL]
    if Kind.CHANGE in kinds:
        yield Passage(Kind.CONTENT, Role.CONTENT, in_window, in_window)
    else:
        yield Passage(kinds[0], Role.CALL, "", in_window)
    for call in made:
        if isinstance(call, Call):
            yield Passage(call.kind, Role.CALL, call.intent, "", call.tool)


def _event(event: Record, event_type: str) -> Iterator[Passage]:
    if event_type in ("user_message", "UserMessage"):
        for words in prompts.words_in(text_of(event.get("message") or event.get("content"))):
            yield Passage(words.kind, Role.PERSON, words.text, "")
    elif event_type in ("exec_command_end", "CommandExecution"):
        for call in calls.shell_calls(event.get("command"), "", ""):
            yield Passage(call.kind, Role.CALL, call.intent, "", call.tool)
        yield Passage(Kind.RESULT, Role.RESULT, output_of(event), "")
    elif event_type == "Plan":
        yield Passage(Kind.PLAN, Role.PLAN, string(event.get("text")), "")
    elif event_type == "turn_aborted" and event.get("reason", "interrupted") == "interrupted":
        yield Passage(Kind.MACHINE, Role.INTERRUPTION, "The turn was interrupted.", "")
    elif event_type in ("task_complete", "error"):
        error = mapping(event.get("error")) or event
        message = first_string(error, "message")
        if error.get("codex_error_info") == "usage_limit_exceeded":
            message = f"It stopped at a usage limit. {message}"
        yield Passage(Kind.MACHINE, Role.NOTICE, message, "")
