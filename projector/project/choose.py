"""Find the session that the person means."""

import os
import time
from contextlib import suppress
from functools import cache
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from projector import agents
from projector.agents.base import Agent
from projector.agents.lookup import find_transcript, transcript_at
from projector.base import git
from projector.base.checkouts import is_same_folder, main_checkout
from projector.base.errors import ProjectorError
from projector.base.files import read_if_plain
from projector.model.bundle import Header, is_safe_id
from projector.project import terminals
from projector.project.catalog import label, line_for, recency, short_ids
from projector.project.discover import MOST_TRANSCRIPTS_TRIED, belongs, own_transcripts
from projector.project.fresh import FreshStore
from projector.project.location import project_store, was_a_project
from projector.store.store import Store

_MOST_CANDIDATES = 10
_LEAST_TRANSCRIPTS_TRIED = 5
_RECENT_SECONDS = 3600
_SKEW_SECONDS = 3600  # beyond which a session is dated in the future


class Located(NamedTuple):
    fresh: FreshStore
    session: str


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


def latest(fresh: FreshStore, here: Path, discover: bool) -> Located | None:
    """The session that this terminal just cleared, else the person's last one `here`."""
    caller = agents.caller()
    notes = terminals.cleared(caller.terminal)
    holder, preferred = _preferred(fresh, here, discover)
    # After the /clear, the person may have gone on in another agent.
    own = [agent.name for agent in agents.AGENTS if agent.caller().terminal]
    is_anothers = preferred is not None and agents.name_in(preferred) not in own
    went_on = notes and preferred and is_anothers and preferred.end > _spelt(notes[0].at)
    if notes and not went_on and notes[0].successor in ("", caller.session or notes[0].successor):
        for note in notes:
            if note.session not in agents.asking() and was_cleared_here(note, fresh.store):
                fresh.catch_up(find_transcript(note.session, note.transcript))
                if note.session in fresh.sessions():
                    return Located(fresh, note.session)
    return Located(holder, preferred.session) if preferred else None


def _preferred(fresh: FreshStore, here: Path, discover: bool) -> tuple[FreshStore, Header | None]:
    candidates = []
    if discover:
        discover_latest(fresh, here)
        candidates = _in_the_store_beside(fresh, here)
    candidates += [(fresh, header) for header in fresh.headers()]
    asking, preference = agents.asking(), _Preference(fresh.store, here)
    others = [(store, header) for store, header in candidates if header.session not in asking]
    others.sort(key=lambda each: (preference.of(each[1]), recency(each[1])))
    return others[-1] if others else (fresh, None)


def _in_the_store_beside(fresh: FreshStore, here: Path) -> list[tuple[FreshStore, Header]]:
    """Of sessions that start in a subfolder, one agent's are stored there and one's at the root."""
    root = git.root_of(here)
    if root is None or root in (here, Path.home()):
        return []
    found = []
    for project in {main_checkout(here), main_checkout(root)} - {fresh.store.project}:
        with suppress(ProjectorError):  # which `doctor` reports there
            beside = fresh.with_store(project_store(project))
            discover_latest(beside, here)
            found += [(beside, header) for header in beside.headers() if Path(header.cwd) == here]
    return found


def _spelt(moment: float) -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(moment))


def was_cleared_here(note: terminals.Cleared, store: Store) -> bool:
    is_elsewhere = store.project and main_checkout(Path(note.project)) != store.project
    return is_safe_id(note.session) and (not is_elsewhere or note.session in store.files())


class _Preference:
    """What counts before recency, in order."""

    def __init__(self, store: Store, here: Path) -> None:
        self._root = git.root_of(here) if store.project else None
        self._soon = _spelt(time.time() + _SKEW_SECONDS)
        self._is_here = cache(self._is_in_this_worktree)

    def of(self, header: Header) -> tuple[bool, bool, bool]:
        is_here = self._is_here(header.cwd) or self._has_moved_here(header)
        return recency(header)[0] <= self._soon, not header.scripted, is_here

    def _is_in_this_worktree(self, cwd: str) -> bool:
        """A folder that is gone was a worktree, unless it had a store: then it was renamed."""
        if not self._root:
            return True
        if not os.path.isdir(cwd):
            return was_a_project(cwd)
        root = git.root_of(Path(cwd).resolve())
        return root is not None and is_same_folder(root, self._root)

    def _has_moved_here(self, header: Header) -> bool:
        """It began elsewhere, but its transcript is now this folder's."""
        with suppress(ProjectorError, OSError):
            if os.path.isfile(header.transcript):
                project = transcript_at(Path(header.transcript)).project
                if project and project.is_absolute() and project.is_dir():
                    return self._is_here(str(project))
        return False


def discover_latest(fresh: FreshStore, here: Path) -> None:
    """Not just the first: a file that was copied or only reopened is newer than its last record.

    And the newest may all be a script's.
    """
    preference, asking = _Preference(fresh.store, here), agents.asking()
    others = (each for each in own_transcripts(fresh.store, here) if each.session not in asking)
    own = (each for each in others if belongs(each, fresh.store))
    has_a_favourite = False
    for count, transcript in enumerate(islice(own, MOST_TRANSCRIPTS_TRIED), 1):
        fresh.catch_up(transcript)
        header = fresh.header(transcript.session)
        has_a_favourite = has_a_favourite or bool(header and all(preference.of(header)))
        if has_a_favourite and count >= _LEAST_TRANSCRIPTS_TRIED:
            return


def last_of(agent: Agent, fresh: FreshStore, current: str) -> str:
    """The person's last other session in this agent, if it was at work lately."""
    store = fresh.store
    found = agent.places().transcripts(store.project) if store.project else []
    for transcript in sorted(found, key=lambda each: each.changed_at, reverse=True):
        is_recent = time.time() - transcript.changed_at < _RECENT_SECONDS
        if is_recent and transcript.session != current and belongs(transcript, store):
            fresh.catch_up(transcript)
            header = fresh.header(transcript.session)
            if header and not header.scripted:
                return header.session
    return ""
