"""How to know one of Copilot CLI's files."""

import re

from projector.agents.jsonl.lines import opening_lines
from projector.agents.jsonl.parse import Envelope
from projector.agents.protocol import Reader, Tell, Transcript

COMPACTION = b'"session.compaction_complete"'
ENVELOPE = Envelope(keys=("type", "data", "timestamp"), embedding=("arguments",))
_RECORD = rb'\s*\{\s*"type": ?"(?:session\.start|user\.message|assistant\.\w+|tool\.execution_\w+)"'


def recognises(head: bytes) -> bool:
    lines = opening_lines(head)
    return b'"copilotVersion"' in lines[0] or any(re.match(_RECORD, line) for line in lines)


def reader(transcript: Transcript | None, tell: Tell) -> Reader:
    from projector.agents.copilot.reader import CopilotReader

    return CopilotReader(transcript, tell)
