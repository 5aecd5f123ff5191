"""Calls that go on in the background. Their result only names a job, and the outcome comes later under that name."""

import re

from projector.reading.events import Outcome
from projector.reading.parse import Record
from projector.reading.shapes import mapping, string, whole

_NOTICES = ("<task-notification>", "<agent-notification>", "<bash-notification>")
_NOTICE = r"(?s)-notification>\s*<\w+-id>([\w-]+)<.{0,1000}?<status>(\w+)<"
_STATUSES = {"completed": "", "failed": "failed", "killed": "interrupted", "stopped": "interrupted"}


def job_started(detail: Record) -> str:
    if detail.get("status") == "async_launched":
        return string(detail.get("agentId")) or string(detail.get("taskId"))
    return string(detail.get("backgroundTaskId"))


def notified(written: list[str]) -> list[Outcome]:
    found = (each for text in written if text.startswith(_NOTICES) for each in re.findall(_NOTICE, text))
    return [Outcome(job, _STATUSES[status]) for job, status in found if status in _STATUSES]


def reported(detail: Record) -> list[Outcome]:
    """From the result of a call that looked at a job, or stopped it."""
    about = mapping(detail.get("task")) or detail
    if not (job := string(about.get("task_id") or about.get("shellId") or about.get("shell_id"))):
        return []
    if string(about.get("message")).startswith(("Successfully killed", "Successfully stopped")):
        return [Outcome(job, "interrupted")]
    if (status := _STATUSES.get(string(about.get("status")))) is None:
        return []
    return [Outcome(job, status or ("failed" if whole(about.get("exitCode")) else ""))]
