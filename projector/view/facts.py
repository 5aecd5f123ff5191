"""All that a view is made from. Every text here has been masked."""

from collections.abc import Sequence
from typing import NamedTuple

from projector.bundle.model import Bundle


class Reply(NamedTuple):
    line: int
    text: str


class Replies(NamedTuple):
    last: Reply | None
    before: dict[int, Reply]  # by the line of the prompt that followed
    interrupted: int = 0  # the line on which the person last stopped the agent


class Worktree(NamedTuple):
    """How the session's folder stands today."""

    exists: bool = False
    branch: str = ""
    gone: frozenset[str] = frozenset()
    modified: frozenset[str] = frozenset()
    uncommitted: frozenset[str] | None = None  # None where git can't say
    beyond_git: frozenset[str] = frozenset()


class Facts(NamedTuple):
    bundle: Bundle
    earlier: Sequence[Bundle] = ()  # the sessions that this one carried on from, the oldest first
    replies: Replies | None = None  # None without the transcript
    worktree: Worktree = Worktree()
    show_options: str = ""  # what `show` needs to find the session
