"""From a commit, a file or some of its lines to the prompts and the reasons behind them."""

import os
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from projector import agents
from projector.base import commits, git
from projector.base.commits import Commit
from projector.base.errors import ProjectorError
from projector.base.text import plural
from projector.history.origins import Origin, Record, spelt
from projector.history.reasons import reason_for
from projector.project.reading import Reading
from projector.project.shelves import Shelves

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


def why(shelves: Shelves, target: str) -> list[tuple[Commit | None, list[Why]]]:
    """Each change that is in question, with what is known of it."""
    root = git.root_of(Path.cwd().resolve())
    if root is None or git.ask(root, "rev-parse", "--git-dir") is None:
        raise ProjectorError(
            "`why` needs git, and this folder is in no repository that it can read"
        )
    fresh, gate = shelves.fresh, shelves.store.gate
    shelves.catch_up_with_the_asker()
    readings, told = {}, []
    for commit, origins in _changes(Record(fresh, root), root, target):
        commit = commit and commit._replace(subject=gate.mask(commit.subject))
        answers = []
        for origin in origins[:_MOST_SESSIONS]:
            session = origin.bundle.header.session
            if session not in readings:
                readings[session] = fresh.noted(session)
            answers.append(_answer(origin, commit, readings[session]))
        told.append((commit, answers))
    return told


def _answer(origin: Origin, commit: Commit | None, reading: Reading) -> Why:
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


def _changes(record: Record, root: Path, target: str) -> Iterator[Change]:
    lines = None if os.path.lexists(target) else re.fullmatch(_LINES, target)
    if lines:
        yield from _of_lines(record, root, lines[1], int(lines[2]), int(lines[3] or lines[2]))
    elif not os.path.lexists(target) and (commit := commits.commit_at(root, target)):
        yield Change(commit, record.of_commit(commit))
    else:
        yield from _of_file(record, root, target)


def _from_the_top(root: Path, name: str) -> str:
    given = Path(os.path.abspath(name))
    path = given.parent.resolve() / given.name
    if not path.is_relative_to(root):
        raise ProjectorError(f"{name} is outside the repository in {root}")
    if path.is_dir():
        raise ProjectorError(f"{name} is a folder; give a file, or use `search --file`")
    return path.relative_to(root).as_posix()


def _of_file(record: Record, root: Path, name: str) -> Iterator[Change]:
    path = _from_the_top(root, name)
    latest = commits.commits_of_file(root, path, _MOST_COMMITS)
    if not latest and not os.path.lexists(name):
        raise ProjectorError(f"{name} is no commit, and no file of this repository")
    status = git.status(root)
    if not latest or (status and root / path in status.marks):
        yield Change(None, record.of_files([path], "HEAD", None))
    for commit in latest:
        yield Change(commit, record.of_commit(commit))


def _of_lines(record: Record, root: Path, name: str, first: int, last: int) -> Iterator[Change]:
    """The commit that has most of the lines comes first."""
    path = _from_the_top(root, name)
    if not os.path.isfile(name):
        raise ProjectorError(f"there is no file {name}")
    with open(name, "rb") as file:
        count = sum(1 for _ in file)
    if not 1 <= first <= min(last, count):
        asked = f"line {first}" if first == last else f"lines {first} to {last}"
        raise ProjectorError(f"{name} has {plural(count, 'line')}, and no {asked}")
    blamed = commits.blame(root, path, first, min(last, count))
    if blamed is None and commits.commits_of_file(root, path, 1):
        raise ProjectorError(f"git could not blame {name}")
    for (commit_id, then), _ in Counter(blamed or [("", path)]).most_common(_MOST_COMMITS):
        if commit := commits.commit_at(root, commit_id) if commit_id else None:
            yield Change(commit, record.of_commit(commit, [then] if then in commit.files else []))
        else:
            yield Change(None, record.of_files([path], "HEAD", None))
