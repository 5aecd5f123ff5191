"""How to know one of Copilot CLI's files."""

import re

from projector.agents.protocol import Reader, Tell, Transcript
from projector.jsonl.parse import Envelope

COMPACTION = b'"session.compaction_complete"'
ENVELOPE = Envelope(keys=("type", "data", "timestamp"), embedding=("arguments",))
_RECORD = rb'\{\s*"type": ?"(?:session\.start|user\.message|assistant\.\w+|tool\.execution_\w+)"'
_OPENING_LINES = 3  # the first may be damaged


def recognises(head: bytes) -> bool:
    lines = head.lstrip().split(b"\n", _OPENING_LINES)[:_OPENING_LINES]
    return b'"copilotVersion"' in lines[0] or any(re.match(_RECORD, line) for line in lines)


def reader(transcript: Transcript | None, tell: Tell) -> Reader:
    from projector.agents.copilot.reader import CopilotReader

    return CopilotReader(transcript, tell)
