"""Tell what the person typed from the context that Codex puts around it."""

import re
from typing import NamedTuple

from projector.agents.events import SHELL_INPUT, Outcome
from projector.agents.injected import without_injected
from projector.agents.wrappers import without_wrappers
from projector.bundle.tools import Kind
from projector.jsonl.fields import mapping, mappings, string, unpacked
from projector.text import joined

# The client's own messages in the person's role, and those that /import brings from Claude Code.
CONTEXT = (
    "<environment_context>", "<user_instructions>", "# AGENTS.md instructions", "<turn_aborted>",
    "<recommended_plugins>", "<skill>", "<user_action>", "<hook_prompt", "<codex_internal_context",
    "<subagent_notification>", "<task-notification>", "<local-command-", "<system-reminder>",
    "<bash-std", "[Request interrupted by user", "This session is being continued from a previous",
)  # fmt: skip
_REQUEST = r"(?m)^## My request(?: for Codex)?:"
_REVIEW_NOTE = r"(?ms)^Comment:\s*(.+?)(?=^## |\Z)"
_PLAN = r"(?s)(?:PLEASE IMPLEMENT THIS PLAN:?|A previous agent produced the plan.*?\n\n)\s*(.+)"
_SHELL_INPUT = r"(?s)<user_shell_command>\s*<command>(.*?)</command>"
_REPLIES = "send_user_message_question_reply"
_LOAD = r"\[?\$loadbundle(?:\]\([^)]*\))?"  # an editor makes a link of it


class Words(NamedTuple):
    text: str
    via: str = ""
    question: str = ""
    kind: Kind = Kind.PROMPT  # or housekeeping


def words_in(message: str) -> list[Words]:
    """What the person typed in one message of theirs."""
    text = without_wrappers(message.strip())
    if text.startswith(CONTEXT):
        return []
    if text.startswith(f"<{_REPLIES}>"):
        replies = mappings(text.removeprefix(f"<{_REPLIES}>").removesuffix(f"</{_REPLIES}>"))
        return [
            Words(string(r.get("answer")), "answer", string(r.get("question"))) for r in replies
        ]
    if text.startswith(("#", "<")):
        text = _without_context(text)
    if plan := re.match(_PLAN, text):
        return [Words(plan[1], "plan")]
    if re.fullmatch(_LOAD, text):
        return [Words(text, "command", kind=Kind.HOUSEKEEPING)]
    text = without_injected(text).strip()
    return [Words(text)] if text else []


def _without_context(text: str) -> str:
    """An editor's files and tabs go. Notes on a diff stay only if they are all the request."""
    *context, request = re.split(_REQUEST, text, maxsplit=1)
    if request.strip() or not context:
        return request.strip()
    return joined("\n", *map(str.strip, re.findall(_REVIEW_NOTE, context[0])))


def shell_input(message: str) -> list[Words]:
    typed = re.match(_SHELL_INPUT, message)
    return [Words(f"!{typed[1].strip()}", "shell")] if typed else []


def shell_outcome(message: str) -> Outcome:
    head, _, output = message.partition("\nOutput:")
    exited = re.search(r"Exit code: (-?\d+)", head)
    status = "unknown"
    if exited:
        status = "" if exited[1] == "0" else "failed"
    return Outcome(SHELL_INPUT, status, output=output.partition("</result>")[0])


def answers_in(output: str, questions: dict[str, str]) -> list[Words]:
    """From the output of `request_user_input`, whose `questions` are given by their ids."""
    found = []
    for name, given in mapping(mapping(unpacked(output)).get("answers")).items():
        answers = mapping(given).get("answers")
        texts = map(string, answers) if isinstance(answers, list) else ()
        if answer := joined("; ", *(text.removeprefix("user_note: ") for text in texts)):
            found.append(Words(answer, "answer", questions.get(name, "")))
    return found
