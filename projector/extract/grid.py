"""The triage grid: keep what stays true after /clear, and leave out what the disk already gives."""

from enum import Enum
from typing import NamedTuple

from projector.base.settings import Settings
from projector.model.tools import Kind


class Verdict(Enum):
    KEEP = "keep"
    ONCE_A_TURN = "keep once a turn"
    ONCE_A_SESSION = "keep once"
    FOLD = "fold"  # into the final task list
    DROP = "drop"
    NO_ROOM = "no room"  # a payload, which no record of a bundle has room for

    @property
    def drops(self) -> bool:
        return self in (Verdict.DROP, Verdict.NO_ROOM)


class Row(NamedTuple):
    label: str
    verdict: Verdict
    chars: int = 0
    # Repeats fold only if they ended alike. A rejected edit is not an edit, but a command has only
    # its last outcome.
    by_status: bool = False


Grid = dict[Kind, Row]

# fmt: off
GRID: Grid = {
    Kind.PROMPT:       Row("what the person typed",    Verdict.KEEP,           500),
    Kind.READ:         Row("files read",               Verdict.ONCE_A_SESSION, 400, by_status=True),
    Kind.CHANGE:       Row("files changed",            Verdict.ONCE_A_TURN,    400, by_status=True),
    Kind.COMMAND:      Row("shell commands",           Verdict.ONCE_A_TURN,    200),
    Kind.AGENT:        Row("subagent calls",           Verdict.ONCE_A_TURN,    120, by_status=True),
    Kind.PLAN:         Row("plans",                    Verdict.ONCE_A_TURN,    120, by_status=True),
    Kind.TOOL:         Row("searches and other tools", Verdict.ONCE_A_TURN,    120, by_status=True),
    Kind.TASKS:        Row("task list calls",          Verdict.FOLD,           200),
    Kind.RESULT:       Row("tool results and images",  Verdict.NO_ROOM),
    Kind.CONTENT:      Row("written contents",         Verdict.NO_ROOM),
    Kind.REPLY:        Row("replies and reasoning",    Verdict.NO_ROOM),
    Kind.SUMMARY:      Row("compaction summaries",     Verdict.NO_ROOM),
    Kind.SUBAGENT:     Row("inside subagents",         Verdict.NO_ROOM),
    Kind.MACHINE:      Row("machine text",             Verdict.NO_ROOM),
    Kind.HOUSEKEEPING: Row("housekeeping",             Verdict.DROP,           120),
}
# fmt: on

NAME_CHARS = 120  # an objective, a title, a branch, a tool's name
PATH_CHARS = 1000  # the header's paths, which are no use once cut


def grid_for(settings: Settings) -> Grid:
    """The grid, with the user's own limits."""
    grid = dict(GRID)
    limits = {Kind.PROMPT: settings.prompt_chars, Kind.COMMAND: settings.command_chars}
    for kind, chars in limits.items():
        if chars:
            grid[kind] = grid[kind]._replace(chars=chars)
    return grid
