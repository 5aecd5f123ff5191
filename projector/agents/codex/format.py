"""How to know one of Codex's files."""

import re

from projector.agents.jsonl.lines import opening_lines
from projector.agents.jsonl.parse import Envelope
from projector.agents.protocol import Reader, Tell, Transcript
from projector.base.errors import NeedsConverting

COMPACTION = b'"compacted"'
ENVELOPE = Envelope(keys=("type", "timestamp", "payload"), embedding=("input",))
_SINGLE_JSON = rb'\s*\{\s*"session"\s*:\s*\{'
_RECORD_TYPE = rb'"type": ?"(?:session_meta|response_item|event_msg|turn_context)"'
_BARE = (b'"instructions"', b'"id"', b'"timestamp"')  # the first generation's first line


def recognises(head: bytes) -> bool:
    """Raises for the one form of its files that we don't read."""
    if re.match(_SINGLE_JSON, head):
        raise NeedsConverting(
            "a Codex session in the single JSON file of early 2025; convert it with: "
            "jq -c '.session, .items[]' FILE > session.jsonl"
        )
    lines = opening_lines(head)
    if b'"parentUuid"' in lines[0]:
        return False
    if all(key in lines[0] for key in _BARE) and b'"type"' not in lines[0]:
        return True
    return any(b'"payload"' in line and re.search(_RECORD_TYPE, line) for line in lines)


def reader(transcript: Transcript | None, tell: Tell) -> Reader:
    from projector.agents.codex.reader import CodexReader

    return CodexReader(transcript, tell)
