"""Remember which state of its transcript each bundle was made from, to skip unchanged sessions.

The stamps are only a cache. They stay out of the bundle, which depends only on the records.
"""

import hashlib
import os

from projector.agents.places import Transcript
from projector.base.files import read_if_plain, write_atomically
from projector.base.settings import Settings
from projector.base.version import __version__
from projector.store.store import Store

_NAME = ".stamps"


def stamp_of(transcript: Transcript, settings: Settings) -> str:
    """Changes with the transcript, the settings and the release. Empty for a pipe."""
    if not transcript.revision:
        return ""
    patterns = [pattern.pattern for pattern in settings.patterns]
    rules = (__version__, patterns, settings.prompt_chars, settings.command_chars)
    state = (os.path.abspath(transcript.place), transcript.revision, rules)
    return hashlib.sha256(ascii(state).encode()).hexdigest()[:20]


def current(store: Store) -> dict[str, str]:
    """Each stamp with its session, where its bundle and notes are still as they were written."""
    states, stamped = store.states(), _read(store).items()
    return {stamp: session for session, (stamp, state) in stamped if state == states.get(session)}


def record(store: Store, stamps: dict[str, tuple[str, str]]) -> None:
    """Take each session's stamp and the state of its files. The caller holds the lock."""
    merged = _read(store) | stamps
    data = bytearray()
    for session, (stamp, state) in merged.items():
        if stamp:
            data += f"{session} {stamp} {state}\n".encode()
    if data != read_if_plain(store.folder / _NAME):
        write_atomically(store.folder / _NAME, bytes(data))


def _read(store: Store) -> dict[str, tuple[str, str]]:
    text = read_if_plain(store.folder / _NAME).decode("ascii", "replace")
    rows = [line.split() for line in text.splitlines()]
    return {row[0]: (row[1], row[2]) for row in rows if len(row) == 3}
