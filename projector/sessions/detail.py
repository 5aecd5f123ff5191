"""What stands behind a pointer, for `show --line`."""

from pathlib import Path
from typing import NamedTuple

from projector.agents.events import Typed
from projector.agents.protocol import Passage, Role
from projector.bundle.model import Action, Bundle, Compaction, Prompt
from projector.errors import ProjectorError
from projector.gate import Gate
from projector.masking.values import MASK
from projector.sessions.rereading import Rereading, transcript_of
from projector.settings import Settings

_LINES_TO_SUMMARY = 20
_LABEL_CHARS = 100


class Part(NamedTuple):
    label: str
    text: str


def detail_of(bundle: Bundle, line: int, settings: Settings) -> list[Part]:
    """The line's texts, whole and masked, or else what the bundle kept of them."""
    transcript = transcript_of(bundle.header) if settings.replies else None
    parts = _read(transcript, bundle, line, settings.gate.for_session()) if transcript else None
    if parts is not None:
        return parts or [Part("no text", "")]
    cause = "has changed, or has no such line" if transcript else "is gone"
    if not settings.replies:
        cause = "is not quoted, since `replies` is false"
    kept = [prompt.prompt for prompt in bundle.prompts if prompt.line == line]
    if not kept:
        raise ProjectorError(f"line {line} can't be shown: the transcript {cause}")
    return [Part(f"as the bundle has it (the transcript {cause})", text) for text in kept]


def _read(transcript: Path, bundle: Bundle, wanted: int, gate: Gate) -> list[Part] | None:
    pointed: list[Prompt | Compaction] = [
        entry for entry in bundle.entries if not isinstance(entry, Action) and entry.line == wanted
    ]
    is_compaction = any(isinstance(entry, Compaction) for entry in pointed)
    reading = Rereading(transcript, bundle, gate, only_the_end=False)
    found: list[Passage] = []
    holds_the_pointer = is_lone_secret = False
    for line, time, events, passages in reading:
        if line == wanted and (not pointed or time in (pointed[0].ts, "")):
            holds_the_pointer = True
            is_lone_secret = any(isinstance(each, Typed) and each.secrets for each in events)
            found += passages
        elif is_compaction and 0 < line - wanted <= _LINES_TO_SUMMARY:
            found = [each for each in passages if each.role is Role.SUMMARY] or found
    if not reading.is_same_session or not holds_the_pointer:
        return None
    if is_lone_secret:  # which may be too short to be hidden elsewhere
        return [Part(Role.PERSON.value, MASK)]
    hidden = {Role.REASONING, Role.CONTENT}
    if any(each.role is Role.PERSON for each in found):
        hidden.add(Role.MACHINE)  # an editor's context, beside the typed words
    shown = [each for each in found if each.role not in hidden and each.text.strip()]
    texts = [gate.mask(each.text.strip()) for each in shown]
    labels = [gate.line(each.tool or each.role.value, _LABEL_CHARS) for each in shown]
    return [Part(label, gate.hide_known(text)) for label, text in zip(labels, texts, strict=True)]
