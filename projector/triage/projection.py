"""Project one transcript to a bundle: the wiring of the stages before the store."""

import os
from contextlib import closing
from pathlib import Path
from typing import BinaryIO, NamedTuple

from projector.agents import name_in
from projector.agents.events import Session
from projector.agents.stream import Ending, Options, events_in
from projector.bundle.codec import change_texts
from projector.bundle.model import Bundle, Header, is_safe_id
from projector.errors import NotASession, ProjectorError, naming
from projector.gate import Gate
from projector.jsonl.fields import to_seconds
from projector.settings import Settings
from projector.system.ahead import ahead
from projector.triage.grid import NAME_CHARS, PATH_CHARS, grid_for
from projector.triage.objective import objective_of
from projector.triage.timeline import Timeline


class Projection(NamedTuple):
    """A bundle, with what a merge needs to tell a changed transcript from a shortened one."""

    bundle: Bundle
    dismissed: set[tuple[int, str]]  # the line and time of each text that is no prompt
    unanswered: set[int]  # the lines of those that still might be
    restates_tasks: bool  # a call replaced the whole task list
    stopped: str  # why reading ended before the transcript did
    is_hurried: bool  # the deadline passed, so the middle was passed over

    @property
    def is_empty(self) -> bool:
        return _is_empty(self.bundle)


def project_file(path: Path, settings: Settings, options: Options = Options()) -> Projection:
    with naming(path), open(path, "rb", buffering=0) as source:
        return project_stream(source, settings, path, options)


def project_stream(
    source: BinaryIO, settings: Settings, path: Path | None = None, options: Options = Options()
) -> Projection:
    """The session's secrets are learnt by the gate of `settings`, if that is a session's own."""
    gate = settings.gate if settings.gate.known is not None else settings.gate.for_session()
    timeline = Timeline(gate, grid_for(settings), options.cwd)
    size = os.fstat(source.fileno()).st_size if path else 0
    with closing(ahead(events_in(source, path, options), size)) as events:
        for event in events:
            if isinstance(event, Ending):
                ending = event
            else:
                timeline.add(event)

    bundle = Bundle(header=Header(), entries=timeline.entries(), tasks=timeline.tasks())
    is_empty = _is_empty(bundle)
    if is_empty and ending.stopped:
        raise ProjectorError(f"{ending.stopped}, before any prompt or action")
    if ending.damaged and not ending.records:
        raise NotASession("not a transcript: no line of it is a JSON record")
    session = ending.reader.finish(is_empty)
    bundle.header.session = session.id
    if not is_empty:
        bundle.header = _header(session, timeline, bundle, gate, path)
        if ending.agent != name_in(Header()):
            bundle.header.agent = ending.agent
        bundle.header.damaged = ending.damaged + session.misshapen
        bundle.header.partial = bool(ending.stopped) or ending.is_hurried
    if gate.known:
        change_texts(Bundle(header=bundle.header, tasks=bundle.tasks), gate.hide_known)
    dismissed = session.dismissed | timeline.withdrawn
    unanswered = timeline.lines_at(session.unanswered)
    return Projection(
        bundle, dismissed, unanswered, timeline.restates_tasks, ending.stopped, ending.is_hurried
    )


def _is_empty(bundle: Bundle) -> bool:
    return not (bundle.tasks or bundle.prompts or bundle.actions)


def _header(
    session: Session, timeline: Timeline, bundle: Bundle, gate: Gate, path: Path | None
) -> Header:
    if not is_safe_id(session.id):
        raise ProjectorError(
            "its session id is missing or unsafe as a file name; name the file <uuid>.jsonl"
        )
    loaded = [each for each in session.loaded if each != session.id and is_safe_id(each)]
    plan, plan_file = timeline.plan()
    return Header(
        ts=to_seconds(min(session.start or session.end, session.end)),
        session=session.id,
        source=session.source,
        cwd=gate.text(timeline.cwd, PATH_CHARS),
        branch=gate.line(session.branch, NAME_CHARS),
        permission_mode=gate.line(session.permission_mode, NAME_CHARS),
        scripted=session.is_scripted,
        objective=objective_of(bundle.prompts, gate),
        title=gate.line(session.title, NAME_CHARS),
        end=session.end,
        window=session.window,
        plan=plan,
        plan_file=plan_file,
        pr=gate.line(session.pull_request, PATH_CHARS),
        loaded=tuple(loaded),
        remounted=tuple(each for each in loaded if each in session.remounted),
        transcript=gate.text(os.path.abspath(path), PATH_CHARS) if path else "",
        unknown=session.unknown,
    )
