"""The triage grid: keep what stays true after /clear, and leave out what the disk already gives."""

from enum import Enum
from typing import NamedTuple

from projector.reading.events import Kind


class Verdict(Enum):
    KEEP = "keep"
    ONCE_A_TURN = "keep once a turn"
    ONCE_A_SESSION = "keep once"
    FOLD = "fold"
    DROP = "drop"


class Row(NamedTuple):
    label: str
    verdict: Verdict
    chars: int = 0  # the settings hold the limits of prompts and commands
    by_status: bool = False  # a rejected edit is not an edit, but a command has only its last outcome


# fmt: off
GRID = {
    Kind.PROMPT:       Row("what the person typed",    Verdict.KEEP),
    Kind.READ:         Row("files read",               Verdict.ONCE_A_SESSION, 400, by_status=True),
    Kind.CHANGE:       Row("files changed",            Verdict.ONCE_A_TURN,    400, by_status=True),
    Kind.COMMAND:      Row("shell commands",           Verdict.ONCE_A_TURN),
    Kind.AGENT:        Row("subagent calls",           Verdict.ONCE_A_TURN,    120, by_status=True),
    Kind.PLAN:         Row("plans",                    Verdict.ONCE_A_TURN,    120, by_status=True),
    Kind.TOOL:         Row("searches and other tools", Verdict.ONCE_A_TURN,    120, by_status=True),
    Kind.TASKS:        Row("task list calls",          Verdict.FOLD,           200),
    Kind.RESULT:       Row("tool results and images",  Verdict.DROP),
    Kind.CONTENT:      Row("written contents",         Verdict.DROP),
    Kind.REPLY:        Row("replies and reasoning",    Verdict.DROP),
    Kind.SUMMARY:      Row("compaction summaries",     Verdict.DROP),
    Kind.SUBAGENT:     Row("inside subagents",         Verdict.DROP),
    Kind.MACHINE:      Row("machine text",             Verdict.DROP),
    Kind.HOUSEKEEPING: Row("housekeeping",             Verdict.DROP),
}
# fmt: on

NAME_CHARS = 120  # an objective, a title, a branch, a tool's name
PATH_CHARS = 1000  # the header's paths, which are no use once cut
