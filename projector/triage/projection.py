"""Project one transcript to a bundle: the wiring of the stages before the store."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import BinaryIO, NamedTuple

from projector.agents import agent_for
from projector.agents.events import Session
from projector.agents.protocol import Reader
from projector.bundle.model import Bundle, Header, is_safe_id
from projector.errors import NotASession, ProjectorError, naming
from projector.gate import Gate
from projector.jsonl.fields import to_seconds
from projector.jsonl.lines import NO_DEADLINE, Line, Lines
from projector.jsonl.records import Records, refuse_other_layouts
from projector.settings import Settings
from projector.triage.grid import NAME_CHARS, PATH_CHARS, grid_for
from projector.triage.objective import objective_of
from projector.triage.timeline import Timeline

MAX_ITEMS = 200_000  # prompts and calls


class Projection(NamedTuple):
    """A bundle, with what a merge needs to tell a changed transcript from a shortened one."""

    bundle: Bundle
    withdrawn: set[tuple[int, str]]  # the line and time of each prompt that was taken back
    unanswered: set[int]  # the lines of those that still might be
    restates_tasks: bool  # a call replaced the whole task list
    stopped: str  # why reading ended before the transcript did

    @property
    def is_empty(self) -> bool:
        return _is_empty(self.bundle)


def project_file(path: Path, settings: Settings, deadline: float = NO_DEADLINE) -> Projection:
    with naming(path), open(path, "rb", buffering=0) as source:
        return project_stream(source, settings, path, deadline)


def project_stream(
    source: BinaryIO,
    settings: Settings,
    path: Path | None = None,
    deadline: float = NO_DEADLINE,
    shortcut: bool = True,
) -> Projection:
    lines = Lines(source, deadline)
    refuse_other_layouts(lines.head)
    reader = agent_for(lines).reader(path)
    records = Records(slimmed(lines, reader) if shortcut else lines)
    timeline = Timeline(settings.gate, grid_for(settings))
    stopped = _fill(timeline, reader, records) or lines.stopped

    bundle = Bundle(header=Header(), entries=timeline.entries(), tasks=timeline.tasks())
    is_empty = _is_empty(bundle)
    if is_empty and stopped:
        raise ProjectorError(f"{stopped}, before any prompt or action")
    damaged = records.damaged or int(lines.broke_off)
    if damaged and not records.count:
        raise NotASession("not a transcript: no line of it is a JSON record")
    session = reader.finish(is_empty)
    if not is_empty:
        bundle.header = _header(session, timeline, bundle, settings.gate, path)
        bundle.header.damaged = damaged + session.misshapen
        bundle.header.partial = bool(stopped)
    unanswered = timeline.lines_at(session.unanswered)
    return Projection(bundle, timeline.withdrawn, unanswered, timeline.restates_tasks, stopped)


def slimmed(lines: Iterable[Line], reader: Reader) -> Iterator[Line]:
    for number, line in lines:
        yield number, reader.slim(line) if isinstance(line, bytes) else line


def _fill(timeline: Timeline, reader: Reader, records: Records) -> str:
    """Returns why it stopped early, if it did."""
    for line, record in records:
        for event in reader.read(line, record):
            timeline.add(event)
            if len(timeline) > MAX_ITEMS:
                return f"reading stopped at the limit of {MAX_ITEMS:,} prompts and calls"
    return ""


def _is_empty(bundle: Bundle) -> bool:
    return not (bundle.tasks or bundle.prompts or bundle.actions)


def _header(
    session: Session, timeline: Timeline, bundle: Bundle, gate: Gate, path: Path | None
) -> Header:
    if not is_safe_id(session.id):
        raise ProjectorError(
            "its session id is missing or unsafe as a file name; name the file <uuid>.jsonl"
        )
    plan, plan_file = timeline.plan()
    return Header(
        ts=to_seconds(min(session.start or session.end, session.end)),
        session=session.id,
        source=session.source,
        cwd=gate.text(timeline.cwd, PATH_CHARS),
        branch=gate.line(session.branch, NAME_CHARS),
        permission_mode=gate.line(session.permission_mode, NAME_CHARS),
        objective=objective_of(bundle.prompts, gate),
        title=gate.line(session.title, NAME_CHARS),
        end=session.end,
        window=session.window,
        plan=plan,
        plan_file=plan_file,
        pr=gate.line(session.pull_request, PATH_CHARS),
        loaded=tuple(each for each in session.loaded if each != session.id and is_safe_id(each)),
        transcript=gate.text(os.path.abspath(path), PATH_CHARS) if path else "",
        unknown=session.unknown,
    )
