"""On SessionStart, put the view of the work so far into the new context."""

import json

from projector.capture.session import Destination, refresh
from projector.hook.event import HookEvent
from projector.masking.gate import keep_start
from projector.reading.sessions import find_transcript
from projector.recall.catalog import label
from projector.recall.choose import with_ancestry
from projector.recall.view import render
from projector.store import terminals
from projector.tokens.count import Counter

MOST_CHARS = 10_000  # past this, Claude Code silently swaps the text for a preview


def remount(event: HookEvent, to: Destination, deadline: float) -> bytes:
    if event.agent_id or event.source not in ("clear", "compact"):
        return b""
    session, path = event.session_id, event.transcript_path
    if event.source == "clear":
        if not (note := terminals.hand_over(to.store, event.session_id)):
            return b""
        session, path = note.session, note.transcript
    counter = Counter()
    if transcript := find_transcript(session, path):
        refresh(transcript, to, counter, deadline)
    if session not in to.store.files():
        return b""
    bundle, earlier = with_ancestry(to, session)
    view = render(bundle, to.gate, counter, max_chars=MOST_CHARS, earlier=earlier)
    size = f"{'' if counter.is_exact else '~'}{counter.text(view):,} tokens"
    output = {
        "hookSpecificOutput": {"hookEventName": "SessionStart", "additionalContext": view},
        "systemMessage": f"Remounted session {session[:8]} ({size}): {keep_start(label(bundle.header), 60)}",
    }
    return json.dumps(output).encode() + b"\n"
