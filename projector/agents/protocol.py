"""What the rest of the program asks of an agent. docs/architecture.md says how to add one.

An agent's parts are modules of its folder, which follow these protocols.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO, NamedTuple, Protocol

from projector.agents.base import Agent
from projector.agents.events import Event, Passage, Session
from projector.agents.jsonl.parse import Envelope, Record

if TYPE_CHECKING:
    from projector.install.changes import Change, Installation
    from projector.install.findings import Finding


@dataclass(frozen=True)
class Transcript:
    """Where an agent keeps one session, and the state that it was in when this was made."""

    agent: Agent
    session: str  # empty if only its records tell
    place: Path  # no two have the same, so in a shared file it also names the session
    revision: str  # changes with the content; empty for a pipe
    changed_at: float

    def open(self) -> BinaryIO:
        return self.agent.opened(self)

    @cached_property
    def project(self) -> Path | None:
        """None unless it is in its agent's own folder. A relative path if it doesn't tell."""
        return self.agent.places().project_of(self)


# Takes a record's passages. Given a generator, it costs nothing unless they were asked for.
Tell = Callable[[Iterable[Passage]], None]


class Reader(Protocol):
    """One pass over one transcript."""

    def earlier_files(self) -> list[Path]:
        """Files that hold the session's start. They are read first, and their lines are all 0."""

    def read(self, line: int, record: Record) -> Iterable[Event]:
        """The events of the next record."""

    def finish(self, is_empty: bool) -> Session:
        """Raises if the file was no session, or if a conversation gave nothing to keep."""


class Format(Protocol):
    ENVELOPE: Envelope
    COMPACTION: bytes  # which stands in the record of one, and in no other

    def recognises(self, head: bytes) -> bool:
        """Whether a file that starts this way is one of its transcripts."""

    def reader(self, transcript: Transcript | None, tell: Tell) -> Reader:
        """Standard input has no `transcript`."""


class Places(Protocol):
    def folder(self) -> Path:
        """Where it keeps its transcripts."""

    def transcripts(self, project: Path | None = None, session: str = "") -> list[Transcript]:
        """The transcripts in that folder, or those that may be this project's or session's."""

    def transcript_at(self, place: Path) -> Transcript:
        """Raises OSError if nothing is there."""

    def continued(self, transcript: Transcript) -> Transcript:
        """The same, unless its session has gone on in another place."""

    def project_of(self, transcript: Transcript) -> Path | None:
        """See `Transcript.project`."""

    def project_at(self, folder: Path) -> Path:
        """The project of a session that starts in this folder."""


class Remount(NamedTuple):
    """What a client takes from a hook when a session starts."""

    chars: int | None = None  # UTF-16 units
    utf8_bytes: int | None = None
    names_its_terminal: bool = True  # without which the session that was cleared is a guess


class Lifetime(NamedTuple):
    days: int
    cure: str  # how to make the client keep transcripts for longer


class Client(Protocol):
    REMOUNT: Remount

    def remounting(self, view: str, message: str) -> bytes:
        """The hook's output that gives the agent this view, and the person this message."""

    def installing(
        self, user: bool, program: str, remount: bool | None, allow: bool
    ) -> "Installation":
        """For every project if `user`. A `remount` of None leaves that as it is.

        `allow` lets the reading commands run unasked. Without it, permissions stay as they are.
        """

    def uninstalling(self, user: bool) -> "list[Change]": ...

    def obstacles(self, remount: bool | None) -> list[str]:
        """The other settings that undo what `install` has just done."""

    def is_installed(self, project: Path | None = None) -> bool:
        """Whether it has the hook for that project, or else for the current one."""

    def findings(self, is_needed: bool) -> "Iterable[Finding]":
        """For `doctor`. It `is_needed` unless another client has the hook."""

    def lifetime(self) -> Lifetime | None:
        """How long it keeps a transcript, if not for ever."""
