"""Find a project's transcripts, and project those that no hook has."""

from collections.abc import Iterable
from pathlib import Path

from projector.agents.lookup import transcripts
from projector.agents.protocol import Transcript
from projector.bundle.model import is_safe_id
from projector.sessions.fresh import FreshStore
from projector.store.store import Store
from projector.system import git
from projector.system.checkouts import main_checkout

MOST_TRANSCRIPTS_TRIED = 200


def discover_named(fresh: FreshStore, name: str) -> None:
    """Project the session that `name` starts the id of, if the hook never did."""
    if is_safe_id(name) and not any(session.startswith(name) for session in fresh.sessions()):
        for transcript in own_transcripts(fresh.store, in_every_worktree=True):
            if transcript.session.startswith(name) and belongs(transcript, fresh.store):
                fresh.catch_up(transcript)


def discover_all(fresh: FreshStore) -> None:
    for transcript in own_transcripts(fresh.store, in_every_worktree=True)[:MOST_TRANSCRIPTS_TRIED]:
        if belongs(transcript, fresh.store):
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
    return {each.place: each for folder in folders for each in transcripts(folder)}


def belongs(transcript: Transcript, store: Store) -> bool:
    try:
        project = transcript.project
    except OSError:
        return False
    return project is not None and project.is_absolute() and main_checkout(project) == store.project
