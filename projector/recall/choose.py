"""Find the session that the person means, and bring its bundle up to date."""

import os
from collections.abc import Iterable
from contextlib import suppress
from itertools import islice
from pathlib import Path

from projector import agents
from projector.agents.files import stem
from projector.bundle.model import Bundle, is_safe_id
from projector.capture.session import refresh
from projector.errors import ProjectorError
from projector.recall.catalog import headers, line_for, short_ids
from projector.recall.search import search_words
from projector.store import stamps, terminals
from projector.store.location import main_checkout
from projector.store.store import Store
from projector.tokens.count import TokenCounter

_MOST_CANDIDATES = 10
_LONGEST_CHAIN = 50
_MOST_TRANSCRIPTS_TRIED = 5


def named(store: Store, name: str) -> str:
    """An id, a unique prefix of one, or a title."""
    sessions = store.files()
    if name in sessions:
        return name
    prefixed = [
        session for session in sessions if name and session.lower().startswith(name.lower())
    ]
    if len(prefixed) == 1:
        return prefixed[0]
    known = headers(store)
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


def latest(store: Store, counter: TokenCounter, discover: bool) -> str | None:
    """The session that this terminal just cleared, else the newest that is not the one asking."""
    current = agents.caller().session
    note = terminals.last_cleared(store)
    if note and note.successor in ("", current or note.successor):
        catch_up(store, counter, agents.find_transcript(note.session, note.transcript))
        for session in (note.session, note.before):
            if session != current and session in store.files():
                return session
    if discover:
        # Not just the first: a file that was copied or only reopened is newer than its last record.
        _discover(
            store, counter, (path for path in own_transcripts(store) if stem(path) != current)
        )
    return next(
        (header.session for header in headers(store) if header.session != current),
        None,
    )


def discover_named(store: Store, counter: TokenCounter, name: str) -> None:
    """Project the session that `name` starts the id of, if the hook never did."""
    if is_safe_id(name) and not any(session.startswith(name) for session in store.files()):
        _discover(
            store, counter, (path for path in own_transcripts(store) if path.name.startswith(name))
        )


def _discover(store: Store, counter: TokenCounter, candidates: Iterable[Path]) -> None:
    catch_up(
        store,
        counter,
        *(path for path in islice(candidates, _MOST_TRANSCRIPTS_TRIED) if belongs(path, store)),
    )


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


def catch_up(store: Store, counter: TokenCounter, *paths: Path | None) -> None:
    """Project those that have changed. What is stored can still be loaded if this fails."""
    unchanged = stamps.current(store)
    for path in filter(None, paths):
        with suppress(ProjectorError, OSError):
            if stamps.stamp_of(path, store.settings) not in unchanged:
                refresh(path, store, counter)


def with_ancestry(store: Store, session: str) -> tuple[Bundle, list[Bundle]]:
    """The bundle, and those that it carried on from, the oldest first."""
    chain: dict[str, Bundle] = {}
    bundle: Bundle | None = store.read(session)
    while bundle and len(chain) < _LONGEST_CHAIN:
        chain[bundle.header.session] = bundle
        bundle = _first_readable(
            store, (each for each in reversed(bundle.header.loaded) if each not in chain)
        )
    latest, *earlier = chain.values()
    return latest, earlier[::-1]


def _first_readable(store: Store, sessions: Iterable[str]) -> Bundle | None:
    for session in sessions:
        with suppress(ProjectorError):
            return store.read(session)
    return None
