"""The one step in which notes are masked, and only then cut."""

import re
from collections.abc import Callable

from projector.base.text import ELLIPSIS, keep_ends, one_line
from projector.masking import exposed
from projector.masking.gate import Gate
from projector.masking.values import MASK
from projector.model.bundle import Bundle
from projector.model.notes import Message, Notes, Step

LONGEST_TEXT = 16_000
# A pattern that matched one of these would break the notes, so each is only held to its form. Any
# other field is masked, also one that is added later.
_STRUCTURAL = frozenset({"ts", "commit", "end", "fingerprints"})
_FORM = re.compile(r"[\da-zTZ:.+ -]*")
_MOST_COMPARED = 50


def mask_notes(notes: Notes, gate: Gate) -> None:
    """One text may teach the gate a secret that an earlier one holds bare, so it goes twice."""
    _change_texts(notes, gate.mask)
    _change_texts(notes, lambda text: keep_ends(gate.hide_known(text), LONGEST_TEXT))


def _change_texts(notes: Notes, change: Callable[[str], str]) -> None:
    records: list[Notes | Message | Step] = [notes, *notes.messages, *notes.steps]
    for record in records:
        for name in record.__dataclass_fields__:
            value = getattr(record, name)
            if not value or type(value) is not str:
                continue
            if name not in _STRUCTURAL or not _FORM.fullmatch(value):
                setattr(record, name, change(value))


def secrets_behind_masks(bundle: Bundle, kept: Notes | None, unmasked: Notes) -> list[str]:
    """A trimmed transcript may have lost what told its secrets, but the store has their masks."""
    if all(prompt.line for prompt in bundle.prompts):
        return []
    texts = [each.prompt for each in bundle.prompts] + [each.target for each in bundle.actions]
    texts = (texts_of(kept) if kept else []) + texts
    pieces = [one_line(piece) for text in texts if MASK in text for piece in text.split(ELLIPSIS)]
    telling = [piece for piece in pieces if MASK in piece and piece.strip(f"{MASK} ")]
    wholes = texts_of(unmasked)
    secrets = []
    for masked in list(dict.fromkeys(telling))[-_MOST_COMPARED:]:
        for whole in wholes:
            secrets += exposed.behind_masks(masked, one_line(whole))
    return secrets


def texts_of(notes: Notes) -> list[str]:
    return [each.text for each in notes.messages] + [each.target for each in notes.steps]
