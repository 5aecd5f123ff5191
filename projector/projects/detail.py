"""What stands behind a pointer, for `show --line`."""

from typing import NamedTuple

from projector.agents.events import Event, Passage, Role, Typed
from projector.agents.lookup import transcript_of
from projector.base.errors import ProjectorError
from projector.base.text import joined
from projector.extract.projection import Options, Projection
from projector.masking.values import MASK
from projector.model.bundle import Action, Bundle, Compaction
from projector.model.notes import Notes, Speaker
from projector.model.tools import Kind
from projector.projects.project import Project

_LINES_TO_SUMMARY = 20
_LABEL_CHARS = 100
_WITHDRAWN = "taken back, or sent again later"


class Excerpt(NamedTuple):
    label: str
    text: str


def detail_of(bundle: Bundle, line: int, project: Project) -> list[Excerpt]:
    """The line's texts, whole and masked, or else what the notes or the bundle kept of them."""
    excerpts = _read(bundle, line, project)
    if excerpts is not None:
        return excerpts or [Excerpt("no text", "")]
    cause = "has changed, or has no such line" if transcript_of(bundle.header) else "is gone"
    if not project.store.settings.replies:
        cause = "is not quoted, since `replies` is false"
    notes = project.with_notes(bundle, reads_transcript=False).notes
    if notes and (excerpts := _noted(notes, bundle, line)):
        source = f"as the notes have it (the transcript {cause})"
        return [Excerpt(f"{label}, {source}", text) for label, text in excerpts]
    prompts = [prompt.prompt for prompt in bundle.prompts if prompt.line == line]
    if not prompts:
        raise ProjectorError(f"line {line} can't be shown: the transcript {cause}")
    return [Excerpt(f"as the bundle has it (the transcript {cause})", text) for text in prompts]


def _noted(notes: Notes, bundle: Bundle, line: int) -> list[Excerpt]:
    is_compaction = any(isinstance(e, Compaction) and e.line == line for e in bundle.entries)
    excerpts = []
    for message in notes.messages:
        is_its_summary = is_compaction and message.speaker is Speaker.SUMMARY
        if message.line == line or (
            is_its_summary and 0 < message.line - line <= _LINES_TO_SUMMARY
        ):
            excerpts.append(Excerpt(message.speaker.value, message.text))
    for step in notes.steps:
        if step.line == line:
            excerpts.append(Excerpt(step.tool, step.target))
            printed = joined("\n", step.commit_lines, step.push_line, step.output)
            excerpts += [Excerpt("from its output", printed)] if printed else []
    return excerpts


def _read(bundle: Bundle, wanted: int, project: Project) -> list[Excerpt] | None:
    pointed = [e for e in bundle.entries if not isinstance(e, Action) and e.line == wanted]
    is_compaction = any(isinstance(entry, Compaction) for entry in pointed)
    events: list[Event] = []

    def take(line: int, event: Event) -> None:
        is_a_summary = isinstance(event, Passage) and event.role is Role.SUMMARY
        is_its_summary = is_compaction and is_a_summary and 0 < line - wanted <= _LINES_TO_SUMMARY
        if line == wanted or is_its_summary:
            events.append(event)

    projection = project.read_again(bundle, Options(on_event=take))
    # Masking the notes teaches the gate the last of the session's secrets.
    if not projection or not projection.session(bundle, project.kept(bundle)):
        return None
    if wanted > projection.lines:
        return None
    if pointed and not any(getattr(event, "ts", None) == pointed[0].ts for event in events):
        return None
    if any(isinstance(event, Typed) and event.secrets for event in events):
        return [Excerpt(Role.PERSON.value, MASK)]  # which may be too short to be hidden elsewhere
    is_withdrawn = any(line == wanted for line, _ in projection.hints.dismissed)
    return _excerpts(
        [each for each in events if isinstance(each, Passage)], is_withdrawn, projection
    )


def _excerpts(passages: list[Passage], is_withdrawn: bool, projection: Projection) -> list[Excerpt]:
    gate, excerpts = projection.gate, []
    for passage in passages:
        if passage.text.strip() and passage.role not in (Role.REASONING, Role.CONTENT):
            label = gate.line(passage.tool or passage.role.value, _LABEL_CHARS)
            if is_withdrawn and passage.kind is Kind.PROMPT:
                label = _WITHDRAWN  # and it may have turned out to be a machine's
            excerpts.append(Excerpt(label, gate.mask(passage.text.strip())))
    return [Excerpt(label, gate.hide_known(text)) for label, text in excerpts]
