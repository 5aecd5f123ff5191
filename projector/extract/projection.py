"""Read one transcript into a bundle and, if asked, its notes: the stages before the store."""

import os
import re
from collections.abc import Callable
from typing import BinaryIO, NamedTuple

from projector import agents
from projector.agents.events import About, Event
from projector.agents.jsonl.fields import to_seconds
from projector.agents.jsonl.lines import NO_DEADLINE
from projector.agents.places import Transcript
from projector.agents.stream import Stream
from projector.base.checkouts import remote_name
from projector.base.errors import NotASession, ProjectorError, naming
from projector.base.settings import Settings
from projector.extract.draft import Draft
from projector.extract.grid import NAME_CHARS, PATH_CHARS, grid_for
from projector.extract.merge import Hints
from projector.extract.objective import objective_of
from projector.extract.timeline import Timeline
from projector.masking.gate import Gate
from projector.model.bundle import Bundle, Header, is_safe_id, keep_only_changes
from projector.model.bundle_codec import change_texts
from projector.model.notes_codec import Kept
from projector.model.session import Session, masked_session


class Options(NamedTuple):
    deadline: float = NO_DEADLINE  # after which only the end of the file is read
    cwd: str = ""  # what paths are relative to, if not the first folder on record
    takes_notes: bool = False
    fingerprints: bool = False  # whether those notes have them
    until: str = ""  # the time after which nothing is noted
    on_event: Callable[[int, Event], None] | None = None  # gets each with its line, passages too


class Projection(NamedTuple):
    """A fresh reading of a transcript."""

    bundle: Bundle
    hints: Hints
    stopped: str  # why reading ended before the transcript did
    is_hurried: bool  # the deadline passed, so the middle was passed over
    may_be_stored: bool
    cwd: str  # not masked
    lines: int  # the number of the last that has a record
    gate: Gate  # which knows the session's secrets
    draft: Draft | None  # none if hurried, since the middle may have labelled a secret
    transcript: Transcript | None  # as it was before the reading

    @property
    def is_empty(self) -> bool:
        return _is_empty(self.bundle)

    def session(self, bundle: Bundle, kept: Kept | None = None) -> Session | None:
        """`bundle` with this reading's notes. None if it took none, or they are not that bundle's.

        The file may have become another session's, or another conversation's under the same id.
        """
        if self.draft is None or self.bundle.header.session != bundle.header.session:
            return None
        if not self.draft.shares_a_prompt_with(bundle):
            return None
        notes = self.draft.notes(bundle, kept.notes if kept else None)
        return masked_session(bundle, notes, self.gate)


def project_file(
    transcript: Transcript, settings: Settings, options: Options = Options()
) -> Projection:
    """Only the records tell the session's folder, whose own settings may need a second reading."""
    with naming(transcript.place), transcript.open() as source:
        projection = project_stream(source, settings, transcript, options)
    local = settings.at(projection.cwd)
    if local == settings or not transcript.revision:
        return projection
    return project_file(transcript, local, options)


def project_stream(
    source: BinaryIO,
    settings: Settings,
    transcript: Transcript | None = None,
    options: Options = Options(),
) -> Projection:
    gate, draft = Gate(settings.patterns).for_session(), None
    if options.takes_notes and settings.replies:
        draft = Draft(gate, options.until, options.fingerprints)
    timeline = Timeline(gate, grid_for(settings), options.cwd, draft)
    stream = Stream(source, transcript, bool(draft or options.on_event), options.deadline)
    for line, event in stream:
        if draft:
            draft.line = line
        if options.on_event:
            options.on_event(line, event)
        timeline.add(event)

    bundle = Bundle(header=Header(), entries=timeline.entries(), tasks=timeline.tasks())
    is_empty = _is_empty(bundle)
    if is_empty and stream.stopped:
        raise ProjectorError(f"{stream.stopped}, before any prompt or action")
    if stream.damaged and not stream.records.count:
        raise NotASession("not a transcript: no line of it is a JSON record")
    about = stream.reader.finish(is_empty)
    bundle.header.session = about.id
    if not is_empty:
        bundle.header = _header(about, timeline, bundle, gate, transcript)
        if stream.agent is not agents.usual():
            bundle.header.agent = stream.agent.name
        bundle.header.damaged = stream.damaged + about.misshapen
        bundle.header.partial = bool(stream.stopped) or stream.is_hurried
    if gate.known:
        change_texts(Bundle(header=bundle.header, tasks=bundle.tasks), gate.hide_known)
    keep_only_changes(bundle)
    if draft:
        draft.cwd = about.cwd
    hints = Hints(
        about.dismissed | timeline.withdrawn,
        timeline.lines_at(about.unanswered),
        timeline.restates_tasks,
        about.cuts_what_is_undone,
    )
    return Projection(
        bundle,
        hints,
        stream.stopped,
        stream.is_hurried,
        settings.at(timeline.cwd).record,
        timeline.cwd,
        stream.last_line,
        gate,
        None if stream.is_hurried else draft,
        transcript,
    )


def _is_empty(bundle: Bundle) -> bool:
    return not (bundle.tasks or bundle.prompts or bundle.actions)


def _header(
    about: About, timeline: Timeline, bundle: Bundle, gate: Gate, transcript: Transcript | None
) -> Header:
    if not is_safe_id(about.id):
        raise ProjectorError(
            "its session id is missing or unsafe as a file name; name the file <uuid>.jsonl"
        )
    loaded = [each for each in about.loaded if each != about.id and is_safe_id(each)]
    plan, plan_file = timeline.plan()
    branch = about.branch
    if about.has_only_first_branch:
        branch = timeline.results.branch or branch
    linked_on = "" if about.pull_request_branch == branch else about.pull_request_branch
    return Header(
        ts=to_seconds(min(about.start or about.end, about.end)),
        session=about.id,
        source=about.source,
        cwd=gate.text(timeline.cwd, PATH_CHARS),
        branch=gate.line(branch, NAME_CHARS),
        permission_mode=gate.line(about.permission_mode, NAME_CHARS),
        scripted=about.is_scripted,
        objective="" if about.opens_with_summary else objective_of(bundle.prompts, gate),
        title=gate.line(about.title, NAME_CHARS),
        end=about.end,
        window=about.window,
        plan=plan,
        plan_file=plan_file,
        pr=gate.line(about.pull_request or timeline.results.pull_request, PATH_CHARS),
        pr_branch=gate.line(linked_on, NAME_CHARS),
        remote=gate.line(remote_name(about.remote or timeline.results.remote), NAME_CHARS),
        head=about.head[:12] if re.fullmatch(r"[0-9a-f]{40,64}", about.head) else "",
        tasks_ts=timeline.tasks_ts if bundle.tasks else "",
        loaded=tuple(loaded),
        remounted=tuple(each for each in loaded if each in about.remounted),
        transcript=gate.text(os.path.abspath(transcript.place), PATH_CHARS) if transcript else "",
        unknown=about.unknown,
    )
