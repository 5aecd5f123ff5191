"""The public functions. Everything that `projector` does not export is private."""

import os
from pathlib import Path

from projector.bundle.codec import decode, encode
from projector.bundle.model import Bundle
from projector.errors import ProjectorError
from projector.masking.gate import Gate
from projector.masking.settings import load_gate
from projector.recall.view import BUDGET, render
from projector.store import store
from projector.store.location import terminal_project
from projector.tokens.count import Counter
from projector.triage.projection import project_file


def project(transcript: str | os.PathLike[str]) -> Bundle:
    """Project a transcript without storing anything. Raises ProjectorError if there is no bundle to give."""
    projection = project_file(Path(transcript), _gate())
    if projection.is_empty:
        raise ProjectorError(f"{transcript}: nothing to keep")
    return projection.bundle


def read_bundle(path: str | os.PathLike[str]) -> Bundle:
    """Read a stored bundle, masked by today's rules."""
    return store.read_bundle(Path(path), _gate().mask)


def render_view(bundle: Bundle, *, budget: int = BUDGET, max_chars: int | None = None) -> str:
    """The view that `load` prints, within `budget` tokens and `max_chars` UTF-16 units."""
    gate = _gate()
    return render(decode(encode(bundle).split(b"\n"), gate.mask), gate, Counter(), budget, max_chars)


def _gate() -> Gate:
    return load_gate(terminal_project())
