"""From a commit, a file or some of its lines to the prompts and the reasons behind them."""

import os
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from projector import agents
from projector.base import git
from projector.base.checkouts import root_of
from projector.base.errors import ProjectorError
from projector.base.git import Commit
from projector.base.text import plural
from projector.history.origins import Origin, Record, spelt
from projector.history.reasons import reason_for
from projector.model.session import Session
from projector.projects.project import Project

_LINES = r"(?s)(.+):L?(\d{1,9})(?:(?:[-,:]|\.\.)L?(\d{1,9}))?"
_MOST_COMMITS = 5
_MOST_SESSIONS = 3  # for each


class Change(NamedTuple):
    commit: Commit | None  # None while it is not committed
    origins: list[Origin]


class Why(NamedTuple):
    """As `--json` has it."""

    session: str
    prompt: str | None
    line: int | None
    commit: str | None
    how: str
    subject: str | None
    date: str  # of the commit, or else of the turn
    agent: str
    reason: str | None
    reason_line: int | None


def why(project: Project, target: str) -> list[tuple[Commit | None, list[Why]]]:
    """Each change that is in question, with what is known of it."""
    root = root_of(Path.cwd().resolve())
    if root is None or git.ask(root, "rev-parse", "--git-dir") is None:
        raise ProjectorError(
            "`why` needs git, and this folder is in no repository that it can read"
        )
    repository = git.Repository(root, project.store.gate.mask)
    readings, told = {}, []
    for commit, origins in _changes(Record(project, repository), repository, target):
        answers = []
        for origin in origins[:_MOST_SESSIONS]:
            session = origin.bundle.header.session
            if session not in readings:
                readings[session] = project.open(session)
            answers.append(_answer(origin, commit, readings[session]))
        told.append((commit, answers))
    return told


def _answer(origin: Origin, commit: Commit | None, reading: Session) -> Why:
    header, prompt = origin.bundle.header, origin.prompt
    if prompt:  # as the notes' secrets have left it
        same = (
            each
            for each in reading.bundle.prompts
            if (each.ts, each.line) == (prompt.ts, prompt.line)
        )
        prompt = next(same, prompt)
    line, reason = reason_for(origin, reading, commit.subject if commit else "")
    made = origin.turn.ts if origin.turn else header.ts
    return Why(
        session=header.session,
        prompt=prompt.prompt if prompt else None,
        line=(prompt and prompt.line) or None,
        commit=commit.id if commit else None,
        how=origin.how,
        subject=commit.subject if commit else None,
        date=(spelt(commit.authored) if commit else made)[:10],
        agent=agents.name_in(header),
        reason=reason or None,
        reason_line=line or None,
    )


def _changes(record: Record, repository: git.Repository, target: str) -> Iterator[Change]:
    lines = None if os.path.lexists(target) else re.fullmatch(_LINES, target)
    if lines:
        yield from _of_lines(record, repository, lines[1], int(lines[2]), int(lines[3] or lines[2]))
    elif not os.path.lexists(target) and (commit := repository.commit_at(target)):
        yield Change(commit, record.of_commit(commit))
    else:
        yield from _of_file(record, repository, target)


def _from_the_top(repository: git.Repository, name: str) -> str:
    given = Path(os.path.abspath(name))
    path = given.parent.resolve() / given.name
    if not path.is_relative_to(repository.root):
        raise ProjectorError(f"{name} is outside the repository in {repository.root}")
    if path.is_dir():
        raise ProjectorError(f"{name} is a folder; give a file, or use `search --file`")
    return path.relative_to(repository.root).as_posix()


def _of_file(record: Record, repository: git.Repository, name: str) -> Iterator[Change]:
    path = _from_the_top(repository, name)
    latest = repository.commits_of_file(path, _MOST_COMMITS)
    if not latest and not os.path.lexists(name):
        raise ProjectorError(f"{name} is no commit, and no file of this repository")
    status = repository.status()
    if not latest or (status and repository.root / path in status.marks):
        yield Change(None, record.of_files([path], "HEAD", None))
    for commit in latest:
        yield Change(commit, record.of_commit(commit))


def _of_lines(
    record: Record, repository: git.Repository, name: str, first: int, last: int
) -> Iterator[Change]:
    """The commit that has most of the lines comes first."""
    path = _from_the_top(repository, name)
    if not os.path.isfile(name):
        raise ProjectorError(f"there is no file {name}")
    with open(name, "rb") as file:
        count = sum(1 for _ in file)
    if not 1 <= first <= min(last, count):
        asked = f"line {first}" if first == last else f"lines {first} to {last}"
        raise ProjectorError(f"{name} has {plural(count, 'line')}, and no {asked}")
    blamed = repository.blame(path, first, min(last, count))
    if blamed is None and repository.commits_of_file(path, 1):
        raise ProjectorError(f"git could not blame {name}")
    for (commit_id, then), _ in Counter(blamed or [("", path)]).most_common(_MOST_COMMITS):
        if commit := repository.commit_at(commit_id) if commit_id else None:
            yield Change(commit, record.of_commit(commit, [then] if then in commit.files else []))
        else:
            yield Change(None, record.of_files([path], "HEAD", None))
