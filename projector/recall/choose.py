"""Find the session that the person means."""

import os
from collections.abc import Iterable
from itertools import islice
from pathlib import Path

from projector import agents
from projector.agents.files import stem
from projector.bundle.model import is_safe_id
from projector.errors import ProjectorError
from projector.recall.catalog import label, line_for, short_ids
from projector.recall.fresh import FreshStore
from projector.store import terminals
from projector.store.location import main_checkout
from projector.store.store import Store
from projector.system.files import read_if_plain

_MOST_CANDIDATES = 10
_MOST_TRANSCRIPTS_TRIED = 5


def fitting(fresh: FreshStore, name: str) -> list[str]:
    """The sessions that have this id, or else that start with it, or else that have this title."""
    sessions = fresh.sessions()
    if name in sessions:
        return [name]
    prefixed = [each for each in sessions if name and each.lower().startswith(name.lower())]
    if len(prefixed) == 1:
        return prefixed
    titled = [each for each in fresh.headers() if name and each.title.casefold() == name.casefold()]
    return sorted({*prefixed, *(header.session for header in titled)})


def named(fresh: FreshStore, name: str) -> str:
    """The one session that fits. Any doubt is an error that lists the candidates."""
    store, matches = fresh.store, fitting(fresh, name)
    if len(matches) == 1:
        return matches[0]
    problem = f"{name!r} fits {len(matches)} sessions:"
    if not matches:
        matches = [session for session in store.files() if _mentions(store, session, name)]
        problem = f"no session is called {name!r}; these mention it:"
    if not matches:
        matches = list(fresh.sessions())
        problem = f"no session is called {name!r} in {store.folder}"
        if matches:
            problem += "; the newest are:"
    ids, wanted = short_ids(fresh.sessions()), set(matches)
    shown = [each for each in fresh.headers() if each.session in wanted][:_MOST_CANDIDATES]
    lines = [f"  {line_for(each, ids[each.session], label(each, store))}" for each in shown]
    raise ProjectorError("\n".join([problem, *lines]))


def _mentions(store: Store, session: str, words: str) -> bool:
    text = read_if_plain(store.path(session)).decode("utf-8", "replace").lower()
    return all(word in text for word in words.lower().split())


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
        discover_latest(fresh)
    others = (header.session for header in fresh.headers() if header.session != current)
    return next(others, None)


def discover_latest(fresh: FreshStore) -> None:
    """Not just the first: a file that was copied or only reopened is newer than its last record."""
    current = agents.caller().session
    _discover(fresh, (path for path in own_transcripts(fresh.store) if stem(path) != current))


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
