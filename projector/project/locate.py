"""Open what a person names: a session of any known project, or the path of a file."""

import os
from pathlib import Path

from projector.agents.lookup import transcript_at
from projector.base.errors import ProjectorError, naming
from projector.extract.projection import Options, project_file
from projector.model.bundle_codec import from_json, is_header
from projector.project import choose
from projector.project.choose import Located
from projector.project.discover import discover_named
from projector.project.fresh import FreshStore
from projector.project.location import all_stores
from projector.project.reading import Reading, reading_of, with_notes
from projector.store.store import Store, read_bundle

_LONGEST_HEADER = 1 << 20


def locate(here: FreshStore, name: str, only_here: bool) -> Located | None:
    """None if no store that was looked in has any session at all."""
    if not only_here:
        discover_named(here, name)
    if only_here or choose.fitting(here, name):
        return Located(here, choose.named(here, name)) if here.sessions() else None
    others = [
        here.with_store(store)
        for store in all_stores(here.store)
        if store.folder != here.store.folder
    ]
    found = [Located(each, session) for each in others for session in choose.fitting(each, name)]
    sessions = sorted({each.session for each in found})
    if len(sessions) > 1:
        raise ProjectorError(
            f"{name!r} fits sessions of other projects: {', '.join(sessions[:10])}"
        )
    if found:
        return found[0]
    return Located(here, choose.named(here, name)) if here.sessions() else None


def is_a_path(name: str, store: Store) -> bool:
    """A file that happens to be called like a session does not hide that session."""
    looks_like_one = name.endswith((".jsonl", ".gz", ".zst"))
    is_a_session = any(session.startswith(name) for session in store.files())
    return looks_like_one or (os.path.isfile(name) and not is_a_session)


def opened_file(path: Path, store: Store, takes_notes: bool = False) -> Reading:
    """A bundle or a transcript, such as a colleague's. Nothing is stored."""
    with naming(path), open(path, "rb") as file:
        first = from_json(file.readline(_LONGEST_HEADER)) or {}
    if is_header(first):
        bundle = read_bundle(path, store.gate)
        beside = store._replace(folder=path.parent)
        return reading_of(bundle, beside) if takes_notes else Reading(bundle)
    options = Options(takes_notes=takes_notes and store.settings.replies)
    projection = project_file(transcript_at(path), store.settings, options)
    if projection.is_empty:
        raise ProjectorError(f"{path}: nothing to keep")
    return with_notes(projection.bundle, projection)
