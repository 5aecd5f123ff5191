"""What a session did on each day, by the local clock. Its claims follow the view's rules."""

from bisect import bisect_right
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from datetime import datetime

from projector.base.text import keep_start, one_line, split_preamble, title_of
from projector.model.bundle import DONE_ELSEWHERE, Bundle, Prompt, branches_of
from projector.model.notes import Notes, Step
from projector.model.session import Session
from projector.shell.effects import Effect
from projector.view.commands import brief, commands_run, effects, has_failed
from projector.view.fates import commits_here, is_edit
from projector.view.milestones import is_confirmed, subjects_in

_ASKED_CHARS = 140
_COMMAND_CHARS = 100


@dataclass(slots=True)
class Commit:
    id: str  # empty if git printed none
    subject: str


@dataclass(slots=True)
class Day:
    """Of one session. A call has no time of its own, and goes with its turn's prompt."""

    date: str
    start: str  # of its first turn, in UTC
    branches: list[str] = field(default_factory=list)
    asked: list[str] = field(default_factory=list)
    commits: list[Commit] = field(default_factory=list)
    pull_requests: list[str] = field(default_factory=list)
    open_tasks: list[str] = field(default_factory=list)
    failing: list[str] = field(default_factory=list)


def local_date(time: str) -> str:
    try:
        return datetime.fromisoformat(time).astimezone().date().isoformat()
    except (ValueError, OverflowError, OSError):
        return ""


def days_of(session: Session, is_wanted: Callable[[str, str], bool]) -> Iterator[Day]:
    """`is_wanted` takes a turn's time and its branch."""
    bundle, notes = session.bundle, session.notes
    header, prompts = bundle.header, bundle.prompts
    positions = [turn.position for turn in session.turns]
    branches = branches_of(bundle) or [header.branch]
    times = [prompt.ts or header.ts for prompt in prompts] or [header.ts]
    days: dict[str, Day] = {}
    by_turn: dict[int, Day] = {}
    for turn, (time, branch) in enumerate(zip(times, branches, strict=True)):
        if is_wanted(time, branch) and (date := local_date(time)):
            day = by_turn[turn] = days.setdefault(date, Day(date, time))
            day.branches += [branch] if branch not in ("", "HEAD", *day.branches) else []
            day.asked += _asked(prompts[turn]) if prompts else []
    steps: dict[str, list[Step]] = {date: [] for date in days}
    for step in session.steps if days else ():
        if own := by_turn.get(max(0, bisect_right(positions, step.line) - 1)):
            steps[own.date].append(step)
    for day in days.values():
        _add_work(day, steps[day.date])
        if day is by_turn.get(len(times) - 1):
            _add_ending(day, bundle, notes)
        yield day


def _asked(prompt: Prompt) -> list[str]:
    if prompt.rewound or prompt.via not in ("", "command", "queued", "plan"):
        return []
    text = title_of(prompt.prompt) if prompt.via == "plan" else split_preamble(prompt.prompt)[1]
    return [keep_start(one_line(text), _ASKED_CHARS)]


def _add_work(day: Day, steps: list[Step]) -> None:
    for step in steps:
        if commits_here(step) and (step.commit or is_confirmed(step)):
            made = _commits(step)
            if "--amend" in step.target and day.commits:  # it takes the last one's place
                made[0].subject = made[0].subject or day.commits[-1].subject
                day.commits.pop()
            day.commits += made
        day.pull_requests += [step.pull_request] if step.pull_request else []
    last = next((s for s in reversed(commands_run(steps)) if Effect.CHECKS in effects(s)), None)
    if last and has_failed(last):
        place = max(n for n, step in enumerate(steps) if step is last)
        when = " (edits followed)" if any(map(is_edit, steps[place:])) else ""
        day.failing.append(brief(last, _COMMAND_CHARS) + when)


def _commits(step: Step) -> list[Commit]:
    ids, subjects = step.commit.split(), [each.strip() for each in subjects_in(step.target)]
    if not ids:
        return [Commit("", subject) for subject in subjects or [""]]
    subjects = subjects if len(subjects) == len(ids) else [""] * len(ids)
    return [Commit(*pair) for pair in zip(ids, subjects, strict=True)]


def _add_ending(day: Day, bundle: Bundle, notes: Notes | None) -> None:
    """A bundle has its tasks and its pull request only as they stood at the end."""
    closed = ("completed", DONE_ELSEWHERE)
    day.open_tasks = [task.task for task in bundle.tasks if task.status not in closed]
    is_told = notes and any(step.pull_request == bundle.header.pr for step in notes.steps)
    if bundle.header.pr and not is_told:
        day.pull_requests.append(bundle.header.pr)
