"""The triage grid: keep what stays true after /clear, and leave out what the disk already gives."""

from enum import Enum
from typing import NamedTuple

from projector.base.settings import Settings
from projector.model.tools import Kind


class Treatment(Enum):
    KEEP = "keep"
    ONCE_A_TURN = "keep once a turn"
    ONCE_A_SESSION = "keep once"
    FOLD = "fold"  # into the final task list
    DROP = "drop"
    NO_ROOM = "no room"  # a payload, which no record of a bundle has room for

    @property
    def drops(self) -> bool:
        return self in (Treatment.DROP, Treatment.NO_ROOM)


class Row(NamedTuple):
    label: str
    treatment: Treatment
    chars: int = 0
    # Repeats fold only if they ended alike. A rejected edit is not an edit, but a command has only
    # its last outcome.
    by_status: bool = False


Grid = dict[Kind, Row]

# fmt: off
GRID: Grid = {
    # kind                 label                       treatment                 chars by_status
    Kind.PROMPT:       Row("what the person typed",    Treatment.KEEP,           500),
    Kind.READ:         Row("files read",               Treatment.ONCE_A_SESSION, 400, True),
    Kind.CHANGE:       Row("files changed",            Treatment.ONCE_A_TURN,    400, True),
    Kind.COMMAND:      Row("shell commands",           Treatment.ONCE_A_TURN,    200),
    Kind.AGENT:        Row("subagent calls",           Treatment.ONCE_A_TURN,    120, True),
    Kind.PLAN:         Row("plans",                    Treatment.ONCE_A_TURN,    120, True),
    Kind.TOOL:         Row("searches and other tools", Treatment.ONCE_A_TURN,    120, True),
    Kind.TASKS:        Row("task list calls",          Treatment.FOLD,           200),
    Kind.RESULT:       Row("tool results and images",  Treatment.NO_ROOM),
    Kind.CONTENT:      Row("written contents",         Treatment.NO_ROOM),
    Kind.REPLY:        Row("replies and reasoning",    Treatment.NO_ROOM),
    Kind.SUMMARY:      Row("compaction summaries",     Treatment.NO_ROOM),
    Kind.SUBAGENT:     Row("inside subagents",         Treatment.NO_ROOM),
    Kind.MACHINE:      Row("machine text",             Treatment.NO_ROOM),
    Kind.HOUSEKEEPING: Row("housekeeping",             Treatment.DROP,           120),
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
