"""How to know an export of OpenCode's, and the lines that we make of a session."""

import re

from projector.agents.jsonl.parse import Envelope
from projector.agents.protocol import Reader, Tell, Transcript

OPENING = "opencode.session"
COMPACTION = b'{"type":"compaction"'
ENVELOPE = Envelope(keys=("type", "message"))
_EXPORT = rb'\s*\{\s*"info"\s*:\s*\{'


def recognises(head: bytes) -> bool:
    return head.startswith(f'{{"type":"{OPENING}"'.encode()) or re.match(_EXPORT, head) is not None


def reader(transcript: Transcript | None, tell: Tell) -> Reader:
    from projector.agents.opencode.reader import OpenCodeReader

    return OpenCodeReader(tell)
