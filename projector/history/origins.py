"""The one attribution: from a commit or a file to the turn behind it. Bundles are enough."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime, timedelta
from enum import StrEnum
from itertools import groupby, islice
from pathlib import Path
from typing import NamedTuple

from projector import agents
from projector.base import git
from projector.base.checkouts import remote_name, remotes_of, repository_at, root_of
from projector.base.errors import ProjectorError
from projector.base.files import can_enter
from projector.base.paths import absolute, is_inside
from projector.base.text import ELLIPSIS
from projector.base.times import EARLIEST, LATEST
from projector.model.commits import Commit, Evidence
from projector.model.edits import Edit, Fate
from projector.model.session import Session, Turn
from projector.projects.project import Project
from projector.shell.effects import Effect
from projector.shell.parts import parts_of

_SKEW = timedelta(seconds=120)  # between git's clock and the transcript's
_DAY = timedelta(days=1)
OLDEST = timedelta(days=30)  # of an edit that a commit may still take
_MOST_SESSIONS = 12  # that are read for one commit, of each kind of evidence
_MOST_FILES = 100
_SHORTEST_SUBJECT = 12  # of one that was cut, or that a squash lists
_NUMBER = r"\s*\(#(\d+)\)$|^Merge pull request #(\d+)"


class How(StrEnum):
    """The evidence, the surest first."""

    LINES = "lines"
    ID = "id"
    SUBJECT = "subject"
    PULL_REQUEST = "pr"
    FILES = "files"


class Origin(NamedTuple):
    session: Session
    turn: Turn | None
    how: How
    has_the_file: bool = False  # that turn edited one of the files in question
    is_one_of_several: bool = False  # so did other turns


class Attribution:
    """Of a project's bundles, only those whose bytes have a sought text are decoded."""

    def __init__(self, project: Project, repository: git.Repository) -> None:
        self.project, self.repository = project, repository
        self._sessions: dict[str, Session] = {}

    def session(self, name: str) -> Session:
        if name not in self._sessions:
            self._sessions[name] = self.project.stored(name)
        return self._sessions[name]

    def mentioning(
        self, texts: Sequence[str], since: datetime = EARLIEST, until: datetime = LATEST
    ) -> Iterator[str]:
        """The sessions that were at work between those times, the latest first."""
        for name, start, end in self.project.spans():
            if end >= since and start <= until and texts and self.project.holds_any(name, texts):
                yield name

    def _holding(self, texts: Sequence[str], since: datetime, until: datetime) -> Iterator[Session]:
        for name in islice(self.mentioning(texts, since, until), _MOST_SESSIONS):
            with suppress(ProjectorError):
                yield self.session(name)

    def of_commit(self, commit: git.Commit, focus: Sequence[str] = ()) -> list[Origin]:
        """The best first. `focus` names the files whose change is in question, if not all."""
        files = list(focus or commit.files)[:_MOST_FILES]
        made: dict[str, tuple[Session, list[Commit], How]] = {}
        for session, own, how in (*self._by_id(commit), *self._by_subject(commit)):
            made.setdefault(session.id, (session, [], how))[1].append(own)
        origins = [_of_own_commits(*each, files) for each in made.values()]
        if number := number_of(commit):
            others = self.of_pull_request(number, files)
            origins += [each for each in others if each.session.id not in made]
        if not any(origin.has_the_file for origin in origins) and (focus or not origins):
            origins += self._by_time(commit, files)
        origins.sort(key=lambda origin: not origin.has_the_file)
        best: dict[str, Origin] = {}
        for origin in origins:
            best.setdefault(origin.session.id, origin)
        return list(best.values())

    def of_an_id(self, commit_id: str) -> list[Origin]:
        """For a commit that git does not have."""
        commit = git.Commit(commit_id, EARLIEST + _DAY, LATEST, "", "", [])
        found = self._by_id(commit)
        return [_of_own_commits(session, [own], how, None) for session, own, how in found]

    def _by_id(self, commit: git.Commit) -> Iterator[tuple[Session, Commit, How]]:
        for session in self._holding([commit.id[:7]], commit.authored - _DAY, LATEST):
            for own in session.work.commits:
                if own.id and (commit.id.startswith(own.id) or own.id.startswith(commit.id)):
                    yield session, own, How.ID

    def _by_subject(self, commit: git.Commit) -> Iterator[tuple[Session, Commit, How]]:
        """A squash has a time of its own, and lists the subjects."""
        early, late = commit.authored - _SKEW, commit.authored + _SKEW
        for session in self._holding(["commit"], early, late):
            for own in session.work.commits:
                if _is_same(own, commit, session):
                    yield session, own, How.SUBJECT
        lines = [line.strip().removeprefix("* ") for line in commit.body.split("\n")]
        if number_of(commit):
            lines.insert(0, re.sub(_NUMBER, "", commit.subject))
        subjects = [line for line in lines if len(line) >= _SHORTEST_SUBJECT][:_MOST_FILES]
        openings = [subject[:_SHORTEST_SUBJECT] for subject in subjects]
        for session in self._holding(openings, commit.authored - OLDEST, commit.committed):
            for own in session.work.commits:
                is_earlier = session.times_of(own.step)[0] <= commit.committed
                if is_earlier and any(_has_subject(own, subject) for subject in subjects):
                    yield session, own, How.SUBJECT

    def opening(self, number: str) -> list[Session]:
        """The sessions that opened this repository's pull request, or were linked to it."""
        ending, remotes = f"/{number}", remotes_of(self.repository.root)
        found = []
        texts = [f"pull{ending}", f"requests{ending}", f"#{number}"]
        for session in self._holding(texts, EARLIEST, LATEST):
            for address, _ in session.work.pull_requests:
                owner = remote_name(address)
                is_ours = not remotes or owner in remotes or owner in ("", session.header.remote)
                if address.endswith((ending, f"#{number}")) and is_ours and session not in found:
                    found.append(session)
        return found

    def of_pull_request(self, number: str, files: Sequence[str]) -> list[Origin]:
        """By the edits of these files, or else by those that were committed for it."""
        origins = []
        for session in self.opening(number):
            edits = edits_of(session, files) or [
                edit
                for edit in session.work.edits
                if edit.commit and edit.commit.pull_request.endswith(f"/{number}") and not files
            ]
            first = session.turns[0] if session.turns else None
            origins.append(_origin(session, edits, How.PULL_REQUEST, first))
        return origins

    def _by_time(self, commit: git.Commit, files: Sequence[str]) -> list[Origin]:
        """A squash that comes days later holds what a session committed on its branch."""
        base, is_a_squash = f"{commit.id}^", bool(number_of(commit))
        origins = self.of_files(files, base, commit.authored, is_a_squash)
        may_be_amended = timedelta() < commit.committed - commit.authored < _DAY
        if not origins and may_be_amended:
            return self.of_files(files, base, commit.committed)
        return origins

    def of_files(
        self, files: Sequence[str], base: str, time: datetime | None, is_a_squash: bool = False
    ) -> list[Origin]:
        """Who last edited them since they were as `base` has them, and by that time."""
        oldest, until = (time - OLDEST, time) if time else (EARLIEST, LATEST)
        before = self.repository.last_authored(base, files, oldest) if files else {}
        since = {file: before.get(file, oldest) for file in files}
        names = [file.rpartition("/")[2] for file in files]
        sessions = list(self._holding(names, min(since.values(), default=LATEST), until))
        for edits_in in (_standing_edits, _edits_by_commands):
            found = []
            for session in sessions:
                for edit, file in edits_in(session, files):
                    start, end = session.times_of(edit.step)
                    is_settled = time and not is_a_squash and _is_settled(edit, session, time)
                    if start <= until and end >= since[file] and not is_settled:
                        found.append((start, edit, file, session.id))
            if found:
                return self._by_share(found, only_the_last=time is None)
        return []

    def _by_share(
        self, found: list[tuple[datetime, Edit, str, str]], only_the_last: bool
    ) -> list[Origin]:
        """First the session that was the last to edit the most files, and of equals the latest."""
        found.sort(key=lambda each: each[0])
        last = {file: name for _, _, file, name in found}
        latest_first = [name for *_, name in reversed(found)]
        counts, origins = Counter(last.values()), []
        for name in sorted(counts, key=lambda each: (-counts[each], latest_first.index(each))):
            edits = [edit for _, edit, _, own in found if own == name]
            edits = edits[-1:] if only_the_last else edits
            origins.append(_origin(self.session(name), edits, How.FILES))
        return origins


def _is_settled(edit: Edit, session: Session, time: datetime) -> bool:
    """What a session committed itself, days before that time, is in another commit."""
    return edit.commit is not None and session.times_of(edit.commit.step)[1] < time - _DAY


def number_of(commit: git.Commit) -> str:
    """Of the pull request that a forge made it from."""
    found = re.search(_NUMBER, commit.subject)
    return found[1] or found[2] if found else ""


def _has_subject(own: Commit, subject: str) -> bool:
    """A bundle may have cut it."""
    given = own.subject.replace("\\", "").rstrip(ELLIPSIS).rstrip()
    is_its_start = len(given) >= _SHORTEST_SUBJECT and subject.startswith(given)
    return bool(subject) and (given.startswith(subject) or (is_its_start and not own.id))


def is_that_file(edited: str, file: str, cwd: str) -> bool:
    """The session may have run on another machine, in a subfolder, or in another worktree."""
    path = agents.outside_worktrees(absolute(edited, cwd).replace("\\", "/"))
    cwd = agents.outside_worktrees(cwd.replace("\\", "/"))
    if not f"/{path}".endswith(f"/{file}"):
        return False
    top = path.removesuffix(file).rstrip("/")
    if top == cwd:
        return True
    if can_enter(top) and (repository := repository_at(Path(top))):
        return root_of(Path(top)) == Path(top) and repository == repository_at(Path.cwd())
    return "/" in file and (is_inside(cwd, top) or not is_inside(path, cwd))


def _standing_edits(session: Session, files: Sequence[str]) -> Iterator[tuple[Edit, str]]:
    by_name: dict[str, list[str]] = {}
    for file in files:
        by_name.setdefault(file.rpartition("/")[2], []).append(file)
    for edit in session.work.edits:
        for file in by_name.get(re.split(r"[/\\]", edit.path)[-1], ()):
            if edit.fate is not Fate.UNDONE and is_that_file(edit.path, file, session.header.cwd):
                yield edit, file


def edits_of(session: Session, files: Sequence[str]) -> list[Edit]:
    return [edit for edit, _ in _standing_edits(session, files)]


def _edits_by_commands(session: Session, files: Sequence[str]) -> Iterator[tuple[Edit, str]]:
    """No record says what a command changed, so these are the files that its turn names."""
    for _, steps in groupby(session.work.commands, key=lambda step: step.line):
        ran = [(step, part) for step in steps for part in parts_of(step.target)]
        words = {word.removeprefix("./") for _, part in ran for word in part.words}
        for step, part in ran:
            if part.effect is Effect.CHANGES and part.words[0] != "git":
                yield from ((Edit(step), file) for file in files if file in words)


def _of_own_commits(
    session: Session, commits: list[Commit], how: How, files: Sequence[str] | None
) -> Origin:
    """By the edits of these files that they took, or else by the last one before them."""
    finals, last = {commit.final for commit in commits}, commits[-1].step
    edits = session.work.edits if files is None else edits_of(session, files)
    edits = [edit for edit in edits if edit.step.line <= last.line]
    taken = [edit for edit in edits if edit.commit and edit.commit.final in finals]
    return _origin(session, taken or edits[-1:], how, session.turn_at(last.line))


def _origin(session: Session, edits: list[Edit], how: How, otherwise: Turn | None = None) -> Origin:
    """The turn with most of the edits, and of equals the first."""
    turns = Counter(session.turn_at(edit.step.line) for edit in edits)
    if not turns:
        return Origin(session, otherwise, how)
    return Origin(session, turns.most_common(1)[0][0], how, True, len(turns) > 1)


def made_by(session: Session, repository: git.Repository) -> list[Commit]:
    """Its commits that stand. Git may have one that printed nothing, by its subject and time."""
    commits = [each for each in session.work.commits if not each.is_undone]
    subjects = [each.subject for each in commits if each.subject and not each.id]
    candidates = repository.commits_saying(*subjects[-_MOST_FILES:]) if subjects else []
    made = []
    for commit in commits:
        same = (each for each in candidates if not commit.id and _is_same(commit, each, session))
        if found := next(same, None):
            made.append(replace(commit, id=found.id[:7], subject=found.subject))
        elif commit.evidence is not Evidence.NONE:
            made.append(commit)
    return made


def _is_same(own: Commit, commit: git.Commit, session: Session) -> bool:
    """A rebase keeps the subject, and the author's time."""
    start, end = session.times_of(own.step)
    is_in_time = start <= commit.authored + _SKEW and end >= commit.authored - _SKEW
    return is_in_time and _has_subject(own, commit.subject)
