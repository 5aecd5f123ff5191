"""What stands behind a pointer, for `show --line`."""

from typing import NamedTuple

from projector.agents.events import Call, Event, Outcome, Passage, Role, Typed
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
    line: int
    label: str
    text: str


def detail_of(bundle: Bundle, lines: range, project: Project) -> list[Excerpt]:
    """The lines' texts, whole and masked, or else what the notes or the bundle kept of them."""
    excerpts = _read(bundle, lines, project)
    if excerpts is not None:
        return excerpts or [Excerpt(lines[0], "no text", "")]
    cause = "has changed, or has no such line" if transcript_of(bundle.header) else "is gone"
    if not project.store.settings.replies:
        cause = "is not quoted, since `replies` is false"
    notes = project.with_notes(bundle, reads_transcript=False).notes
    if notes and (excerpts := _noted(notes, bundle, lines)):
        source = f"as the notes have it (the transcript {cause})"
        return [Excerpt(line, f"{label}, {source}", text) for line, label, text in excerpts]
    source = f"as the bundle has it (the transcript {cause})"
    prompts = [prompt for prompt in bundle.prompts if prompt.line in lines]
    if not prompts:
        raise ProjectorError(f"line {lines[0]} can't be shown: the transcript {cause}")
    return [Excerpt(prompt.line, source, prompt.prompt) for prompt in prompts]


def _follows_a_compaction(line: int, bundle: Bundle, lines: range) -> bool:
    """One within `lines`, whose summary this line may hold."""
    compactions = [each.line for each in bundle.entries if isinstance(each, Compaction)]
    return any(each in lines and 0 < line - each <= _LINES_TO_SUMMARY for each in compactions)


def _noted(notes: Notes, bundle: Bundle, lines: range) -> list[Excerpt]:
    excerpts = []
    for message in notes.messages:
        is_a_summary = message.speaker is Speaker.SUMMARY
        if message.line in lines or (
            is_a_summary and _follows_a_compaction(message.line, bundle, lines)
        ):
            excerpts.append(Excerpt(message.line, message.speaker.value, message.text))
    for step in notes.steps:
        if step.line in lines:
            excerpts.append(Excerpt(step.line, step.tool, step.target))
            if printed := joined("\n", step.commit_lines, step.push_line, step.output):
                excerpts.append(Excerpt(step.line, "from its output", printed))
    return sorted(excerpts, key=lambda each: each.line)


def _read(bundle: Bundle, lines: range, project: Project) -> list[Excerpt] | None:
    events: list[tuple[int, Event]] = []
    commands = set()

    def take(line: int, event: Event) -> None:
        is_a_summary = isinstance(event, Passage) and event.role is Role.SUMMARY
        if line in lines or (is_a_summary and _follows_a_compaction(line, bundle, lines)):
            events.append((line, event))
            if isinstance(event, Call) and event.kind is Kind.COMMAND:
                commands.add(event.id)
        elif isinstance(event, Outcome) and event.id in commands:
            events.append((line, Passage(Kind.RESULT, Role.RESULT, event.output, "")))

    projection = project.read_again(bundle, Options(on_event=take))
    # Masking the notes teaches the gate the last of the session's secrets.
    if not projection or not projection.session(bundle, project.kept(bundle)):
        return None
    times = {(line, getattr(event, "ts", None)) for line, event in events}
    pointed = [e for e in bundle.entries if not isinstance(e, Action) and e.line in lines]
    if lines[0] > projection.lines or (pointed and (pointed[0].line, pointed[0].ts) not in times):
        return None
    return _excerpts(events, projection)


def _excerpts(events: list[tuple[int, Event]], projection: Projection) -> list[Excerpt]:
    gate = projection.gate
    withdrawn = {line for line, _ in projection.hints.dismissed}
    # A secret that was asked for may be too short to be hidden anywhere else in its line.
    secret = {line for line, event in events if isinstance(event, Typed) and event.secrets}
    excerpts = [Excerpt(line, Role.PERSON.value, MASK) for line in secret]
    for line, passage in events:
        if not isinstance(passage, Passage) or line in secret:
            continue
        if passage.text.strip() and passage.role not in (Role.REASONING, Role.CONTENT):
            label = gate.line(passage.tool or passage.role.value, _LABEL_CHARS)
            if line in withdrawn and passage.kind is Kind.PROMPT:
                label = _WITHDRAWN  # and it may have turned out to be a machine's
            excerpts.append(Excerpt(line, label, gate.mask(passage.text.strip())))
    excerpts.sort(key=lambda each: each.line)
    return [each._replace(text=gate.hide_known(each.text)) for each in excerpts]
