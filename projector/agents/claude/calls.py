"""Claude Code's tools: where each states its intent, and the few whose result says more."""

import re

from projector.agents.events import Call, TaskCall, TaskChange
from projector.agents.intents import intent_of
from projector.agents.jsonl.fields import first_string, flag, mapping, mappings, string, unpacked
from projector.agents.jsonl.parse import Record
from projector.base.text import joined, title_of
from projector.model.tools import Kind, kind_of

# The fields that may state a tool's intent. The first one present is used.
_INTENTS = {
    "Read": ("file_path", "path"),
    "NotebookRead": ("notebook_path",),
    "Edit": ("file_path", "path"),
    "MultiEdit": ("file_path", "path"),
    "Write": ("file_path", "path"),
    "NotebookEdit": ("notebook_path", "file_path"),
    "Bash": ("command",),
    "PowerShell": ("command",),
    "Monitor": ("command", "description"),
    "Agent": ("description",),
    "Task": ("description",),
    "ExitPlanMode": ("plan",),
    "exit_plan_mode": ("plan",),
    "Grep": ("pattern",),
    "Glob": ("pattern",),
    "LS": ("path",),
    "WebFetch": ("url",),
    "WebSearch": ("query",),
    "Skill": ("skill", "command"),
    "SlashCommand": ("command",),
    "Workflow": ("name", "scriptPath"),
    "AskUserQuestion": ("question",),
}
_TASK_TOOLS = ("TodoWrite", "TaskCreate", "TaskUpdate")
_HOUSEKEEPING = (
    "ToolSearch", "TaskOutput", "AgentOutputTool", "BashOutput", "TaskList", "TaskGet", "TodoRead",
)  # fmt: skip
# The client's own, or a host's such as mcp__conductor__AskUserQuestion.
_QUESTION_TOOL = r"(?i)(?:^|__)ask_?(?:user|human|followup)(?:_?questions?)?$"
_NUMBERED = r"(?m)^(\d+)\. "
_QUOTED_PAIR = r'(?s)"(.*?)"="(.*?)"(?=, "|\. You can now|\.?\Z)'
_NO_ANSWER = (
    r"(?i)(?:the )?user (?:cancel|declin|dismiss|skipp|did not)|no (?:answer|response)|timed"
)
_LISTED_TASK = r"(?m)^#(\w+)\.? \[(\w+)\] (.+)$"


def read_call(block: Record, cwd: str, ts: str) -> Call | TaskCall:
    call_id, tool = string(block.get("id")), string(block.get("name"))
    given = mapping(unpacked(block.get("input")))
    if tool in _TASK_TOOLS:
        return _task_call(call_id, tool, given)
    if tool in _HOUSEKEEPING:
        return Call(call_id, tool, "", is_housekeeping=True, ts=ts)
    if tool not in _INTENTS:
        return Call(call_id, tool, intent_of(tool, given), ts=ts)
    kind, intent, path = kind_of(tool), first_string(given, *_INTENTS[tool]), ""
    if kind is Kind.COMMAND:
        in_background = flag(given.get("run_in_background"))
        return Call(call_id, tool, intent, cwd, ts=ts, in_background=in_background)
    if kind is Kind.CHANGE:
        edits = mappings(given.get("edits")) or [given]
        removed = "\n".join(string(edit.get("old_string")) for edit in edits)
        added = "\n".join(first_string(edit, "new_string", "content") for edit in edits)
        return Call(call_id, tool, intent, ts=ts, removed=removed, added=added)
    if kind is Kind.AGENT:
        intent = joined(": ", string(given.get("subagent_type")), intent)
        return Call(call_id, tool, intent, ts=ts, text=string(given.get("prompt")))
    if kind is Kind.PLAN:
        path = string(given.get("planFilePath"))
        return Call(call_id, tool, title_of(intent), path, ts=ts, text=intent)
    if tool in ("Grep", "Glob"):
        path = string(given.get("path"))
    elif tool == "Skill":
        intent = f"{intent} {string(given.get('args'))}"
    elif tool == "AskUserQuestion":
        intent = " ".join(questions_in(given)) or intent
    elif tool == "Workflow":
        intent = intent or _workflow_name(string(given.get("script")))
    return Call(call_id, tool, intent, path, ts=ts)


def _workflow_name(script: str) -> str:
    named = re.search(r"""\bname: ?['"]([\w -]{1,80})['"]""", script[:500])
    return named[1] if named else ""


def questions_in(fields: Record) -> list[str]:
    return [string(each.get("question")) for each in mappings(fields.get("questions"))]


def _task_call(call_id: str, tool: str, given: Record) -> TaskCall:
    if tool == "TodoWrite":
        todos = unpacked(given.get("todos"))
        changes = tuple(
            TaskChange(f"todo {number}", string(todo.get("content")), string(todo.get("status")))
            for number, todo in enumerate(mappings(todos))
        )
        return TaskCall(call_id, changes, replaces=bool(changes) or todos == [])
    key = string(given.get("taskId")) if tool == "TaskUpdate" else ""
    change = TaskChange(key, string(given.get("subject")), string(given.get("status")))
    return TaskCall(call_id, (change,))


def questions_of(call: Call, block: Record) -> list[str]:
    if call.kind is not Kind.TOOL or not re.search(_QUESTION_TOOL, call.tool):
        return []
    given = mapping(unpacked(block.get("input")))
    return questions_in(given) or [string(given.get("question"))]


def answers_in(text: str, questions: list[str]) -> list[tuple[str, str]]:
    """Each question with its answer, from a result that has only text."""
    if text.startswith("User has answered"):
        return re.findall(_QUOTED_PAIR, text)
    if text.startswith("User responses:"):
        _, *pieces = re.split(_NUMBERED, text)
        answers: list[str] = []
        for number, piece in zip(pieces[::2], pieces[1::2], strict=True):
            if not answers or (int(number) == len(answers) + 1 <= len(questions)):
                answers.append(piece)
            else:  # the person's own list
                answers[-1] += f"{number}. {piece}"
        return [(asked, answer.strip()) for asked, answer in zip(questions, answers, strict=False)]
    if not text.strip() or re.match(_NO_ANSWER, text):
        return []
    return [(" ".join(questions), text.strip())]


def tasks_listed(call_id: str, text: str, record: Record) -> TaskCall:
    """A list that outlives sessions shows tasks that this one never made."""
    detail = mapping(record.get("toolUseResult"))
    changes = [
        TaskChange(string(task.get("id")), string(task.get("subject")), string(task.get("status")))
        for task in mappings(detail.get("tasks") or detail.get("task"))
    ]
    if not changes:
        rows = re.findall(_LISTED_TASK, text)
        changes = [TaskChange(key, subject, status) for key, status, subject in rows]
    return TaskCall(f"{call_id} listed", tuple(changes), only_shows=True)
