"""Name the cause when a file yields nothing."""

from projector.agents.events import About
from projector.agents.jsonl.parse import Record
from projector.base.errors import SUBAGENT, UNREAD, NotASession, ProjectorError
from projector.model.bundle_codec import is_header


class SeenSoFar:
    """What the reader met, beyond the events."""

    def __init__(self) -> None:
        self.known = False
        self.typed = False
        self.replies = 0
        self.subagent = False
        self.unread_conversation = False
        self.bundle = False

    def note_unknown(self, record: Record) -> None:
        if is_header(record):
            self.bundle = True
        if "sessionId" in record and "parentUuid" in record:
            self.unread_conversation = True

    def explain_emptiness(self, about: About) -> None:
        """Raise, unless this is a sound session in which nothing happened."""
        if self.subagent and not self.replies and not self.typed:
            raise NotASession(SUBAGENT)
        if self.bundle:
            raise NotASession("a bundle, not a transcript; read it with `project-transcript show`")
        replies_to_nobody = self.replies and not self.typed and not about.opens_with_summary
        is_unread = self.unread_conversation or replies_to_nobody
        if is_unread and (about.id or not self.known):
            raise ProjectorError(UNREAD)
        if is_unread or (about.unknown and not self.known):
            raise NotASession(
                "JSON, but not a Claude Code transcript or that of another agent that we read"
            )
