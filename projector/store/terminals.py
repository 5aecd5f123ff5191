"""Which session each terminal last cleared. Nothing else ties a session to the one before it."""

import hashlib
import json
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from projector import agents
from projector.store.store import Store
from projector.system.files import make_private_folder, read_if_plain, write_atomically
from projector.system.folders import data_folder

EXPIRY_SECONDS = 24 * 3600  # process ids come round again
_HANDOVER_SECONDS = 120


class Cleared(NamedTuple):
    session: str
    transcript: str
    at: float
    before: str = ""  # the one cleared before it, for when this one had nothing to keep
    successor: str = ""


def note_clear(store: Store, session: str, transcript: str) -> None:
    before = ""
    if earlier := last_cleared(store):
        was_kept = store.path(earlier.session).exists()
        before = earlier.session if was_kept else earlier.before
    _write(store, Cleared(session, transcript, time.time(), before))


def last_cleared(store: Store) -> Cleared | None:
    path = _path(store)
    if not path:
        return None
    with suppress(OSError, ValueError, TypeError):
        note = Cleared(*json.loads(read_if_plain(path)))
        if 0 <= time.time() - note.at < EXPIRY_SECONDS:
            return note
    return None


def hand_over(store: Store, successor: str) -> Cleared | None:
    """The session that `successor` replaces. The hook may not have run, so an old note is none."""
    note = last_cleared(store)
    if not note or note.successor not in ("", successor):
        return None
    if time.time() - note.at > _HANDOVER_SECONDS:
        return None
    _write(store, note._replace(successor=successor))
    return note


def _path(store: Store) -> Path | None:
    terminal = agents.caller().terminal
    if not terminal:
        return None
    name = hashlib.sha256(ascii((terminal, str(store.folder))).encode()).hexdigest()[:24]
    return data_folder() / "terminals" / name


def _write(store: Store, note: Cleared) -> None:
    if path := _path(store):
        make_private_folder(data_folder())
        make_private_folder(path.parent)
        write_atomically(path, json.dumps(note).encode())
        for other in path.parent.iterdir():
            with suppress(OSError):
                if time.time() - other.stat().st_mtime > EXPIRY_SECONDS:
                    other.unlink()
