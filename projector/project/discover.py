"""Find a project's transcripts, and project those that no hook has."""

import os
from collections.abc import Iterable
from pathlib import Path

from projector.agents.lookup import transcripts
from projector.agents.protocol import Transcript
from projector.base import git
from projector.base.checkouts import is_same_folder, main_checkout
from projector.base.errors import ProjectorError
from projector.model.bundle import is_safe_id
from projector.project.fresh import FreshStore
from projector.store.store import Store

MOST_TRANSCRIPTS_TRIED = 200


def discover_named(fresh: FreshStore, name: str) -> None:
    """Project the session that `name` starts the id of, if the hook never did."""
    if is_safe_id(name) and not any(session.startswith(name) for session in fresh.sessions()):
        for transcript in own_transcripts(fresh.store, in_every_worktree=True):
            if transcript.session.startswith(name) and belongs(transcript, fresh.store):
                fresh.catch_up(transcript)


def own_transcripts(
    store: Store, here: Path | None = None, in_every_worktree: bool = False
) -> list[Transcript]:
    """Those that may be this project's or its worktrees', the newest first. See `belongs`."""
    if not store.project:
        return []
    root = git.root_of(here) if here else None
    found = _transcripts_of({store.project, root or store.project})
    if in_every_worktree or not found:
        found |= _transcripts_of(git.linked_worktrees(store.project))
    return sorted(found.values(), key=lambda each: (each.changed_at, each.place.name), reverse=True)


def _transcripts_of(folders: Iterable[Path]) -> dict[Path, Transcript]:
    """A folder may be named through a link, and git may name a worktree by a relative path."""
    spellings = {each for folder in folders for each in (folder, Path(os.path.realpath(folder)))}
    return {each.place: each for folder in spellings for each in transcripts(folder)}


def belongs(transcript: Transcript, store: Store) -> bool:
    try:
        project = transcript.project
    except (OSError, ProjectorError):
        return False
    if project is None or not project.is_absolute() or store.project is None:
        return False
    return is_same_folder(main_checkout(project), store.project)
