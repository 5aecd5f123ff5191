"""What the rest of the program asks of an agent. docs/architecture.md says how to add one."""

from collections.abc import Iterable
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple, Protocol

from projector.agents.events import Event, Session
from projector.bundle.tools import Kind
from projector.jsonl.parse import Record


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
    PLAN = "plan"
    RECAP = "the client's recap"
    REPORT = "subagent's report"
    MACHINE = "machine text"


class Passage(NamedTuple):
    """A text of the transcript, payload included. It may be counted or quoted, never stored."""

    kind: Kind
    role: Role
    text: str  # as a person would want to read it
    in_window: str  # as it stood in the agent's window; empty for the client's own copies
    tool: str = ""
    call: str = ""  # the id of the call that it belongs to


class Caller(NamedTuple):
    """What an agent tells the programs that it starts."""

    session: str = ""
    project: str = ""
    terminal: str = ""


class Reader(Protocol):
    """One pass over one transcript."""

    def earlier_files(self) -> list[Path]:
        """Files that hold the session's start. They are read first, and their lines are all 0."""

    def slim(self, line: bytes) -> bytes:
        """The line, or a shorter one that reads the same."""

    def read(self, line: int, record: Record) -> Iterable[Event]:
        """The events of the next record."""

    def finish(self, is_empty: bool) -> Session:
        """Raises if the file was no session, or if a conversation gave nothing to keep."""


class Agent(Protocol):
    name: str  # in `--agent`, in JSON, and in a bundle's header

    def recognises(self, head: bytes) -> bool:
        """Whether a file that starts this way is one of its transcripts."""

    def reader(self, path: Path | None) -> Reader:
        """`path` is None for standard input."""

    def passages(self, record: Record) -> Iterable[Passage]:
        """Every text of a record, classified as its reader would."""

    def folder(self) -> Path:
        """Where it keeps its transcripts."""

    def transcripts(self, project: Path | None = None, session: str = "") -> list[Path]:
        """The transcripts in that folder, or those that may be this project's or session's."""

    def project_of(self, transcript: Path) -> Path | None:
        """None unless the transcript is in its own folder. A relative path if it doesn't tell."""

    def caller(self) -> Caller:
        """Empty unless it started this process."""
