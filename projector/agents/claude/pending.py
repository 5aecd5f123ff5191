"""The few calls whose result says more than how they ended."""

import re

from projector.agents.claude.calls import questions_in
from projector.agents.events import Call, TaskCall, TaskChange
from projector.agents.jsonl.fields import mapping, mappings, string, unpacked
from projector.agents.jsonl.parse import Record
from projector.model.tools import Kind

# The client's own, or a host's such as mcp__conductor__AskUserQuestion.
_QUESTION_TOOL = r"(?i)(?:^|__)ask_?(?:user|human|followup)(?:_?questions?)?$"
_NUMBERED = r"(?m)^(\d+)\. "
_QUOTED_PAIR = r'(?s)"(.*?)"="(.*?)"(?=, "|\. You can now|\.?\Z)'
_NO_ANSWER = (
    r"(?i)(?:the )?user (?:cancel|declin|dismiss|skipp|did not)|no (?:answer|response)|timed"
)
_LISTED_TASK = r"(?m)^#(\w+)\.? \[(\w+)\] (.+)$"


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
