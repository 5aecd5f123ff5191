"""Project one transcript to a bundle: the wiring of the stages before the store."""

import os
from pathlib import Path
from typing import BinaryIO, NamedTuple

from projector.bundle.model import Bundle, Header
from projector.errors import ProjectorError, naming
from projector.masking.gate import Gate
from projector.reading.claude import Reader
from projector.reading.diagnose import SUBAGENT, NotASession, explain_emptiness
from projector.reading.events import Session
from projector.reading.lines import decoded, frame
from projector.reading.records import records, refuse_other_layouts
from projector.reading.sessions import is_safe_id, is_uuid, stem
from projector.reading.shapes import to_seconds
from projector.reading.shortcut import slim
from projector.triage.grid import NAME_CHARS, PATH_CHARS
from projector.triage.objective import objective_of
from projector.triage.timeline import Timeline

MAX_ITEMS = 200_000  # prompts and calls
NO_DEADLINE = float("inf")


class Projection(NamedTuple):
    """A bundle, with what a merge needs to tell a changed transcript from a shortened one."""

    bundle: Bundle
    withdrawn: set[tuple[int, str]]  # the line and time of each prompt that was taken back
    unanswered: set[int]  # the lines of those that still might be
    restates_tasks: bool  # a call replaced the whole task list
    stopped: str

    @property
    def is_empty(self) -> bool:
        return not (self.bundle.tasks or self.bundle.prompts or self.bundle.actions)


def project_file(path: Path, gate: Gate, deadline: float = NO_DEADLINE) -> Projection:
    with naming(path), open(path, "rb", buffering=0) as source:
        return project_stream(source, gate, path, deadline)


def project_stream(
    source: BinaryIO, gate: Gate, path: Path | None = None, deadline: float = NO_DEADLINE, shortcut: bool = True
) -> Projection:
    stream = decoded(source)
    refuse_other_layouts(stream.peek(1))
    session, timeline = Session(), Timeline(gate)
    reader = Reader(session)
    lines = frame(stream, session, deadline)
    if shortcut:
        lines = ((number, slim(line)) for number, line in lines)
    for event in reader.events(records(lines, session)):
        timeline.add(event)
        if len(timeline) > MAX_ITEMS:
            session.stopped = f"reading stopped at the limit of {MAX_ITEMS:,} prompts and calls"
            break
    bundle = Bundle(header=Header(), entries=timeline.entries(), tasks=timeline.tasks())
    unanswered = timeline.lines_at(session.unanswered)
    projection = Projection(bundle, timeline.withdrawn, unanswered, timeline.restates_tasks, session.stopped)
    if not projection.is_empty:
        bundle.header = _header(session, timeline, bundle, gate, path)
    elif session.stopped:
        raise ProjectorError(f"{session.stopped}, before any prompt or action")
    else:
        explain_emptiness(reader.signs, session)
    return projection


def _header(session: Session, timeline: Timeline, bundle: Bundle, gate: Gate, path: Path | None) -> Header:
    session_id = _session_id(session, path)
    plan, plan_file = timeline.plan()
    return Header(
        ts=to_seconds(min(session.start or session.end, session.end)),
        session=session_id,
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
        loaded=tuple(each for each in session.loaded if each != session_id and is_safe_id(each)),
        transcript=gate.text(os.path.abspath(path), PATH_CHARS) if path else "",
        damaged=session.damaged,
        unknown=session.unknown,
        partial=bool(session.stopped),
    )


def _session_id(session: Session, path: Path | None) -> str:
    name = stem(path) if path else ""
    if name.startswith("agent-") and name != session.id and path and path.parent.name == "subagents":
        raise NotASession(SUBAGENT)  # its records carry the parent's id
    chosen = name if is_uuid(name) else session.id or name
    if not is_safe_id(chosen):
        raise ProjectorError("its session id is missing or unsafe as a file name; name the file <uuid>.jsonl")
    return chosen
