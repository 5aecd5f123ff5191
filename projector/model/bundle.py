"""A bundle's records. Their field names are the format's keys, in the order written."""

import re
from dataclasses import dataclass, field
from datetime import datetime

from projector.base.times import parse_time
from projector.shell.verdicts import Status, Verdict

_RESERVED = r"index|con|prn|aux|nul|com\d|lpt\d"  # ours, and the devices of Windows
_SAFE_ID = re.compile(rf"(?!(?i:{_RESERVED})\Z)[A-Za-z0-9][A-Za-z0-9_-]{{0,127}}")


def is_safe_id(session: str) -> bool:
    """Whether a session's id can name its bundle's file, on every platform."""
    return _SAFE_ID.fullmatch(session) is not None


def short_id(session: str) -> str:
    """A version 7 UUID starts with the time, and its first 8 characters last a whole minute."""
    return session[:18] if session[13:15] == "-7" else session[:8]


@dataclass(slots=True, kw_only=True)
class Header:
    ts: str = ""
    session: str = ""
    agent: str = ""  # empty for the usual one
    source: str = ""
    cwd: str = ""
    branch: str = ""
    permission_mode: str = ""
    scripted: bool = False
    objective: str = ""
    title: str = ""
    end: str = ""
    window: int = 0
    plan: str = ""
    plan_file: str = ""
    pr: str = ""
    pr_branch: str = ""  # where the session was when it was linked, if it has left that branch
    remote: str = ""  # of its repository, as in "github.com/acme/shop"
    head: str = ""  # the commit that it started on, if the client recorded that
    tasks_ts: str = ""  # of the prompt in whose turn the task list last changed
    loaded: tuple[str, ...] = ()
    remounted: tuple[str, ...] = ()
    transcript: str = ""
    damaged: int = 0
    unknown: int = 0
    partial: bool = False

    @property
    def started(self) -> datetime:
        return parse_time(self.ts)

    @property
    def ended(self) -> datetime:
        return parse_time(self.end or self.ts)


@dataclass(slots=True, kw_only=True)
class Prompt:
    ts: str = ""
    line: int = 0
    via: str = ""
    branch: str = ""  # of this turn and those after it, in a session that crossed branches
    prompt: str = ""
    verdict: Verdict = Verdict.NONE  # these four are only of `!` input, and as an action has them
    commit: str = ""
    commits: tuple[str, ...] = ()
    subjects: tuple[str, ...] = ()
    rewound: bool = False


@dataclass(slots=True, kw_only=True)
class Action:
    tool: str = ""
    target: str = ""
    count: int = 1
    status: Status = Status.OK
    verdict: Verdict = Verdict.NONE
    commit: str = ""  # the last
    commits: tuple[str, ...] = ()  # all of them, if there are several
    subjects: tuple[str, ...] = ()  # one for each, as git printed it
    folder: str = ""  # where it committed, if not in the session's own folder
    push: str = ""  # what git said of it
    pr: str = ""  # the address of one that it opened
    deleted: bool = False  # its file
    files: tuple[str, ...] = ()  # that a subagent changed
    rewound: bool = False


@dataclass(slots=True, kw_only=True)
class Compaction:
    ts: str = ""
    line: int = 0


@dataclass(slots=True, kw_only=True)
class Task:
    task: str = ""
    status: str = ""


def commits_of(entry: Action | Prompt) -> tuple[str, ...]:
    return entry.commits or ((entry.commit,) if entry.commit else ())


Entry = Prompt | Action | Compaction

DONE_ELSEWHERE = "completed elsewhere"  # a task of this session's that it did not close itself
ANSWER_SIGN = " → "  # between a question and its answer


@dataclass(slots=True, kw_only=True)
class Bundle:
    header: Header
    entries: list[Entry] = field(default_factory=list)
    tasks: list[Task] = field(default_factory=list)
    version: int = 1  # as stored; 0 for a bundle from a shell hook

    @property
    def prompts(self) -> list[Prompt]:
        return [entry for entry in self.entries if isinstance(entry, Prompt)]

    @property
    def open_tasks(self) -> list[Task]:
        return [task for task in self.tasks if task.status not in ("completed", DONE_ELSEWHERE)]

    @property
    def actions(self) -> list[Action]:
        return [entry for entry in self.entries if isinstance(entry, Action)]


def branches_of(bundle: Bundle) -> list[str]:
    """One for each prompt. It is empty where the branch is not known."""
    prompts = bundle.prompts
    branch = "" if any(prompt.branch for prompt in prompts) else bundle.header.branch
    branches = []
    for prompt in prompts:
        branch = prompt.branch or branch
        branches.append(branch)
    return branches


def name_every_branch(bundle: Bundle) -> None:
    """So that a turn keeps its branch when it is moved."""
    for prompt, branch in zip(bundle.prompts, branches_of(bundle), strict=True):
        prompt.branch = branch


def keep_only_changes(bundle: Bundle) -> None:
    prompts = bundle.prompts
    has_stayed = all(prompt.branch in ("", bundle.header.branch) for prompt in prompts)
    before = bundle.header.branch if has_stayed else ""
    for prompt in prompts:
        if prompt.branch == before:
            prompt.branch = ""
        before = prompt.branch or before
