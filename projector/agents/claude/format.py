"""How to know one of Claude Code's files."""

from projector.agents.jsonl.parse import Envelope
from projector.agents.protocol import Reader, Tell, Transcript

COMPACTION = b'"compact_boundary"'
ENVELOPE = Envelope(
    keys=("type", "sessionId"),
    embedding=("progress", "data", "toolUseResult", "attachment", "input", "snapshot"),
)


def recognises(head: bytes) -> bool:
    """Its transcripts have no fixed opening."""
    return True


def reader(transcript: Transcript | None, tell: Tell) -> Reader:
    from projector.agents.claude.reader import ClaudeReader

    return ClaudeReader(transcript, tell)
