"""What a summary still says of a session.

The facts come from a plain reading of their own, so that the projector doesn't mark its own work.
Only the framing of lines is shared.
"""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from projector.agents.jsonl.lines import Lines

_PIECE = 40  # characters of a text that must be found
_NOT_TYPED = (
    "<",
    "/",
    "[Request interrupted",
    "[Image",
    "Caveat:",
    "Tool loaded",
    "The user wants to clarify",
)
_AFTER_A_PLAN = "If you need specific details"

Facts = dict[str, set[tuple[str, ...]]]  # a fact survives if each of its pieces is found


def facts_of(transcript: Path) -> Facts:
    typed: set[str] = set()
    calls: dict[str, dict[str, Any]] = {}
    done: list[tuple[dict[str, Any], str]] = []
    for record, block in _blocks(transcript):
        if block["type"] == "tool_use":
            calls[block["id"]] = block
        elif block["type"] == "tool_result" and block.get("is_error"):
            said = re.match(
                r"(?s)The user doesn't want.*?the user said:(.*?)(?:\nNote: |$)",
                str(block.get("content")),
            )
            typed.add(said[1] if said else "")
        elif block["type"] == "tool_result" and block["tool_use_id"] in calls:
            done.append((calls[block["tool_use_id"]], str(block.get("content"))))
            answers = (
                record["toolUseResult"].get("answers")
                if isinstance(record.get("toolUseResult"), dict)
                else None
            )
            typed.update(map(str, (answers or {}).values()))
        # Taken back before it was sent.
        elif block["type"] == "text" and record.get("operation") == "popAll":
            typed.discard(block["text"])
        elif block["type"] == "text" and record["type"] != "assistant":
            typed.add(
                block["text"]
                .removeprefix("Implement the following plan:")
                .partition(_AFTER_A_PLAN)[0]
            )
    changes = (call for call, _ in done if call["name"] in ("Edit", "MultiEdit", "Write"))
    texts = {_plain(text) for text in typed if not text.strip().startswith(_NOT_TYPED)} - {""}
    return {
        "prompts' starts": {(text[:_PIECE],) for text in texts},
        "both ends": {(text[:_PIECE], text[-_PIECE:]) for text in texts},
        "edited files": {
            (_plain(re.split(r"[/\\]", call["input"]["file_path"])[-1]),) for call in changes
        },
        "open tasks": {(_plain(task)[:_PIECE],) for task in _open_tasks(done)},
    }


def _records(transcript: Path) -> Iterator[dict[str, Any]]:
    with open(transcript, "rb", buffering=0) as source:
        for _, line in Lines(source):
            if isinstance(line, bytes):
                with suppress(ValueError):
                    yield json.loads(line)


def _blocks(transcript: Path) -> Iterator[tuple[dict[str, Any], dict[str, Any]]]:
    for record in _records(transcript):
        if any(map(record.get, ("isSidechain", "isMeta", "isCompactSummary"))):
            continue
        if record.get("type") in ("user", "assistant"):
            content = record["message"]["content"]
        else:
            content = (
                record.get("content") if record.get("operation") in ("enqueue", "popAll") else None
            )
        blocks = [{"type": "text", "text": content}] if isinstance(content, str) else content or []
        yield from ((record, block) for block in blocks)


def _open_tasks(done: list[tuple[dict[str, Any], str]]) -> list[str]:
    tasks: dict[object, dict[str, Any]] = {}
    for call, result in done:
        if call["name"] == "TodoWrite" and isinstance(todos := call["input"]["todos"], list):
            tasks = {
                n: {"subject": todo["content"], "status": todo["status"]}
                for n, todo in enumerate(todos)
            }
        elif call["name"] == "TaskCreate" and (number := re.search(r"#(\d+)", result)):
            tasks[number[1]] = dict(call["input"])
        elif call["name"] == "TaskUpdate":
            tasks.get(str(call["input"].get("taskId")), {}).update(call["input"])
    return [
        task["subject"]
        for task in tasks.values()
        if task.get("status") not in ("completed", "deleted")
    ]


def surviving(facts: Facts, summary: str) -> dict[str, int]:
    text = _plain(summary)
    return {
        kind: sum(all(piece in text for piece in fact) for fact in found)
        for kind, found in facts.items()
    }


def _plain(text: str) -> str:
    """Layout and Markdown make no difference."""
    return " ".join(re.findall(r"\w+", text.lower()))
