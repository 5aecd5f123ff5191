"""Name the cause when a file yields nothing."""

from dataclasses import dataclass

from projector.errors import ProjectorError
from projector.reading.events import Session
from projector.reading.parse import Record

SUBAGENT = "a subagent's file, not a session; project the session that started it"


class NotASession(ProjectorError):
    """The file is something else, which is no failure when it was only found in a folder."""


@dataclass(slots=True)
class Signs:
    """What the reader met, beyond the events."""

    known: bool = False
    typed: bool = False
    replies: int = 0
    subagent: bool = False
    opens_with_summary: bool = False
    unread_conversation: bool = False
    bundle: bool = False

    def note_unknown(self, record: Record) -> None:
        self.bundle |= record.get("type") == "session" and "session" in record
        self.unread_conversation |= "sessionId" in record and "parentUuid" in record


def explain_emptiness(signs: Signs, session: Session) -> None:
    """Raise, unless this is a sound session in which nothing happened."""
    if signs.subagent and not signs.replies and not signs.typed:
        raise NotASession(SUBAGENT)
    if signs.bundle:
        raise NotASession("a bundle, not a transcript; read it with `project-transcript show`")
    unread = signs.unread_conversation or (signs.replies and not signs.typed and not signs.opens_with_summary)
    if unread and (session.id or not signs.known):
        raise ProjectorError(
            "it has a conversation, but no prompt or action could be read; "
            "the transcript format may have changed, so upgrade project-transcript"
        )
    if unread or (session.unknown and not signs.known):
        raise NotASession("JSON, but not a Claude Code transcript (another agent's log?)")
    if session.damaged and not signs.known:
        raise NotASession("not a transcript: no line of it is a JSON record")
