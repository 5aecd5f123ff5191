"""All that a view is made from. Every text here has been masked."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import NamedTuple

from projector.bundle.model import Bundle


class Speaker(Enum):
    AGENT = auto()
    SUBAGENT = auto()
    SUMMARY = auto()  # the client's, at a compaction


class Message(NamedTuple):
    line: int
    text: str
    speaker: Speaker = Speaker.AGENT
    ends_turn: bool = False


@dataclass(slots=True)
class Step:
    """One edit or command. Unlike a bundle's action, it is neither folded nor cut."""

    line: int  # from the bundle, this is only its prompt's
    tool: str
    target: str
    status: str = ""
    commit: str = ""
    time: str = ""  # it happened no earlier
    output: str = ""  # kept only where it tells how a check or a failure ended
    pull_request: str = ""  # the address of one that it opened
    reports_failure: bool = False  # its output does, whatever its status
    rewound: bool = False
    folder: str = ""  # where the command started, if that is known
    cwd: str = ""  # the session's, if the command ran there and may still name it


@dataclass(slots=True)
class Excerpts:
    """What only the transcript has."""

    messages: list[Message] = field(default_factory=list)
    steps: list[Step] = field(default_factory=list)
    prompts: dict[int, str] = field(default_factory=dict)  # whole, by line
    # By their time, the prompts of the session's earlier files, where all lines are below 0.
    earlier_lines: dict[str, int] = field(default_factory=dict)
    plan: Message | None = None
    recap: Message | None = None
    notice: Message | None = None  # the client's last, such as that a limit was reached
    later_plan: int = 0  # the line of one that was proposed after `plan`, and not approved
    last_calls: list[str] = field(default_factory=list)  # those after the agent's last message
    interrupted: int = 0  # the line on which the person last stopped the agent
    first_line: int = 1  # of a huge transcript, only the end is quoted
    cwd: str = ""  # the last one


class Fate(Enum):
    """What became of a file that the session changed."""

    UNCOMMITTED = auto()
    STASHED = auto()
    UNDONE = auto()
    REMOVED = auto()
    UNKNOWN = auto()
    COMMITTED = auto()
    OUTSIDE_GIT = auto()


class Worktree(NamedTuple):
    """How the session's folder stands today."""

    exists: bool = False
    moved_to: str = ""
    branch: str = ""  # "HEAD" when detached, as transcripts have it
    gone: frozenset[str] = frozenset()
    modified: frozenset[str] = frozenset()
    fates: Mapping[str, Fate] | None = None  # None where git can't say
    others: Sequence[str] = ()  # uncommitted, but by none of the session's edits


class Facts(NamedTuple):
    bundle: Bundle
    earlier: Sequence[Bundle] = ()  # the sessions that led to this one, the oldest first
    excerpts: Excerpts | None = None
    worktree: Worktree | None = None  # None if it was not looked at
    notes: Sequence[str] = ()  # about how this view was made


class Style(NamedTuple):
    focus: str = ""
    standalone: bool = False  # for a reader who has neither the transcript nor this machine
    home: str = ""
    most_quoted: int = 16_000  # characters, past which no view of this size could hold more
    show_arguments: str = ""  # what `show` needs to find the session, if not its id's start

    def pointer(self, line: int) -> str:
        return f"L{line}" if line > 0 and not self.standalone else ""
