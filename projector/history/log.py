"""What each session did on each day, by the local clock."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from projector.base import git
from projector.base.checkouts import git_folder, repository_at
from projector.base.errors import ProjectorError
from projector.base.paths import resolved
from projector.base.text import Progress, keep_start, one_line, split_preamble, title_of
from projector.base.times import EARLIEST, day_of, parse_time
from projector.base.words import terms_of
from projector.extract.objective import states_work
from projector.history.origins import made_by
from projector.history.requests import says_what
from projector.model.bundle import Header, Prompt
from projector.model.commits import Commit
from projector.model.notes import Step
from projector.model.session import Session, Turn
from projector.model.work import has_failed, is_edit
from projector.projects.names import short_ids
from projector.projects.project import Project
from projector.projects.selection import Selection
from projector.store.store import Store
from projector.view.commands import brief
from projector.view.sentences import Sentence, Shape, sentences_of

_ASKED_CHARS = 140
_COMMAND_CHARS = 100
_OUTCOME_CHARS = 240
_SHORTEST_OUTCOME = 25
_OPENING_SENTENCES = 2


@dataclass(slots=True)
class Day:
    """As `--json` has it. A call has no time of its own, and goes with its turn's prompt."""

    date: str
    start: str  # of its first turn, in UTC
    branches: list[str]
    asked: list[str]
    outcome: str  # in the agent's words
    commits: list[dict[str, str]]  # each with its `subject`, and its `id` if git printed one
    pull_requests: list[str]
    open_tasks: list[str] = field(default_factory=list)
    failing: list[str] = field(default_factory=list)


class Logged(NamedTuple):
    store: Store
    header: Header
    short_id: str
    label: str
    day: Day


def logged(
    projects: Sequence[Project], selection: Selection, progress: Progress = iter
) -> list[Logged]:
    """Each project's together, the earliest first."""
    found = []
    for project in projects:
        ids, own = short_ids(project.ids()), []
        # Of any branch, since a session may have left the one that is asked for.
        headers = {each.session: each for each in project.headers(selection._replace(branch=""))}
        for name in progress(list(headers)):
            with suppress(ProjectorError):  # which `doctor` reports
                header, label = headers[name], project.label(headers[name])
                for day in _days(project.open(name), project, selection):
                    own.append(Logged(project.store, header, ids[name], label, day))
        found += sorted(own, key=lambda each: (each.day.date, each.day.start))
    return found


def last_active_day(projects: Sequence[Project], selection: Selection) -> str:
    """Empty if there is none before the selection's end."""
    earlier = selection._replace(since=EARLIEST, most=1)
    headers = [(project, header) for project in projects for header in project.headers(earlier)]
    times = [turn.time for project, each in headers for turn in project.stored(each.session).turns]
    return day_of(max((time for time in times if time <= selection.until), default=EARLIEST))


def _days(session: Session, project: Project, selection: Selection) -> Iterator[Day]:
    by_date: dict[str, list[Turn]] = {}
    for turn in session.turns:
        time = parse_time(turn.prompt.ts, session.header.started)
        is_wanted = selection.admits(time, time, turn.branch, selection.agent)
        if is_wanted and not session.is_copied(turn):
            by_date.setdefault(day_of(time), []).append(turn)
    work, commits = session.work, _in_this_repository(session, project)
    for date, turns in by_date.items():
        own = [commit for commit in commits if _turn_of(commit.step.line, session) in turns]
        requests = [pr.address for pr in work.pull_requests if _turn_of(pr.line, session) in turns]
        branches = [turn.branch for turn in turns if turn.branch not in ("", "HEAD")]
        day = Day(
            date,
            turns[0].prompt.ts or session.header.ts,
            branches=list(dict.fromkeys(branches)),
            asked=list(dict.fromkeys(filter(None, (_asked(turn.prompt) for turn in turns)))),
            outcome=_outcome(turns, " ".join(c.subject for c in own) or turns[0].prompt.prompt),
            commits=[{"id": commit.id, "subject": commit.subject} for commit in own],
            pull_requests=list(dict.fromkeys(requests)),
        )
        if turns[-1] is session.turns[-1]:  # a bundle has its tasks only as they stood at the end
            day.open_tasks = [task.task for task in session.bundle.open_tasks]
            day.failing = [brief(step, _COMMAND_CHARS) for step in _ends_failing(session)]
        if date:
            yield day


def _turn_of(line: int, session: Session) -> Turn:
    return session.turn_at(line) or session.turns[0]


def _in_this_repository(session: Session, project: Project) -> list[Commit]:
    """Also those of a linked worktree, or made from outside. Git knows a subject that was cut."""
    store, commits = project.store, session.work.standing
    known = {}
    if store.project and session.work.commits and git_folder(store.project):
        repository = git.Repository(store.project, store.gate.mask)
        commits = made_by(session, repository)
        known = repository.subjects_of([commit.id for commit in commits])
    is_a_visitor = project.store_of(session.id).project != store.project
    own = []
    for commit in commits:
        folder = Path(resolved(commit.folder, session.header.cwd))
        is_here = folder.is_absolute() and store.project and repository_at(folder) == store.project
        if commit.id in known or is_here or not (commit.folder or is_a_visitor):
            own.append(replace(commit, subject=known.get(commit.id, commit.subject)))
    return own


def _asked(prompt: Prompt) -> str:
    if not states_work(prompt) or not says_what(prompt):
        return ""
    text = title_of(prompt.prompt) if prompt.via == "plan" else split_preamble(prompt.prompt)[1]
    return keep_start(one_line(text), _ASKED_CHARS)


def _outcome(turns: list[Turn], about: str) -> str:
    """Of the sentences that open the agent's closing words, the one most about the day's work."""
    standing = [turn for turn in turns if not turn.prompt.rewound]
    editing = [turn for turn in standing if any(map(is_edit, turn.steps))]
    statements = []
    for turn in reversed(editing or standing):
        for closing in [message for message in turn.messages if message.ends_turn][-1:]:
            opening = sentences_of(closing.text)[:_OPENING_SENTENCES]
            statements += [each.text for each in opening if _is_a_statement(each)]
    terms = terms_of(about)
    best = max(statements, key=lambda text: len(terms_of(text) & terms), default="")
    return keep_start(best, _OUTCOME_CHARS)


def _is_a_statement(sentence: Sentence) -> bool:
    is_whole = len(sentence.text) >= _SHORTEST_OUTCOME and not sentence.text.endswith((":", "?"))
    return sentence.shape is Shape.PROSE and is_whole


def _ends_failing(session: Session) -> list[Step]:
    """The last check, if it failed and no edit or commit came after it."""
    work = session.work
    failed = [check for check in work.checks[-1:] if has_failed(check)]
    position = {id(step): number for number, step in enumerate(session.steps)}
    steps = [edit.step for edit in work.edits] + [commit.step for commit in work.standing]
    return [check for check in failed if all(position[id(s)] < position[id(check)] for s in steps)]
