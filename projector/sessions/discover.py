"""Find a project's transcripts, and project those that no hook has."""

import os
from collections.abc import Iterable
from pathlib import Path

from projector import agents
from projector.agents.files import session_in_name
from projector.bundle.model import is_safe_id
from projector.sessions.fresh import FreshStore
from projector.store.location import main_checkout
from projector.store.store import Store
from projector.system import git

MOST_TRANSCRIPTS_TRIED = 200


def discover_named(fresh: FreshStore, name: str) -> None:
    """Project the session that `name` starts the id of, if the hook never did."""
    if is_safe_id(name) and not any(session.startswith(name) for session in fresh.sessions()):
        for path in own_transcripts(fresh.store, in_every_worktree=True):
            if session_in_name(path).startswith(name) and belongs(path, fresh.store):
                fresh.catch_up(path)


def discover_all(fresh: FreshStore) -> None:
    for path in own_transcripts(fresh.store, in_every_worktree=True)[:MOST_TRANSCRIPTS_TRIED]:
        if belongs(path, fresh.store):
            fresh.catch_up(path)


def own_transcripts(
    store: Store, here: Path | None = None, in_every_worktree: bool = False
) -> list[Path]:
    """Those that may be this project's or its worktrees', the newest first. See `belongs`."""
    if not store.project:
        return []
    root = git.root_of(here) if here else None
    found = _transcripts_of({store.project, root or store.project})
    if in_every_worktree or not found:
        found |= _transcripts_of(git.linked_worktrees(store.project))
    return sorted(found, key=lambda path: (os.path.getmtime(path), path.name), reverse=True)


def _transcripts_of(folders: Iterable[Path]) -> set[Path]:
    return {path for folder in folders for path in agents.transcripts(folder) if path.is_file()}


def belongs(transcript: Path, store: Store) -> bool:
    try:
        project = agents.project_of(transcript)
    except OSError:
        return False
    return project is not None and project.is_absolute() and main_checkout(project) == store.project
