"""On SessionStart, put the view of the work so far into the new context."""

import json
import time
from pathlib import Path

from projector.agents import caller, find_transcript
from projector.agents.codex import Codex
from projector.agents.files import session_in_name
from projector.hook.event import HookEvent
from projector.sessions.catalog import label, short_ids
from projector.sessions.choose import was_cleared_here
from projector.sessions.discover import belongs
from projector.sessions.fresh import FreshStore
from projector.sessions.gather import Room, view_of
from projector.store.store import Store
from projector.system import terminals
from projector.text import keep_start
from projector.tokens.count import TokenCounter
from projector.view.facts import Style

# Past these, Claude Code silently swaps the text for a preview, and Codex drops its middle.
_ROOMS = {"": Room(chars=10_000), "codex": Room(utf8_bytes=10_000)}
_RECENT_SECONDS = 3600
_A_GUESS = "Codex does not tell which session was cleared, so this is the project's last one."


def remount(event: HookEvent, store: Store, deadline: float) -> bytes:
    session, path, notes = event["session_id"], event["transcript_path"], []
    counter = TokenCounter()
    fresh = FreshStore(store, counter, deadline)
    if event["source"] == "clear" and event["agent"] == "codex":
        session, path = _last_of_codex(fresh, session)
        notes.append(_A_GUESS)
    elif event["source"] == "clear":
        note = terminals.hand_over(caller().terminal, session)
        if not note or not was_cleared_here(note, store):
            return b""
        session, path = note.session, note.transcript
    fresh.catch_up(find_transcript(session, path), session)
    if session not in fresh.sessions():
        return b""
    bundle, name = fresh.read(session), short_ids(fresh.sessions())[session]
    fresh.catch_up_before(bundle.header)
    room, style = _ROOMS.get(event["agent"], _ROOMS[""]), Style(show_arguments=name)
    view = view_of(bundle, store, counter, room, style, notes + fresh.notes(session))
    size = f"{'' if counter.is_exact else '~'}{counter.text(view):,} tokens"
    about = keep_start(label(bundle.header, store), 60)
    output = {
        "hookSpecificOutput": {"hookEventName": "SessionStart", "additionalContext": view},
        "systemMessage": f"Remounted session {name} ({size}): {about}",
    }
    return json.dumps(output).encode() + b"\n"


def _last_of_codex(fresh: FreshStore, current: str) -> tuple[str, str]:
    """The id and the path of the person's last other session here, if it was at work lately."""
    store = fresh.store
    found = Codex().transcripts(store.project) if store.project else []
    others: list[Path] = [path for path in found if session_in_name(path) != current]
    for path in sorted(others, key=lambda path: path.stat().st_mtime, reverse=True):
        if time.time() - path.stat().st_mtime < _RECENT_SECONDS and belongs(path, store):
            fresh.catch_up(path)
            header = fresh.header(session_in_name(path))
            if header and not header.scripted:
                return header.session, str(path)
    return "", ""
