"""What a reader reports about a session. No event has room for a payload."""

from dataclasses import dataclass, field
from enum import Enum, auto
from typing import NamedTuple


class Kind(Enum):
    """Everything a transcript holds is of one kind. Each kind is a row of the triage grid."""

    PROMPT = auto()
    READ = auto()
    CHANGE = auto()
    COMMAND = auto()
    AGENT = auto()
    PLAN = auto()
    TOOL = auto()
    TASKS = auto()
    RESULT = auto()
    CONTENT = auto()
    REPLY = auto()
    SUMMARY = auto()
    SUBAGENT = auto()
    MACHINE = auto()
    HOUSEKEEPING = auto()


class Opened(NamedTuple):
    """The first working folder on record."""

    cwd: str


class Typed(NamedTuple):
    """Words from the person. An answer comes with its question."""

    place: int  # which record has them; after damage, several records may share a line
    line: int
    ts: str
    text: str
    via: str = ""
    question: str = ""


class Withdrawn(NamedTuple):
    """The words at this place were taken back, or arrive again at a later one."""

    place: int


class Rewound(NamedTuple):
    """The person went back to before the prompt at this place."""

    place: int


class Call(NamedTuple):
    """A tool's intent. `path` is where a search looks or a command runs, or the file of a plan."""

    id: str
    kind: Kind
    tool: str
    intent: str
    path: str = ""


class TaskChange(NamedTuple):
    """An empty field is left as it was. A new task has no key until its outcome gives one."""

    key: str
    text: str
    status: str


class TaskCall(NamedTuple):
    id: str
    changes: tuple[TaskChange, ...]
    replaces: bool = False


class Outcome(NamedTuple):
    """How a call ended; it may come before the call. Success has no status.

    A call that goes on in the background names a `job`, which is the id of a later outcome.
    """

    id: str
    status: str = ""
    task_key: str = ""
    job: str = ""


class Compacted(NamedTuple):
    line: int
    ts: str


Event = Opened | Typed | Withdrawn | Rewound | Call | TaskCall | Outcome | Compacted


@dataclass(slots=True)
class Session:
    """What is known of the whole session once its events have run out."""

    id: str = ""
    start: str = ""
    end: str = ""
    source: str = "startup"
    branch: str = ""
    permission_mode: str = ""
    title: str = ""
    pull_request: str = ""
    window: int = 0
    loaded: list[str] = field(default_factory=list)
    unanswered: set[int] = field(default_factory=set)  # places of prompts that may yet be withdrawn
    damaged: int = 0
    unknown: int = 0
    stopped: str = ""  # why reading ended before the transcript did
