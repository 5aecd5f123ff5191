"""The event that Claude Code sends on standard input, which it may leave open."""

import json
import os
import threading
from contextlib import suppress
from typing import NamedTuple

from projector.errors import ProjectorError

_PATIENCE_SECONDS = 1.0
_MOST_BYTES = 8 << 20


class HookEvent(NamedTuple):
    """Named as on the wire. A field that is missing or not a string is empty."""

    hook_event_name: str
    session_id: str
    transcript_path: str
    cwd: str
    reason: str
    source: str
    agent_id: str


def read_event() -> HookEvent:
    received: list[object] = []
    # A thread, because on Windows nothing else can wait on a pipe with a timeout.
    reader = threading.Thread(target=_receive, args=(received,), daemon=True)
    reader.start()
    reader.join(_PATIENCE_SECONDS)
    fields = received[0] if received else None
    if not isinstance(fields, dict):
        raise ProjectorError("no JSON event came on standard input")
    values = map(fields.get, HookEvent._fields)
    return HookEvent._make(
        value if isinstance(value, str) and "\0" not in value else "" for value in values
    )


def _receive(received: list[object]) -> None:
    data = b""
    with suppress(OSError):
        while not received and len(data) < _MOST_BYTES:
            more = os.read(0, 1 << 20)
            if not more:
                return
            data += more
            with suppress(ValueError, RecursionError):
                received.append(json.loads(data.decode(json.detect_encoding(data), "replace")))
