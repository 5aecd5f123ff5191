"""OpenCode's tools in both versions: where each states its intent, and how it ended."""

import shlex

from projector.agents.events import Call, TaskCall, TaskChange
from projector.agents.intents import intent_of
from projector.agents.jsonl.fields import first_string, flag, mapping, mappings, string
from projector.agents.jsonl.parse import Record
from projector.agents.patches import located, patch_calls
from projector.agents.reader import status_of_exit
from projector.base.paths import relative
from projector.base.text import joined
from projector.shell.verdicts import Status

SHELLS = ("bash", "shell")
_FILES = {"read": "Read", "edit": "Edit", "multiedit": "Edit", "write": "Write"}
# Each tool's name in a bundle, and the fields that may state its intent.
_INTENTS = {
    "grep": ("Grep", "pattern"),
    "glob": ("Glob", "pattern"),
    "list": ("LS", "path"),
    "webfetch": ("WebFetch", "url"),
    "websearch": ("WebSearch", "query"),
    "skill": ("Skill", "name", "id"),
}
_REFUSED = (
    "The user rejected permission",
    "The user declined",
    "The user dismissed",
    "The user has specified a rule",
    "Permission denied: ",
)
_INTERRUPTED = ("Tool execution aborted", "Tool execution interrupted")


def calls_of(name: str, given: Record, cwd: str) -> list[Call | TaskCall]:
    if name in SHELLS:
        command, folder = string(given.get("command")), located(string(given.get("workdir")), cwd)
        elsewhere = relative(folder, cwd) if folder else ""
        if elsewhere not in ("", "."):
            command = f"cd {shlex.quote(elsewhere)} && {command}"
        return [Call("", "Bash", command, cwd, in_background=flag(given.get("background")))]
    if name in ("apply_patch", "patch"):
        return [*patch_calls(string(given.get("patchText")), cwd)]
    if name in _FILES:
        path = located(first_string(given, "filePath", "path"), cwd)
        removed, added = string(given.get("oldString")), first_string(given, "newString", "content")
        return [Call("", _FILES[name], path, removed=removed, added=added)]
    if name in ("task", "subagent"):
        intent = joined(
            ": ", first_string(given, "subagent_type", "agent"), string(given.get("description"))
        )
        return [Call("", "Agent", intent, text=string(given.get("prompt")))]
    if name == "todowrite":
        changes = tuple(
            TaskChange(f"todo {number}", string(todo.get("content")), string(todo.get("status")))
            for number, todo in enumerate(mappings(given.get("todos")))
            if todo.get("status") != "cancelled"
        )
        return [TaskCall("", changes, replaces=True)]
    if name == "question":
        return [Call("", "AskUserQuestion", " ".join(questions_in(given)))]
    if name in _INTENTS:
        tool, *fields = _INTENTS[name]
        place = string(given.get("path")) if fields == ["pattern"] else ""
        return [Call("", tool, first_string(given, *fields), place)]
    return [Call("", name, intent_of(name, given), is_housekeeping=name == "todoread")]


def questions_in(given: Record) -> list[str]:
    return [string(each.get("question")) for each in mappings(given.get("questions"))]


def status_of(call: Record) -> Status:
    """A command that failed or was interrupted has completed too."""
    error, about = string(call.get("error")), mapping(call.get("about"))
    if call.get("status") == "error":
        if error.startswith(_REFUSED):
            return Status.REJECTED
        return Status.INTERRUPTED if error.startswith(_INTERRUPTED) else Status.FAILED
    if call.get("status") != "completed":
        return Status.UNFINISHED
    if call.get("name") not in SHELLS:
        return Status.FAILED if call.get("name") == "invalid" else Status.OK
    ending = string(call.get("output"))[-500:]
    if about.get("exit") is not None:
        return status_of_exit(about["exit"])
    if "User aborted the command" in ending:
        return Status.INTERRUPTED
    if about.get("timeout") or "after exceeding timeout" in ending:
        return Status.FAILED
    return Status.UNFINISHED if about.get("shellID") else Status.UNKNOWN
