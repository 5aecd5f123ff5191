"""Find the session that the person means, and bring its bundle up to date."""

import os
from collections.abc import Iterable
from contextlib import suppress
from itertools import islice
from pathlib import Path

from projector.bundle.model import Bundle
from projector.capture.session import Destination, refresh
from projector.errors import ProjectorError
from projector.reading.peek import project_of
from projector.reading.sessions import LONGEST_FOLDER_NAME, find_transcript, folder_name, is_safe_id, stem, transcripts
from projector.recall.catalog import headers, line_for, short_ids
from projector.recall.search import search_words
from projector.store import stamps, terminals
from projector.store.location import main_checkout
from projector.tokens.count import Counter

_MOST_CANDIDATES = 10
_LONGEST_CHAIN = 50
_MOST_TRANSCRIPTS_TRIED = 5


def named(to: Destination, name: str) -> str:
    """An id, a unique prefix of one, or a title."""
    sessions = to.store.files()
    if name in sessions:
        return name
    prefixed = [session for session in sessions if name and session.lower().startswith(name.lower())]
    if len(prefixed) == 1:
        return prefixed[0]
    known = headers(to)
    titled = [header.session for header in known if header.title and header.title.casefold() == name.casefold()]
    if not prefixed and len(titled) == 1:
        return titled[0]
    if matches := {*prefixed, *titled}:
        problem = f"{name!r} fits {len(matches)} sessions:"
    elif matches := {hit.header.session for hit in search_words(to, name.split())}:
        problem = f"no session is called {name!r}; these mention it:"
    else:
        matches = set(sessions)
        problem = f"no session is called {name!r} in {to.store.folder}" + "; the newest are:" * bool(known)
    ids = short_ids(sessions)
    candidates = [f"  {line_for(header, ids[header.session])}" for header in known if header.session in matches]
    raise ProjectorError("\n".join([problem, *candidates[:_MOST_CANDIDATES]]))


def latest(to: Destination, counter: Counter, discover: bool) -> str | None:
    """The session that this terminal just cleared, else the newest that is not the one asking."""
    current = os.environ.get("CLAUDE_CODE_SESSION_ID")
    if (note := terminals.last_cleared(to.store)) and note.successor in ("", current or note.successor):
        catch_up(to, counter, find_transcript(note.session, note.transcript))
        for session in (note.session, note.before):
            if session != current and session in to.store.files():
                return session
    if discover:
        # Not just the first: a file that was copied or only reopened is newer than its last record.
        _discover(to, counter, (path for path in own_transcripts(to) if stem(path) != current))
    return next((header.session for header in headers(to, masked=False) if header.session != current), None)


def discover_named(to: Destination, counter: Counter, name: str) -> None:
    """Project the session that `name` starts the id of, if the hook never did."""
    if is_safe_id(name) and not any(session.startswith(name) for session in to.store.files()):
        _discover(to, counter, (path for path in own_transcripts(to) if path.name.startswith(name)))


def _discover(to: Destination, counter: Counter, candidates: Iterable[Path]) -> None:
    catch_up(to, counter, *(path for path in islice(candidates, _MOST_TRANSCRIPTS_TRIED) if belongs(path, to)))


def own_transcripts(to: Destination) -> list[Path]:
    """Those that may be this project's or its worktrees', the newest first. `belongs` confirms one."""
    if not to.store.project:
        return []
    name = folder_name(str(to.store.project))
    found = [path for path in transcripts(name) if path.is_file()]
    was_cut = len(name) == LONGEST_FOLDER_NAME
    near = [path for path in found if path.parent.name == name or was_cut or "-worktrees-" in path.parent.name]
    return sorted(near, key=os.path.getmtime, reverse=True)


def belongs(transcript: Path, to: Destination) -> bool:
    with suppress(OSError):
        return (project := project_of(transcript)) is not None and main_checkout(project) == to.store.project
    return False


def catch_up(to: Destination, counter: Counter, *paths: Path | None) -> None:
    """Project those that have changed. What is stored can still be loaded if this fails."""
    unchanged = stamps.current(to.store)
    for path in filter(None, paths):
        with suppress(ProjectorError, OSError):
            if stamps.stamp_of(path, to.gate) not in unchanged:
                refresh(path, to, counter)


def with_ancestry(to: Destination, session: str) -> tuple[Bundle, list[Bundle]]:
    """The bundle, and those that it carried on from, the oldest first."""
    chain: dict[str, Bundle] = {}
    bundle: Bundle | None = to.store.read(session, to.gate.mask)
    while bundle and len(chain) < _LONGEST_CHAIN:
        chain[bundle.header.session] = bundle
        bundle = _first_readable(to, (each for each in reversed(bundle.header.loaded) if each not in chain))
    latest, *earlier = chain.values()
    return latest, earlier[::-1]


def _first_readable(to: Destination, sessions: Iterable[str]) -> Bundle | None:
    for session in sessions:
        with suppress(ProjectorError):
            return to.store.read(session, to.gate.mask)
    return None
