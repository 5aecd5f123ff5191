"""What stands behind a pointer, for `show --line`."""

from typing import NamedTuple

from projector.agents.events import Event, Passage, Role, Typed
from projector.agents.lookup import transcript_of
from projector.base.errors import ProjectorError
from projector.base.settings import Settings
from projector.base.text import joined
from projector.extract.projection import Options, Projection
from projector.masking.values import MASK
from projector.model.bundle import Action, Bundle, Compaction
from projector.model.notes import Notes, Speaker
from projector.model.notes_codec import Kept
from projector.model.tools import Kind
from projector.project.reading import from_kept, kept_of, read_again, with_notes
from projector.store.store import Store

_LINES_TO_SUMMARY = 20
_LABEL_CHARS = 100
_WITHDRAWN = "taken back, or sent again later"


class Part(NamedTuple):
    label: str
    text: str


def detail_of(bundle: Bundle, line: int, store: Store) -> list[Part]:
    """The line's texts, whole and masked, or else what the notes or the bundle kept of them."""
    kept = kept_of(bundle, store)
    parts = _read(bundle, line, store.settings, kept)
    if parts is not None:
        return parts or [Part("no text", "")]
    cause = "has changed, or has no such line" if transcript_of(bundle.header) else "is gone"
    if not store.settings.replies:
        cause = "is not quoted, since `replies` is false"
    notes = from_kept(bundle, kept, store.settings).notes if kept else None
    if notes and (parts := _noted(notes, bundle, line)):
        source = f"as the notes have it (the transcript {cause})"
        return [Part(f"{label}, {source}", text) for label, text in parts]
    prompts = [prompt.prompt for prompt in bundle.prompts if prompt.line == line]
    if not prompts:
        raise ProjectorError(f"line {line} can't be shown: the transcript {cause}")
    return [Part(f"as the bundle has it (the transcript {cause})", text) for text in prompts]


def _noted(notes: Notes, bundle: Bundle, line: int) -> list[Part]:
    is_compaction = any(isinstance(e, Compaction) and e.line == line for e in bundle.entries)
    parts = []
    for message in notes.messages:
        is_its_summary = is_compaction and message.speaker is Speaker.SUMMARY
        if message.line == line or (
            is_its_summary and 0 < message.line - line <= _LINES_TO_SUMMARY
        ):
            parts.append(Part(message.speaker.value, message.text))
    for step in notes.steps:
        if step.line == line:
            parts.append(Part(step.tool, step.target))
            printed = joined("\n", step.commit_lines, step.push_line, step.output)
            parts += [Part("from its output", printed)] if printed else []
    return parts


def _read(bundle: Bundle, wanted: int, settings: Settings, kept: Kept | None) -> list[Part] | None:
    pointed = [e for e in bundle.entries if not isinstance(e, Action) and e.line == wanted]
    is_compaction = any(isinstance(entry, Compaction) for entry in pointed)
    events: list[Event] = []

    def take(line: int, event: Event) -> None:
        is_a_summary = isinstance(event, Passage) and event.role is Role.SUMMARY
        is_its_summary = is_compaction and is_a_summary and 0 < line - wanted <= _LINES_TO_SUMMARY
        if line == wanted or is_its_summary:
            events.append(event)

    projection = read_again(bundle, settings, Options(on_event=take))
    # Masking the notes teaches the gate the last of the session's secrets.
    if (
        not projection
        or not with_notes(bundle, projection, kept).notes
        or wanted > projection.lines
    ):
        return None
    if pointed and not any(getattr(event, "ts", None) == pointed[0].ts for event in events):
        return None
    if any(isinstance(event, Typed) and event.secrets for event in events):
        return [Part(Role.PERSON.value, MASK)]  # which may be too short to be hidden elsewhere
    is_withdrawn = any(line == wanted for line, _ in projection.dismissed)
    return _parts([each for each in events if isinstance(each, Passage)], is_withdrawn, projection)


def _parts(passages: list[Passage], is_withdrawn: bool, projection: Projection) -> list[Part]:
    gate, parts = projection.gate, []
    for passage in passages:
        if passage.text.strip() and passage.role not in (Role.REASONING, Role.CONTENT):
            label = gate.line(passage.tool or passage.role.value, _LABEL_CHARS)
            if is_withdrawn and passage.kind is Kind.PROMPT:
                label = _WITHDRAWN  # and it may have turned out to be a machine's
            parts.append(Part(label, gate.mask(passage.text.strip())))
    return [Part(label, gate.hide_known(text)) for label, text in parts]
