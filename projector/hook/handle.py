"""What the hook does for each event."""

import time
from contextlib import suppress
from pathlib import Path

from projector.agents import caller, find_transcript
from projector.bundle.model import is_safe_id
from projector.capture.session import Result, refresh
from projector.errors import ProjectorError
from projector.gate import Gate
from projector.hook import log
from projector.hook.event import HookEvent, read_event
from projector.store import terminals
from projector.store.location import chosen_store, main_checkout
from projector.store.stamps import stamp_of
from projector.store.store import Store
from projector.tokens.count import TokenCounter

READ_SECONDS = 25.0
REMOUNT_SECONDS = 12.0  # for reading, which leaves time for the view within a timeout of 30
# A /clear or a compaction that comes mid-reply has records land up to 70 ms after the hook starts.
SETTLE_SECONDS = 0.12


def handle(arguments: list[str], started: float) -> bytes:
    """What to print, which is nothing except for a remount. Failures go to the log."""
    gate, name = Gate(), "hook"
    try:
        log.note_run()
        event = read_event()
        name = event.hook_event_name if event.hook_event_name.isalpha() else name
        project = main_checkout(Path(caller().project or event.cwd))
        store = chosen_store(_store_argument(arguments), project)
        gate = store.gate
        if name == "SessionStart":
            from projector.hook.remount import remount

            return remount(event, store, started + REMOUNT_SECONDS)
        if event.reason == "clear" and is_safe_id(event.session_id):
            with suppress(OSError, ProjectorError):
                terminals.note_clear(store, event.session_id, event.transcript_path)
        result = _project(event, store, started)
        if result and result.problem:
            raise ProjectorError(f"{result.bundle} is partial: {result.problem}")
    except Exception as error:
        log.write(gate.line(f"{name}: {log.describe(error)}", 1000))
    return b""


def _store_argument(arguments: list[str]) -> Path | None:
    for word, following in zip(arguments, [*arguments[1:], ""], strict=False):
        if word.startswith("--store="):
            return Path(word.removeprefix("--store="))
        if word == "--store" and following:
            return Path(following)
    return None


def _project(event: HookEvent, store: Store, started: float) -> Result | None:
    """Store what is there at once, then look again for what landed meanwhile."""
    counter, result = TokenCounter(), None
    stamp: str | None = None
    may_be_mid_reply = event.reason == "clear" or event.hook_event_name == "PreCompact"
    for _ in range(3):
        transcript = find_transcript(event.session_id, event.transcript_path)
        before = stamp
        stamp = stamp_of(transcript, store.settings) if transcript else ""
        if stamp == before or time.monotonic() > started + READ_SECONDS / 2:
            break
        if transcript:  # a session in which no prompt was sent has none
            result = refresh(transcript, store, counter, started + READ_SECONDS)
        if may_be_mid_reply:
            time.sleep(max(0.0, started + SETTLE_SECONDS - time.monotonic()))
    return result
