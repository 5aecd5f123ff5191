"""The parts that Codex's records have in every generation."""

import re
from typing import Any

from projector.agents.jsonl.fields import first_string, mapping, mappings, string, unpacked
from projector.agents.jsonl.parse import Envelope, Record

_ANOTHER_AGENT = r"(?i)(?<![a-z])(?:claude|copilot|opencode)(?![a-z])"
_CWD = r"(?:<cwd>|Current working directory: )([^<\n]+)"
ENVELOPE = Envelope(keys=("type", "timestamp", "payload"), embedding=("input",))


def payload_of(record: Record) -> Record:
    """The first generation has no envelope, and the last wraps its events once more."""
    payload = mapping(record.get("payload")) if "payload" in record else record
    return mapping(payload.get("item")) if payload.get("type") == "item_completed" else payload


def text_of(content: Any) -> str:
    if isinstance(content, str):
        return content
    if isinstance(content, dict) and "content" in content:
        return text_of(content["content"])
    return "\n".join(filter(None, (string(part.get("text")) for part in mappings(content))))


def output_of(event: Record) -> str:
    """What a command printed, as its event has it."""
    return first_string(event, "aggregated_output", "formatted_output", "stdout", "stderr")


def printed_in(output: str) -> str:
    """The same, from a call's output. A script may print a command's whole result, as JSON."""
    printed = string(mapping(unpacked(output)).get("output")) or output.split("\nOutput:", 1)[-1]
    return string(mapping(unpacked(printed)).get("output", printed))


def is_subagents(meta: Record) -> bool:
    return "subagent" in mapping(meta.get("source"))


def parent_of(meta: Record) -> str:
    """The session that a subagent works for."""
    spawn = mapping(mapping(mapping(meta.get("source")).get("subagent")).get("thread_spawn"))
    return first_string(meta, "session_id", "parent_thread_id") or string(
        spawn.get("parent_thread_id")
    )


def is_started_by_a_program(meta: Record) -> bool:
    """A script, an automation, or another agent, which gives its own name as the originator."""
    if meta.get("source") in ("exec", "mcp") or meta.get("thread_source") == "automation":
        return True
    return re.search(_ANOTHER_AGENT, string(meta.get("originator"))) is not None


def cwd_in(payload: Record) -> str:
    if payload.get("role") != "user":
        return string(payload.get("cwd"))
    text = text_of(payload.get("content"))
    named = re.search(_CWD, text) if text.startswith("<environment_context>") else None
    return named[1] if named else ""


def findings_in(event: Record) -> str:
    """Of a review that has ended."""
    review = mapping(event.get("review_output"))
    findings = mappings(review.get("findings"))
    lines = [f"- {string(each.get('title'))}: {string(each.get('body'))}" for each in findings]
    return "\n".join([string(review.get("overall_explanation")), *lines]).strip()
