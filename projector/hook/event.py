"""The event that the client sends on standard input, which it may leave open."""

import json
import os
import sys
import time

from projector.base.errors import ProjectorError

_PATIENCE_SECONDS = 1.0
_MOST_BYTES = 8 << 20


def read_event() -> dict[str, str]:
    """Its fields that are texts."""
    data, deadline = b"", time.monotonic() + _PATIENCE_SECONDS
    while len(data) < _MOST_BYTES and (more := _read(deadline - time.monotonic())):
        data += more
        try:
            fields = json.loads(data.decode(json.detect_encoding(data), "replace"))
        except (ValueError, RecursionError):
            continue
        if isinstance(fields, dict):
            return {name: value for name, value in fields.items() if _is_a_text(value)}
        break
    raise ProjectorError("no JSON event came on standard input")


def _is_a_text(value: object) -> bool:
    return isinstance(value, str) and "\0" not in value


def _read(seconds: float) -> bytes:
    if sys.platform == "win32":
        return _read_in_a_thread(seconds)
    import select

    try:
        is_ready, _, _ = select.select([0], [], [], max(0, seconds))
        return os.read(0, 1 << 20) if is_ready else b""
    except OSError:
        return b""


def _read_in_a_thread(seconds: float) -> bytes:
    """On Windows nothing else can wait on a pipe with a timeout."""
    import threading
    from contextlib import suppress

    received: list[bytes] = []

    def receive() -> None:
        with suppress(OSError):
            received.append(os.read(0, 1 << 20))

    reader = threading.Thread(target=receive, daemon=True)
    reader.start()
    reader.join(max(0, seconds))
    return received[0] if received else b""


def option(arguments: list[str], name: str) -> str:
    for word, following in zip(arguments, [*arguments[1:], ""], strict=False):
        if word.startswith(f"{name}="):
            return word.removeprefix(f"{name}=")
        if word == name:
            return following
    return ""
