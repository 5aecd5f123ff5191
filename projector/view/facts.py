"""All that a view is made from. Every text here has been masked."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from projector.model.bundle import Bundle
from projector.model.edits import Fate
from projector.model.session import Session


class Worktree(NamedTuple):
    """How the session's folder stands today."""

    exists: bool = False
    moved_to: str = ""
    branch: str = ""  # "HEAD" when detached, as transcripts have it
    gone: frozenset[str] = frozenset()
    modified: frozenset[str] = frozenset()
    fates: Mapping[str, Fate] | None = None  # None where git can't say
    others: Sequence[str] = ()  # uncommitted, but by none of the session's edits
    is_pushed: bool | None = None  # the session's last commit; None where git can't say


class Facts(NamedTuple):
    session: Session
    earlier: Sequence[Bundle] = ()  # the sessions that led to this one, the oldest first
    worktree: Worktree | None = None  # None if it was not looked at
    remarks: Sequence[str] = ()  # about how this view was made
    taken_up_by: str = ""  # the session that began with the plan which this one ends on


class OnABranch(NamedTuple):
    """The turns that a session spent on one branch."""

    session: Session
    name: str  # the start of its id
    whole: Session


class Style(NamedTuple):
    focus: str = ""
    standalone: bool = False  # for a reader who has neither the transcript nor this machine
    may_be_short: bool = False  # no budget was asked for
    is_short: bool = False  # the work is finished, so only what came of it is told
    most_quoted: int = 16_000  # characters, past which no view of this size could hold more
    show_arguments: str = ""  # what `show` needs to find the session, if not its id's start
    session: str = ""  # whose lines the pointers are, in a view of several

    def pointer(self, line: int) -> str:
        if line <= 0 or self.standalone:
            return ""
        return f"{self.session} L{line}".lstrip()
