"""A session's bundle with its notes."""

from contextlib import suppress
from typing import NamedTuple

from projector.agents.lookup import transcript_of
from projector.bundle.codec import change_texts
from projector.bundle.model import Bundle
from projector.errors import ProjectorError
from projector.notes.model import Notes
from projector.settings import Settings
from projector.triage.projection import Options, Projection, project_file


class Reading(NamedTuple):
    bundle: Bundle
    notes: Notes | None = None  # None if there is no transcript to take them from


def with_notes(bundle: Bundle, projection: Projection | None) -> Reading:
    """`bundle` loses the secrets that only the notes give away, so it must have been saved."""
    if projection is None or projection.draft is None:
        return Reading(bundle)
    # The file may have become another session's, or another conversation's under the same id.
    is_same_session = projection.bundle.header.session == bundle.header.session
    if not is_same_session or not projection.draft.shares_a_prompt_with(bundle):
        return Reading(bundle)
    notes = projection.draft.notes(bundle)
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


def reading_of(bundle: Bundle, settings: Settings) -> Reading:
    return with_notes(bundle, read_again(bundle, settings))
