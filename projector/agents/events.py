"""What a reader reports about a session. Of its payload, a bundle takes nothing."""

from collections.abc import Sequence, Set
from enum import StrEnum
from typing import NamedTuple

from projector.agents.places import Transcript
from projector.masking.values import MASK
from projector.model.tools import Kind, kind_of
from projector.shell.verdicts import Status

_MOST_LOADED = 20
SHELL_INPUT = "!"  # the id of an outcome of the command that the person last typed


class Opened(NamedTuple):
    """The first working folder on record."""

    cwd: str


class OnBranch(NamedTuple):
    """The branch on record, from here on."""

    name: str
    is_only_first: bool = False  # the client records no later one


class Typed(NamedTuple):
    """Words from the person. An answer comes with its question."""

    place: int  # which record has them; after damage, several records may share a line
    line: int
    ts: str
    text: str
    via: str = ""
    question: str = ""
    kind: Kind = Kind.PROMPT  # or housekeeping
    secrets: Sequence[str] = ()  # known as such only because they were asked for

    def without_secrets(self) -> str:
        """They may be too short for the gate to hide."""
        text = self.text
        for secret in self.secrets:
            text = text.replace(secret, MASK)
        return text


class Withdrawn(NamedTuple):
    """The words at this place were taken back, or arrive again at a later one."""

    place: int


class Rewound(NamedTuple):
    """The person went back to before the prompt at this place."""

    place: int


class Call(NamedTuple):
    """A tool's intent, with the tool named as the bundle names it."""

    id: str
    tool: str
    intent: str
    path: str = ""  # where a search looks or a command runs, or the file of a plan
    is_housekeeping: bool = False
    ts: str = ""
    text: str = ""  # whole, of a plan that it proposes or a subagent's brief
    removed: str = ""  # by an edit
    added: str = ""
    in_background: bool = False  # as the agent asked
    deletes: bool = False  # its file

    @property
    def kind(self) -> Kind:
        return Kind.HOUSEKEEPING if self.is_housekeeping else kind_of(self.tool)


class TaskChange(NamedTuple):
    """An empty field is left as it was. A new task has no key until its outcome gives one."""

    key: str
    text: str
    status: str


class TaskCall(NamedTuple):
    id: str
    changes: tuple[TaskChange, ...]
    replaces: bool = False
    only_shows: bool = False  # the tasks as they stand, which may be from an earlier session


class Outcome(NamedTuple):
    """How a call ended; it may come before the call. Success has no status.

    A call that goes on in the background names a `job`, which is the id of a later outcome.
    """

    id: str
    status: Status = Status.OK
    task_key: str = ""
    job: str = ""
    output: str = ""  # what it printed or reported
    plan: str = ""  # as it was approved
    has_run: bool = True  # a client also reports as failed a call that it refused to make
    rewrote: tuple[str, str] | None = None  # a whole file, before and after


class Exposed(NamedTuple):
    """Secrets that the next texts may hold with no label. They are only ever hidden."""

    secrets: Sequence[str]


class Inherited(NamedTuple):
    """The session began with all of another's context, and so knows that one's secrets."""

    transcript: Transcript


class Delegated(NamedTuple):
    """What a subagent did, however deep. `call` is the id of the session's own call behind it."""

    call: str
    event: Call | Outcome


class Compacted(NamedTuple):
    line: int
    ts: str


class Role(StrEnum):
    """Whose text a passage is. The value is its label in `show --line`."""

    PERSON = "person"
    REJECTION = "person, rejecting a call"
    INTERRUPTION = "interruption"
    AGENT = "agent"
    REASONING = "reasoning"
    NOTICE = "notice"
    CALL = "call"
    CONTENT = "content"
    RESULT = "tool result"
    SUMMARY = "compaction summary"
    RECAP = "the client's recap"
    REPORT = "subagent's report"
    TASK = "a task from another session"
    SUBAGENT = "inside a subagent"
    MACHINE = "machine text"


class Passage(NamedTuple):
    """A text of the transcript, payload included, and not yet masked."""

    kind: Kind
    role: Role
    text: str  # as a person would want to read it
    in_window: str  # as it stood in the agent's window; empty for the client's own copies
    tool: str = ""


Event = (
    Opened
    | OnBranch
    | Typed
    | Withdrawn
    | Rewound
    | Call
    | TaskCall
    | Outcome
    | Exposed
    | Inherited
    | Delegated
    | Compacted
    | Passage
)


class About:
    """What a reader knows of the whole session once its records have run out."""

    def __init__(self) -> None:
        self.id = ""
        self.start = ""
        self.end = ""
        self.source = "startup"
        self.cwd = ""  # the last one
        self.is_scripted = False  # started by a program, with no sign of a person
        self.branch = ""
        self.has_only_first_branch = False  # so git's own words know better
        self.permission_mode = ""
        self.title = ""
        self.head = ""  # the commit that it started on
        self.opens_with_summary = False  # so its first prompt is not what it is about
        self.cuts_what_is_undone = False  # out of the transcript, so a turn that goes was rewound
        self.remote = ""  # the address of its repository
        self.pull_request = ""
        self.pull_request_branch = ""
        self.window = 0
        self.loaded: list[str] = []
        self.remounted: set[str] = set()  # those of them that nobody asked for
        self.unanswered: Set[int] = set()  # the places of prompts that may yet be withdrawn
        self.dismissed: set[tuple[int, str]] = set()  # the line and time of texts that nobody typed
        self.misshapen = 0  # records of a known type that could not be read
        self.unknown = 0

    def note_loaded(self, earlier: str, by_hook: bool = False) -> None:
        if not by_hook:
            self.remounted.discard(earlier)
        elif earlier not in self.loaded:
            self.remounted.add(earlier)
        others = [each for each in self.loaded if each != earlier]
        self.loaded = [*others, earlier][-_MOST_LOADED:]
