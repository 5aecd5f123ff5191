"""Tell what the person typed from the context that Codex puts around it."""

import html
import re

from projector.agents.events import SHELL_INPUT, Outcome
from projector.agents.jsonl.fields import first_string, mapping, mappings, string, unpacked
from projector.agents.jsonl.parse import Record
from projector.agents.own_output import without_our_output
from projector.agents.reader import Words, attached
from projector.agents.wrappers import without_wrappers
from projector.base.text import joined
from projector.model.tools import Kind
from projector.shell.verdicts import Status

# The client's own messages in the person's role, and those that /import brings from Claude Code.
CONTEXT = (
    "<environment_context>", "<user_instructions>", "# AGENTS.md instructions", "<turn_aborted>",
    "<recommended_plugins>", "<skill>", "<user_action>", "<hook_prompt", "<codex_internal_context",
    "<subagent_notification>", "<task-notification>", "<local-command-", "<system-reminder>",
    "<bash-std", "[Request interrupted by user", "This session is being continued from a previous",
    "<heartbeat", "<codex_delegation", "<realtime_conversation",  # a timer, another thread, a call
)  # fmt: skip
_BROWSER = r"(?s)<in-app-browser-context\b[^<>]*>.*?(?:</in-app-browser-context>|\Z)"
_MENTIONED = r"(?m)^## [^:\n]+: *(\S.*)"
_REQUEST = r"(?m)^## My request(?: for Codex)?:"
_REVIEW_NOTE = r"(?ms)^Comment:\s*(.+?)(?=^#+ |^<[\w-]+>|\Z)"
_PASTED = r"(?im)^## \W?pasted[ _-]text[^:\n]*: *(\S.*)"
_PLAN = r"(?s)(?:PLEASE IMPLEMENT THIS PLAN:?|A previous agent produced the plan.*?\n\n)\s*(.+)"
_SHELL_INPUT = r"(?s)<user_shell_command>\s*<command>(.*?)</command>"
_REPLIES = "send_user_message_question_reply"
_LOAD = r"\[?\$loadbundle(?:\]\([^)]*\))?"  # an editor makes a link of it


def words_in(message: str) -> list[Words]:
    """What the person typed in one message of theirs."""
    text = without_wrappers(re.sub(_BROWSER, "", message).strip())
    if text.startswith(CONTEXT):
        return []
    if text.startswith(f"<{_REPLIES}>"):
        replies = mappings(text.removeprefix(f"<{_REPLIES}>").removesuffix(f"</{_REPLIES}>"))
        return [
            Words(string(r.get("answer")), "answer", string(r.get("question"))) for r in replies
        ]
    if text.startswith("<realtime_delegation"):
        return _spoken(text)
    *context, request = re.split(_REQUEST, text, maxsplit=1)
    if context and text.startswith(("#", "<")):
        return _in_context(context[0], request.strip())
    return _annotations(text) if text.startswith("# Response annotations") else _request(text)


def _request(text: str) -> list[Words]:
    if plan := re.match(_PLAN, text):
        return [Words(plan[1], "plan")]
    if re.fullmatch(_LOAD, text):
        return [Words(text, "command", kind=Kind.HOUSEKEEPING)]
    text = without_our_output(text).strip()
    return [Words(text)] if text else []


def _in_context(context: str, request: str) -> list[Words]:
    """An editor's files and tabs go. The desktop app makes a file of a long paste."""
    notes = [note.strip() for note in re.findall(_REVIEW_NOTE, context)]
    if request:  # a review's findings come as comments too, each with its priority
        notes = [note for note in notes if not re.match(r"\[P\d\]", note)]
    pastes = [f"[Pasted text, in {path.strip()}]" for path in re.findall(_PASTED, context)]
    found = _annotations(context) + _request(joined("\n", request, *notes, *pastes))
    files = re.findall(_MENTIONED, context.partition("# Files mentioned by the user")[2])
    return [attached(files)] if files and not found else found


def images_in(event: Record) -> list[str]:
    parts = [part for part in mappings(event.get("content")) if "image" in string(part.get("type"))]
    return ["image"] if parts or event.get("images") or event.get("local_images") else []


def handed_over(message: str) -> str:
    """The task that another thread gave this one. It is an agent's text, and no prompt."""
    if not message.lstrip().startswith("<codex_delegation"):
        return ""
    return html.unescape(
        _inside("input", message) or re.sub(r"</?codex_delegation[^<>]*>", "", message)
    )


def _annotations(context: str) -> list[Words]:
    """Comments on words of a reply, which the person selected."""
    notes = mappings(_inside("response-annotations", context))
    said = [
        (first_string(note, "annotation", "comment"), string(note.get("text"))) for note in notes
    ]
    return [Words(comment, "comment", selected) for comment, selected in said if comment.strip()]


def _spoken(envelope: str) -> list[Words]:
    """The input is what the person asked for, unless the client names another source."""
    talk = _inside("transcript_delta", envelope)
    own = re.findall(r"(?im)^\s*user: *(.+)", talk)
    asked = "" if _inside("source", envelope) else _inside("input", envelope)
    return _request(html.unescape(asked or "\n".join(own)))


def _inside(tag: str, text: str) -> str:
    return text.partition(f"<{tag}>")[2].partition(f"</{tag}>")[0].strip()


def shell_input(message: str) -> list[Words]:
    typed = re.match(_SHELL_INPUT, message)
    return [Words(f"!{typed[1].strip()}", "shell")] if typed else []


def shell_outcome(message: str) -> Outcome:
    head, _, output = message.partition("\nOutput:")
    exited = re.search(r"Exit code: (-?\d+)", head)
    status = Status.UNKNOWN
    if exited:
        status = Status.OK if exited[1] == "0" else Status.FAILED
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
