"""On SessionStart, put the view of the work so far into the new context."""

import json

from projector.agents import caller, find_transcript
from projector.hook.event import HookEvent
from projector.recall.catalog import label
from projector.recall.choose import was_cleared_here
from projector.recall.fresh import FreshStore
from projector.recall.gather import Room, view_of
from projector.store.store import Store
from projector.system import terminals
from projector.text import keep_start
from projector.tokens.count import TokenCounter

MOST_CHARS = 10_000  # past this, Claude Code silently swaps the text for a preview


def remount(event: HookEvent, store: Store, deadline: float) -> bytes:
    session, path = event["session_id"], event["transcript_path"]
    if event["source"] == "clear":
        note = terminals.hand_over(caller().terminal, session)
        if not note or not was_cleared_here(note, store):
            return b""
        session, path = note.session, note.transcript
    counter = TokenCounter()
    fresh = FreshStore(store, counter, deadline)
    fresh.catch_up(find_transcript(session, path), session)
    if session not in fresh.sessions():
        return b""
    bundle = fresh.read(session)
    view = view_of(bundle, store, counter, Room(chars=MOST_CHARS), notes=fresh.notes(session))
    size = f"{'' if counter.is_exact else '~'}{counter.text(view):,} tokens"
    about = keep_start(label(bundle.header, store), 60)
    output = {
        "hookSpecificOutput": {"hookEventName": "SessionStart", "additionalContext": view},
        "systemMessage": f"Remounted session {session[:8]} ({size}): {about}",
    }
    return json.dumps(output).encode() + b"\n"
