"""Copilot CLI's tools: where each states its intent, and how it ended."""

import re
from typing import Any

from projector.agents.events import Call, TaskCall
from projector.agents.intents import intent_of
from projector.agents.jsonl.fields import first_string, flag, mapping, string, unpacked
from projector.agents.jsonl.parse import Record
from projector.agents.patches import located, patch_calls
from projector.agents.reader import status_of_exit
from projector.base.text import joined, title_of
from projector.shell.verdicts import Status

# Each tool's name in a bundle, and the fields that may state its intent.
_INTENTS = {
    "bash": ("Bash", "command"),
    "powershell": ("PowerShell", "command"),
    "grep": ("Grep", "pattern"),
    "rg": ("Grep", "pattern"),
    "glob": ("Glob", "pattern"),
    "web_fetch": ("WebFetch", "url"),
    "web_search": ("WebSearch", "query"),
    "skill": ("Skill", "skill"),
    "ask_user": ("AskUserQuestion", "message", "question"),
}
_FILES = {"view": "Read", "edit": "Edit", "create": "Write"}
_HOUSEKEEPING = r"(?:read|stop|list|write)_(?:bash|powershell|agents?)|report_intent|task_complete"
# As in "<shellId: 3 completed with exit code 1>" and "<exited with exit code 1>".
_EXIT = r"<[^<>\n]*exit code (-?\d+)>\s*\Z"
_RUNNING = r"<command [^<>\n]*?shellId: ([\w-]+)[^<>]*>\s*\Z"


def calls_of(name: str, arguments: Any, cwd: str) -> list[Call | TaskCall]:
    given = mapping(unpacked(arguments))
    if name == "apply_patch":
        return [*patch_calls(first_string(given, "input", "patch") or string(arguments), cwd)]
    if name in _FILES:
        removed, added = string(given.get("old_str")), first_string(given, "new_str", "file_text")
        path = located(string(given.get("path")), cwd)
        return [Call("", _FILES[name], path, removed=removed, added=added)]
    if name == "task":
        intent = joined(": ", string(given.get("agent_type")), string(given.get("description")))
        return [Call("", "Agent", intent, text=string(given.get("prompt")))]
    if name == "exit_plan_mode":
        plan = first_string(given, "plan", "summary")
        return [Call("", "ExitPlanMode", title_of(plan), text=plan)]
    if name in _INTENTS:
        tool, *fields = _INTENTS[name]
        place = cwd if fields == ["command"] else string(given.get("path"))
        return [
            Call(
                "",
                tool,
                first_string(given, *fields),
                place,
                in_background=given.get("mode") == "async",
            )
        ]
    is_housekeeping = re.fullmatch(_HOUSEKEEPING, name) is not None
    return [Call("", name, intent_of(name, given), is_housekeeping=is_housekeeping)]


def text_of(result: Record) -> str:
    said = mapping(result.get("result")).get("content") or mapping(result.get("error")).get(
        "message"
    )
    return string(said)


def printed_in(text: str) -> str:
    return re.sub(_EXIT, "", text)


def shell_that_runs_on(text: str) -> str:
    running = re.search(_RUNNING, text[-2000:])
    return running[1] if running else ""


def status_of(result: Record, is_a_command: bool) -> Status:
    """A command that failed is a success too."""
    if not flag(result.get("success")):
        return (
            Status.REJECTED
            if mapping(result.get("error")).get("code") == "denied"
            else Status.FAILED
        )
    if not is_a_command:
        return Status.OK
    exited = re.search(_EXIT, text_of(result)[-2000:])
    code = mapping(result.get("shellExecution")).get("exitCode")
    return status_of_exit(exited[1] if code is None and exited else code)
