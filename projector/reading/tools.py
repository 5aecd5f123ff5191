"""Claude Code's tools: the kind of each, where its intent is, and how a call of it ended."""

import re

from projector.reading.background import job_started
from projector.reading.events import Call, Kind, Outcome, TaskCall, TaskChange
from projector.reading.parse import Record
from projector.reading.shapes import flag, mapping, mappings, string, texts, unpacked
from projector.reading.typed import INTERRUPTION

# A tool's kind, and the fields that may state its intent. The first one present is used.
TOOLS: dict[str, tuple[Kind, tuple[str, ...]]] = {
    "Read": (Kind.READ, ("file_path", "path")),
    "NotebookRead": (Kind.READ, ("notebook_path",)),
    "Edit": (Kind.CHANGE, ("file_path", "path")),
    "MultiEdit": (Kind.CHANGE, ("file_path", "path")),
    "Write": (Kind.CHANGE, ("file_path", "path")),
    "NotebookEdit": (Kind.CHANGE, ("notebook_path", "file_path")),
    "Bash": (Kind.COMMAND, ("command",)),
    "PowerShell": (Kind.COMMAND, ("command",)),
    "Monitor": (Kind.COMMAND, ("command", "description")),
    "Agent": (Kind.AGENT, ("description",)),
    "Task": (Kind.AGENT, ("description",)),
    "ExitPlanMode": (Kind.PLAN, ("plan",)),
    "exit_plan_mode": (Kind.PLAN, ("plan",)),
    "Grep": (Kind.TOOL, ("pattern",)),
    "Glob": (Kind.TOOL, ("pattern",)),
    "LS": (Kind.TOOL, ("path",)),
    "WebFetch": (Kind.TOOL, ("url",)),
    "WebSearch": (Kind.TOOL, ("query",)),
    "Skill": (Kind.TOOL, ("skill", "command")),
    "SlashCommand": (Kind.TOOL, ("command",)),
    "Workflow": (Kind.TOOL, ("name", "scriptPath")),
    "AskUserQuestion": (Kind.TOOL, ("question",)),
    "TodoWrite": (Kind.TASKS, ()),
    "TaskCreate": (Kind.TASKS, ()),
    "TaskUpdate": (Kind.TASKS, ()),
    **dict.fromkeys(
        ("ToolSearch", "TaskOutput", "AgentOutputTool", "BashOutput", "TaskList", "TaskGet", "TodoRead"),
        (Kind.HOUSEKEEPING, ()),
    ),
}

# For MCP and unknown tools. Fields such as "content", "text" and "body" are payload, and so is a long value.
_LIKELY_INTENTS = (
    *("title", "summary", "subject", "query", "url", "uri", "file_path", "path", "pattern", "name"),
    *("command", "id", "task_id", "shell_id", "description", "action"),
)
_LONGEST_LIKELY_INTENT = 300

_REJECTED = ("The user doesn't want to", "User rejected")
_FEEDBACK = r"(?s)(?:the user said:|reason for the rejection:)(.*?)(?:\nNote: The user's next message|\Z)"


def kind_of(tool: str) -> Kind:
    return TOOLS[tool][0] if tool in TOOLS else Kind.TOOL


def read_call(block: Record, cwd: str = "") -> Call | TaskCall:
    call_id, tool = string(block.get("id")), string(block.get("name"))
    given = mapping(unpacked(block.get("input")))
    if tool not in TOOLS:
        return Call(call_id, Kind.TOOL, tool, _likely_intent(given))
    kind, fields = TOOLS[tool]
    if kind is Kind.TASKS:
        return _task_call(call_id, tool, given)
    intent, path = "", ""
    for name in fields:
        intent = intent or string(given.get(name))
    if kind is Kind.COMMAND:
        path = cwd
    elif kind is Kind.AGENT:
        intent = ": ".join(filter(None, (string(given.get("subagent_type")), intent)))
    elif kind is Kind.PLAN:
        intent, path = title_of(intent), string(given.get("planFilePath"))
    elif tool in ("Grep", "Glob"):
        path = string(given.get("path"))
    elif tool == "Skill":
        intent = f"{intent} {string(given.get('args'))}"
    elif tool == "AskUserQuestion":
        intent = " ".join(string(each.get("question")) for each in mappings(given.get("questions"))) or intent
    return Call(call_id, kind, tool, intent, path)


def title_of(plan: str) -> str:
    return plan.strip().partition("\n")[0].lstrip("# ")


def _likely_intent(given: Record) -> str:
    values = (string(given.get(name)).strip() for name in _LIKELY_INTENTS)
    return next((v for v in values if 0 < len(v) <= _LONGEST_LIKELY_INTENT and "\n" not in v), "")


def _task_call(call_id: str, tool: str, given: Record) -> TaskCall:
    if tool == "TodoWrite":
        todos = unpacked(given.get("todos"))
        changes = tuple(
            TaskChange(f"todo {n}", string(todo.get("content")), string(todo.get("status")))
            for n, todo in enumerate(mappings(todos))
        )
        return TaskCall(call_id, changes, replaces=bool(changes) or todos == [])
    key = string(given.get("taskId")) if tool == "TaskUpdate" else ""
    return TaskCall(call_id, (TaskChange(key, string(given.get("subject")), string(given.get("status"))),))


def read_outcome(block: Record, record: Record) -> Outcome:
    call_id, detail = string(block.get("tool_use_id")), mapping(record.get("toolUseResult"))
    if record.get("toolCallEnded") == "stopped_during_run" or flag(detail.get("interrupted")):
        return Outcome(call_id, "interrupted")
    text = result_text(block)
    if flag(block.get("is_error")):
        if text.startswith(INTERRUPTION):
            return Outcome(call_id, "interrupted")
        rejected = text.startswith(_REJECTED) or record.get("toolDenialKind") == "user-rejected"
        return Outcome(call_id, "rejected" if rejected else "failed")
    if job := job_started(detail):
        return Outcome(call_id, "unfinished", job=job)
    created = re.match(r"Task #(\w+) created", text) if text.startswith("Task #") else None
    return Outcome(call_id, "", created[1] if created else string(mapping(detail.get("task")).get("id")))


def result_text(block: Record) -> str:
    return "\n".join(texts(block.get("content")))


def rejection_words(block: Record, record: Record) -> str:
    """What the person said when they rejected the call. Empty for any other result."""
    if read_outcome(block, record).status != "rejected":
        return ""
    if typed := string(record.get("userFeedback")):
        return typed
    said = re.search(_FEEDBACK, result_text(block))
    return said[1] if said else ""


def answers(record: Record) -> list[tuple[str, str]]:
    """Each question with what the person chose or wrote, notes included."""
    detail = mapping(record.get("toolUseResult"))
    chosen, notes = mapping(detail.get("answers")), mapping(detail.get("annotations"))
    found = []
    for question in chosen or notes:
        answer = chosen.get(question)
        choice = ", ".join(map(string, answer)) if isinstance(answer, list) else string(answer)
        note = string(mapping(notes.get(question)).get("notes"))
        if words := "; ".join(dict.fromkeys(filter(None, (choice, note)))):
            found.append((question, words))
    # In the order asked, which survives a tool that sorts keys.
    asked = {string(each.get("question")): n for n, each in enumerate(mappings(detail.get("questions")))}
    return sorted(found, key=lambda pair: (asked.get(pair[0], len(asked)), pair[0]))
