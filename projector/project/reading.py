"""A session's bundle with its notes: the kept ones, or else those of a fresh reading."""

from contextlib import suppress
from typing import NamedTuple

from projector.agents.lookup import transcript_of
from projector.base.errors import ProjectorError
from projector.base.settings import Settings
from projector.extract.projection import Options, Projection, project_file
from projector.masking.gate import Gate
from projector.model.bundle import Bundle, is_safe_id
from projector.model.bundle_codec import change_texts
from projector.model.masking import mask_notes
from projector.model.notes import Notes
from projector.model.notes_codec import Kept
from projector.store import notes as kept_notes
from projector.store.stamps import stamp_of
from projector.store.store import Store


class Reading(NamedTuple):
    bundle: Bundle
    notes: Notes | None = (
        None  # None if none are kept, and there is no transcript to take them from
    )


def with_notes(bundle: Bundle, projection: Projection | None, kept: Kept | None = None) -> Reading:
    """`bundle` loses the secrets that only the notes give away, so it must have been saved."""
    if projection is None or projection.draft is None:
        return Reading(bundle)
    # The file may have become another session's, or another conversation's under the same id.
    is_same_session = projection.bundle.header.session == bundle.header.session
    if not is_same_session or not projection.draft.shares_a_prompt_with(bundle):
        return Reading(bundle)
    notes = projection.draft.notes(bundle, kept.notes if kept else None)
    if projection.gate.known:
        change_texts(bundle, projection.gate.hide_known)
    return Reading(bundle, notes)


def read_again(
    bundle: Bundle, settings: Settings, options: Options = Options()
) -> Projection | None:
    """The transcript of a bundle that is already made, noted up to that bundle's end."""
    transcript = transcript_of(bundle.header) if settings.replies else None
    options = options._replace(cwd=bundle.header.cwd, takes_notes=True, until=bundle.header.end)
    with suppress(ProjectorError):
        return project_file(transcript, settings, options) if transcript else None
    return None


def kept_of(bundle: Bundle, store: Store) -> Kept | None:
    session = bundle.header.session
    is_quoted = store.settings.replies and is_safe_id(session)
    return kept_notes.read(store, session) if is_quoted else None


def reading_of(
    bundle: Bundle, store: Store, projection: Projection | None = None, options: Options = Options()
) -> Reading:
    """`projection` spares a reading, if the caller has made one."""
    kept = kept_of(bundle, store)
    transcript = transcript_of(bundle.header) if kept else None
    is_current = kept and transcript and kept.stamp == stamp_of(transcript, store.settings)
    if kept and is_current and kept.notes.end == bundle.header.end:
        return Reading(bundle, kept.notes)
    if projection is None and not is_current:
        projection = read_again(bundle, store.settings, options)
    is_behind = kept and projection and projection.bundle.header.end < kept.notes.end
    reading = with_notes(bundle, None if is_behind else projection, kept)
    if reading.notes or not kept:
        return reading
    return from_kept(bundle, kept, store.settings)


def from_kept(bundle: Bundle, kept: Kept, settings: Settings) -> Reading:
    """Anyone may have written them, so they are masked as if they were new."""
    if "" < kept.notes.end < bundle.header.end:  # the session went on after keeping stopped
        kept.notes.lacks_steps = kept.notes.lacks_end = True
    gate = Gate(settings.patterns).for_session()
    mask_notes(kept.notes, gate)
    if gate.known:
        change_texts(bundle, gate.hide_known)
    return Reading(bundle, kept.notes)
