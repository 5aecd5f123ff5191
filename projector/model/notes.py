"""The notes' records. Every field is a text, a number, a flag or a list of records."""

from dataclasses import dataclass, field
from enum import StrEnum

from projector.shell.verdicts import Status, Verdict

MOST_CHARS = 2_000_000  # of one session's notes, past which the earliest go
_RECORD_CHARS = 200  # what a note counts for beside its text


class Speaker(StrEnum):
    PERSON = "person"  # whole, where the bundle may have cut it
    AGENT = "agent"
    PLAN = "plan"
    BRIEF = "brief"  # that the agent gave a subagent
    SUBAGENT = "subagent"  # its report
    SUMMARY = "summary"  # the client's, at a compaction
    TASK = "task"  # that another session handed over
    RECAP = "recap"  # the client's too
    NOTICE = "notice"  # such as that a limit was reached
    INTERRUPTION = "interruption"


@dataclass(slots=True)
class Message:
    line: int  # below 0 in the session's earlier files, which keeps the order and is no pointer
    speaker: Speaker
    text: str
    ts: str = ""  # only of the person's words
    ends_turn: bool = False  # no call follows it
    status: Status = Status.OK  # only of a plan, as for the call that proposed it


@dataclass(slots=True)
class Step:
    """One edit or command. Unlike a bundle's action, it is not folded, and keeps its whole text."""

    line: int
    tool: str
    target: str
    ts: str = ""  # it happened no earlier
    status: Status = Status.OK
    verdict: Verdict = Verdict.NONE
    commit: str = ""  # the ids of those that it made, between spaces
    committed_in: str = ""  # the folder, if not the session's own
    commit_lines: str = ""  # as git printed them
    push_line: str = ""  # and this
    output: str = ""  # only the lines that tell how it ended
    pull_request: str = ""  # the address of one that it opened
    shown_files: str = ""  # by a `git status`, one to a line
    new_names: str = ""  # that an edit defines, between spaces
    lost_names: str = ""
    fingerprints: str = ""  # of the lines that an edit added; see `fingerprints.py`
    in_background: bool = False  # as the agent asked
    deleted: bool = False  # its file
    by_subagent: bool = False  # then `line` is that of the call which delegated
    is_typed: bool = False  # by the person
    rewound: bool = False
    folder: str = ""  # where the command started, if that is known
    cwd: str = ""  # the session's, if the command ran there and may still name it


Note = Message | Step


def text_of(note: Note) -> str:
    return note.text if isinstance(note, Message) else note.target


def size_of(note: Note) -> int:
    return len(text_of(note)) + _RECORD_CHARS


@dataclass(slots=True)
class Notes:
    messages: list[Message] = field(default_factory=list)
    steps: list[Step] = field(default_factory=list)
    last_call: str = ""  # if any came after the agent's last message
    first_line: int = 1  # of a very long session, only the end is noted
    cwd: str = ""  # the last one
    end: str = ""  # that of the bundle which they were taken with
    damaged: int = 0  # lines of a kept file that could not be read
    lacks_steps: bool = False  # by that damage, or since the session went on
    lacks_end: bool = False

    def of(self, *speakers: Speaker) -> list[Message]:
        return [message for message in self.messages if message.speaker in speakers]

    def last(self, speaker: Speaker) -> Message | None:
        return next((each for each in reversed(self.messages) if each.speaker is speaker), None)
