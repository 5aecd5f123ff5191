"""Find the session that the person means."""

import os
from collections.abc import Iterable
from itertools import islice
from pathlib import Path

from projector import agents
from projector.agents.files import stem
from projector.bundle.model import is_safe_id
from projector.errors import ProjectorError
from projector.recall.catalog import line_for, short_ids
from projector.recall.fresh import FreshStore
from projector.recall.search import search_words
from projector.store import terminals
from projector.store.location import main_checkout
from projector.store.store import Store

_MOST_CANDIDATES = 10
_MOST_TRANSCRIPTS_TRIED = 5


def named(fresh: FreshStore, name: str) -> str:
    """An id, a unique prefix of one, or a title."""
    store, sessions = fresh.store, fresh.sessions()
    if name in sessions:
        return name
    prefixed = [
        session for session in sessions if name and session.lower().startswith(name.lower())
    ]
    if len(prefixed) == 1:
        return prefixed[0]
    known = fresh.headers()
    titled = [
        header.session
        for header in known
        if header.title and header.title.casefold() == name.casefold()
    ]
    if not prefixed and len(titled) == 1:
        return titled[0]
    matches = {*prefixed, *titled}
    problem = f"{name!r} fits {len(matches)} sessions:"
    if not matches:
        matches = {hit.header.session for hit in search_words(store, name.split())}
        problem = f"no session is called {name!r}; these mention it:"
    if not matches:
        matches = set(sessions)
        problem = f"no session is called {name!r} in {store.folder}"
        if known:
            problem += "; the newest are:"
    ids = short_ids(sessions)
    candidates = [
        f"  {line_for(header, ids[header.session])}"
        for header in known
        if header.session in matches
    ]
    raise ProjectorError("\n".join([problem, *candidates[:_MOST_CANDIDATES]]))


def latest(fresh: FreshStore, discover: bool) -> str | None:
    """The session that this terminal just cleared, else the newest that is not the one asking."""
    current = agents.caller().session
    note = terminals.last_cleared(fresh.store)
    if note and note.successor in ("", current or note.successor):
        fresh.catch_up(agents.find_transcript(note.session, note.transcript))
        for session in (note.session, note.before):
            if session != current and session in fresh.sessions():
                return session
    if discover:
        # Not just the first: a file that was copied or only reopened is newer than its last record.
        _discover(fresh, (path for path in own_transcripts(fresh.store) if stem(path) != current))
    others = (header.session for header in fresh.headers() if header.session != current)
    return next(others, None)


def discover_named(fresh: FreshStore, name: str) -> None:
    """Project the session that `name` starts the id of, if the hook never did."""
    if is_safe_id(name) and not any(session.startswith(name) for session in fresh.sessions()):
        own = own_transcripts(fresh.store)
        _discover(fresh, (path for path in own if path.name.startswith(name)))


def _discover(fresh: FreshStore, candidates: Iterable[Path]) -> None:
    for path in islice(candidates, _MOST_TRANSCRIPTS_TRIED):
        if belongs(path, fresh.store):
            fresh.catch_up(path)


def own_transcripts(store: Store) -> list[Path]:
    """Those that may be this project's or its worktrees', the newest first.

    `belongs` confirms one.
    """
    if not store.project:
        return []
    found = [path for path in agents.transcripts(store.project) if path.is_file()]
    return sorted(found, key=os.path.getmtime, reverse=True)


def belongs(transcript: Path, store: Store) -> bool:
    try:
        project = agents.project_of(transcript)
    except OSError:
        return False
    return project is not None and project.is_absolute() and main_checkout(project) == store.project
