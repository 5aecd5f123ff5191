"""Gather from the disk what a session's view needs, and have it rendered."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from projector.agents import find_transcript
from projector.bundle.model import Bundle, Header
from projector.errors import ProjectorError
from projector.gate import Gate
from projector.recall.excerpts import read_replies
from projector.recall.worktree import look
from projector.settings import Settings
from projector.text import utf16_length
from projector.tokens.count import TokenCounter
from projector.triage.projection import project_file
from projector.view.actions import files_in_play
from projector.view.facts import Facts, Replies
from projector.view.prompts import short_recent
from projector.view.render import render

BUDGET = 4000
_MOST_CHARS_A_TOKEN = 20


def view_of(
    bundle: Bundle,
    settings: Settings,
    counter: TokenCounter,
    budget: int = BUDGET,
    max_chars: int | None = None,
    earlier: Sequence[Bundle] = (),
    show_options: str = "",
) -> str:
    def fits(text: str) -> bool:
        if len(text) > budget * _MOST_CHARS_A_TOKEN:
            return False
        if max_chars is not None and utf16_length(text) > max_chars:
            return False
        return counter.at_most(text, budget)

    worktree = look(bundle.header, files_in_play(bundle))
    worktree = worktree._replace(branch=settings.gate.mask(worktree.branch))
    replies = _replies(bundle, settings)
    return render(Facts(bundle, earlier, replies, worktree, show_options), fits)


def transcript_of(header: Header) -> Path | None:
    found = find_transcript(header.session, header.transcript)
    return found if found and found.is_file() else None


def session_gate(transcript: Path, settings: Settings) -> Gate:
    """A gate that knows the secrets of this transcript."""
    settings = settings.for_session()
    with suppress(ProjectorError):
        project_file(transcript, settings)
    return settings.gate


def _replies(bundle: Bundle, settings: Settings) -> Replies | None:
    transcript = transcript_of(bundle.header)
    if not transcript:
        return None
    times = {prompt.line: prompt.ts for prompt in short_recent(bundle)}
    try:
        return read_replies(transcript, times, session_gate(transcript, settings))
    except OSError:
        return None
