"""Find the work that was done on a branch, and cut each session down to it."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from projector import agents
from projector.base.errors import ProjectorError
from projector.extract.objective import objective_of
from projector.masking.gate import Gate
from projector.model.bundle import Action, Bundle, Entry, Prompt, branches_of
from projector.model.notes import Notes
from projector.model.session import Session
from projector.projects.names import short_ids
from projector.projects.project import Project
from projector.view.facts import OnABranch

_MOST_SESSIONS = 30
_ID_CHARS = 8


def work_on(branch: str, project: Project) -> tuple[list[OnABranch], int]:
    """The latest sessions' parts, the last one last, and how many earlier sessions there are."""
    sessions = _sessions_on(branch, project)
    latest = sessions[-_MOST_SESSIONS:]
    names, parts = _names(project.ids()), []
    for session in map(project.open, latest):
        wanted = [turn.branch == branch and not session.is_copied(turn) for turn in session.turns]
        if any(wanted):
            cut = _cut(session, wanted, branch, project.store.gate)
            parts.append(OnABranch(cut, names[session.id], session))
    parts.sort(key=lambda part: (part.session.header.ended, part.session.id))
    return parts, len(sessions) - len(latest)


def _sessions_on(branch: str, project: Project) -> list[str]:
    """In the order of their last prompts on it. Most bundles don't name it, and are not parsed."""
    found = []
    for session in project.ids().difference(agents.asking()):
        with suppress(ProjectorError):  # an unreadable file is left to `doctor`
            if project.mentions(session, branch):
                bundle = project.bundle(session)
                turns = zip(bundle.prompts, branches_of(bundle), strict=True)
                if times := [prompt.ts for prompt, on in turns if on == branch]:
                    found.append((max(times), session))
    return [session for _, session in sorted(found)]


def _names(sessions: set[str]) -> dict[str, str]:
    """Every pointer carries one, so they are as short as `show` can take them."""
    starts = Counter(session[:_ID_CHARS] for session in sessions)
    names = short_ids(sessions)
    for session in sessions:
        if starts[session[:_ID_CHARS]] == 1:
            names[session] = session[:_ID_CHARS]
    return names


def _cut(session: Session, wanted: Sequence[bool], branch: str, gate: Gate) -> Session:
    """`wanted` has a flag for each turn. What comes before the first prompt goes with it."""
    whole, notes = session.bundle, session.notes
    if all(wanted) and whole.header.branch == branch:
        return session
    entries: list[Entry] = []
    turn = -1
    for entry in whole.entries:
        turn += isinstance(entry, Prompt)
        if wanted[max(turn, 0)]:
            entries.append(entry)
    bundle = replace(whole, entries=entries)
    prompts, old = bundle.prompts, whole.header
    notes = _cut_notes(notes, session, wanted) if notes else None
    header = replace(old, branch=branch, objective=objective_of(prompts, gate), title="")
    if not wanted[0]:
        header.ts = prompts[0].ts
    if not wanted[-1]:
        header.end = max([prompts[-1].ts, *(step.ts for step in (notes or Notes()).steps)])
    if not _has_the_plan(bundle):
        header.plan = header.plan_file = ""
    if not _has_the_pull_request(session, wanted, branch):
        header.pr = ""
    header.pr_branch = ""
    if all(prompt.ts != old.tasks_ts for prompt in prompts):
        bundle.tasks = []
    return Session(replace(bundle, header=header), notes)


def _cut_notes(notes: Notes, whole: Session, wanted: Sequence[bool]) -> Notes:
    positions = [turn.position for turn in whole.turns]

    def is_wanted(line: int) -> bool:
        return wanted[max(bisect_right(positions, line) - 1, 0)]

    return replace(
        notes,
        messages=[message for message in notes.messages if is_wanted(message.line)],
        steps=[step for step in notes.steps if is_wanted(step.line)],
        last_call=notes.last_call if wanted[-1] else "",
    )


def _has_the_plan(bundle: Bundle) -> bool:
    title = bundle.header.plan
    return any(
        (isinstance(entry, Action) and entry.target == title)
        or (isinstance(entry, Prompt) and entry.via == "plan" and title in entry.prompt)
        for entry in bundle.entries
    )


def _has_the_pull_request(session: Session, wanted: Sequence[bool], branch: str) -> bool:
    header = session.header
    opened_in = [
        is_wanted
        for turn, is_wanted in zip(session.turns, wanted, strict=True)
        if any(action.pr == header.pr for action in turn.actions)
    ]
    return opened_in[-1] if opened_in else (header.pr_branch or header.branch) == branch
