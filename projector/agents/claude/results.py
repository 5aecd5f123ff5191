"""How a call ended, and what the person said with its result.

A call that goes on in the background only names a job. Its outcome comes later, under that name.
"""

import re

from projector.agents.claude.calls import questions_in
from projector.agents.claude.messages import texts
from projector.agents.claude.prompts import INTERRUPTION
from projector.agents.events import SHELL_INPUT, Outcome
from projector.agents.jsonl.fields import first_string, flag, mapping, string, whole
from projector.agents.jsonl.parse import Record
from projector.shell.verdicts import Status

_REJECTED = ("The user doesn't want to", "User rejected", "User denied")
_FEEDBACK = r"""(?sx)
    (?: the\ user\ said: | reason\ for\ the\ rejection: )
    (.*?)
    (?: \nNote:\ The\ user's\ next\ message | \Z )
"""
_NOTICES = ("<task-notification>", "<agent-notification>", "<bash-notification>")
# As in: <task-notification> <task-id>b12</task-id> … <status>failed</status>
_NOTICE = r"(?s)-notification>\s*<\w+-id>([\w-]+)<.{0,1000}?<status>(\w+)<"
_NOT_RUN = r"<tool_use_error>|Permission (?:to|for) |PreToolUse:|Hook PreToolUse"
_TRAILER = r"(?s)\nagentId: \w+ \(.*"  # after a subagent's report
_FRAME = r"(?s)\A.{0,2000}?\[Subagent hand-back\][^\n]*"  # before it
_STUB = "(its SubagentHandback call)"
_JOB_TAGS = r"<(\w+)>[\w-]*</\1>|</?output>"  # as in: <status>completed</status>
_JOB_STATUSES = {
    "completed": Status.OK,
    "failed": Status.FAILED,
    "killed": Status.INTERRUPTED,
    "stopped": Status.INTERRUPTED,
}


def result_text(block: Record) -> str:
    return "\n".join(texts(block.get("content")))


def read_outcome(block: Record, record: Record) -> Outcome:
    call_id, detail = string(block.get("tool_use_id")), mapping(record.get("toolUseResult"))
    text = result_text(block)
    if record.get("toolCallEnded") == "stopped_during_run" or flag(detail.get("interrupted")):
        return Outcome(call_id, Status.INTERRUPTED, output=text)
    if flag(block.get("is_error")):
        return Outcome(
            call_id, _error_status(text, record), output=text, has_run=not re.match(_NOT_RUN, text)
        )
    if detail.get("status") == "completed" and text.startswith("API Error"):  # of a subagent
        return Outcome(call_id, Status.FAILED, output=text)
    if job := _job_started(detail):
        return Outcome(call_id, Status.UNFINISHED, job=job, output=text)
    output = text
    if detail.get("agentId") or "\nagentId: " in text:
        output = _report("\n".join(texts(detail.get("content"))) or text)
    if detail.get("type") == "update":  # a Write, over a file that was there
        after = string(detail.get("content"))
        before = string(detail.get("originalFile")) or after
        return Outcome(call_id, output=output, rewrote=(before, after))
    plan = string(detail.get("plan"))
    return Outcome(call_id, task_key=_task_created(text, detail), output=output, plan=plan)


def _error_status(text: str, record: Record) -> Status:
    if text.startswith(INTERRUPTION):
        return Status.INTERRUPTED
    if text.startswith(_REJECTED) or record.get("toolDenialKind") == "user-rejected":
        return Status.REJECTED
    return Status.FAILED


def _task_created(text: str, detail: Record) -> str:
    if text.startswith("Task #") and (created := re.match(r"Task #(\w+) created", text)):
        return created[1]
    return string(mapping(detail.get("task")).get("id"))


def _job_started(detail: Record) -> str:
    if detail.get("status") == "async_launched":
        return first_string(detail, "agentId", "taskId")
    return string(detail.get("backgroundTaskId"))


def jobs_notified(written: list[str]) -> list[Outcome]:
    outcomes = []
    for text in written:
        if text.startswith(_NOTICES):
            for job, status in re.findall(_NOTICE, text):
                if status in _JOB_STATUSES:
                    outcomes.append(Outcome(job, _JOB_STATUSES[status]))
    return outcomes


def shell_output(written: list[str]) -> list[Outcome]:
    """Of the person's `!` input, which has no exit status on record."""
    printed = [text for text in written if text.startswith(("<bash-stdout>", "<bash-stderr>"))]
    outputs = [re.sub(r"</?bash-std\w+>", "\n", text).replace("&gt;", ">") for text in printed]
    return [Outcome(SHELL_INPUT, Status.UNKNOWN, output=output) for output in outputs]


def report_in(notice: str) -> str:
    """What a subagent in the background said as it ended."""
    if not notice.startswith(_NOTICES):
        return ""
    result = notice.partition("<result>")[2].rpartition("</result>")[0]
    return _report(result.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&"))


def _report(text: str) -> str:
    """A subagent's own words, without the client's frame."""
    if _STUB in text:
        return ""
    return re.sub(_TRAILER, "", re.sub(_FRAME, "", text, count=1))


def jobs_reported(record: Record, block: Record) -> list[Outcome]:
    """From the result of a call that looked at a job, or stopped it."""
    detail = mapping(record.get("toolUseResult"))
    about = mapping(detail.get("task")) or detail
    job = string(about.get("task_id") or about.get("shellId") or about.get("shell_id"))
    if not job:
        return []
    if string(about.get("message")).startswith(("Successfully killed", "Successfully stopped")):
        return [Outcome(job, Status.INTERRUPTED)]
    status = _JOB_STATUSES.get(string(about.get("status")))
    if status is None:
        return []
    if not status and whole(about.get("exitCode")):
        status = Status.FAILED
    return [Outcome(job, status, output=re.sub(_JOB_TAGS, "\n", result_text(block)))]


def rejection_words(block: Record, record: Record) -> str:
    """What the person said when they rejected the call."""
    if typed := string(record.get("userFeedback")):
        return typed
    feedback = re.search(_FEEDBACK, result_text(block))
    return feedback[1] if feedback else ""


def answers(record: Record) -> list[tuple[str, str]]:
    """Each question with what the person chose or wrote, notes included."""
    detail = mapping(record.get("toolUseResult"))
    chosen, notes = mapping(detail.get("answers")), mapping(detail.get("annotations"))
    if not chosen and not notes:
        return []
    # In the order asked, which survives a tool that sorts keys.
    asked = {question: number for number, question in enumerate(questions_in(detail))}
    found = []
    for question in sorted(chosen or notes, key=lambda each: (asked.get(each, len(asked)), each)):
        answer = chosen.get(question)
        choice = ", ".join(map(string, answer)) if isinstance(answer, list) else string(answer)
        note = string(mapping(notes.get(question)).get("notes"))
        words = [each for each in dict.fromkeys((choice, note)) if each]
        if words:
            found.append((question, "; ".join(words)))
    return found
