"""From a line, a file, a commit, a range or a pull request to the prompts behind it."""

import io
import os
import re
from collections import Counter
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from functools import cache
from itertools import repeat
from pathlib import Path
from typing import NamedTuple

from projector import agents
from projector.base import git
from projector.base.checkouts import root_of
from projector.base.errors import ProjectorError
from projector.base.files import as_utf8
from projector.base.text import Progress, plural
from projector.base.times import EARLIEST, day_of
from projector.history import lines, pull_requests
from projector.history.origins import Attribution, How, Origin
from projector.history.requests import reason_in, request_behind
from projector.model.fingerprints import fingerprint
from projector.model.session import Session
from projector.projects.project import Project

_LINES = r"(?s)(.+):L?(\d{1,9})(?:(?:[-,:]|\.\.)L?(\d{1,9}))?"
_PULL_REQUEST = r"(?:#|https?://\S+/(?:pull|merge_requests)/)(\d{1,9})(?:[/?#]\S*)?"
_SHALLOW = "This clone is shallow, and the change may be older than this commit."
_MOST_COMMITS = 5  # of a file
_MOST_IN_A_RANGE = 200
_MOST_SESSIONS = 3  # for each
_MOST_TURNS = 20  # of some lines
_OLDEST_LINE = timedelta(days=90)  # before the commit that has it


class Why(NamedTuple):
    """As `--json` has it."""

    session: str
    prompt: str | None
    line: int | None
    commit: str | None
    how: How
    subject: str | None
    date: str  # of the commit, or else of the turn
    agent: str
    reason: str | None
    reason_line: int | None
    request: str | None  # the earlier prompt that says what, if `prompt` only steers
    request_line: int | None
    turn_is_a_guess: bool


class Cause(NamedTuple):
    commit: git.Commit | None  # None while it is not committed
    origins: list[Origin]
    remark: str = ""


class Told(NamedTuple):
    changes: list[tuple[Cause, list[Why]]]
    is_a_series: bool  # of commits, which is read request by request


def why(project: Project, target: str, progress: Progress = iter) -> Told:
    lined = None if os.path.lexists(target) else re.fullmatch(_LINES, target)
    name = lined[1] if lined else target
    asking = _Asking(project, _repository_of(name, project), progress)
    series = None if os.path.lexists(target) else asking.of_series(target)
    if series is not None:
        changes = series
    elif lined:
        changes = asking.of_lines(name, int(lined[2]), int(lined[3] or lined[2]))
    elif not os.path.lexists(target) and (commit := asking.repository.commit_at(target)):
        changes = [asking.of_commit(commit)]
    else:
        changes = asking.of_file(name)
    opened = cache(project.open)
    told = Told([], is_a_series=series is not None)
    for cause in changes:
        own = [_answer(each, cause, opened(each.session.id), bool(lined)) for each in cause.origins]
        told.changes.append((cause, own))
    return told


def _repository_of(name: str, project: Project) -> git.Repository:
    """That of this folder, or of a submodule that has the file."""
    root = root_of(Path.cwd().resolve())
    inner = root_of(Path(os.path.abspath(name)).parent.resolve()) if os.path.isfile(name) else None
    if root and inner and inner.is_relative_to(root):
        root = inner
    if root is None or not git.Repository(root, str).is_readable():
        raise ProjectorError(
            "`why` needs git, and this folder is in no repository that it can read"
        )
    return git.Repository(root, project.store.gate.mask)


def _answer(origin: Origin, change: Cause, session: Session, is_of_a_line: bool) -> Why:
    """`session` has the notes, and the masks that only they call for."""
    commit, turn, request, reason = change.commit, None, None, None
    subject = commit.subject if commit else ""
    if origin.turn:
        turn = session.turns[origin.session.turns.index(origin.turn)]
        request = request_behind(session, turn, subject)
        reason = reason_in(turn, subject, (request or turn.prompt).prompt)
    asked = turn.time if turn else session.header.started
    is_sure = origin.has_the_file and not origin.is_one_of_several and origin.how is not How.FILES
    return Why(
        session=session.id,
        prompt=turn.prompt.prompt if turn else None,
        line=turn.prompt.line if turn and turn.prompt.line > 0 else None,
        commit=commit.id if commit else None,
        how=origin.how,
        subject=subject or None,
        date=day_of(commit.authored if commit else asked),
        agent=agents.name_in(session.header),
        reason=reason.text if reason else None,
        reason_line=reason.message.line if reason and reason.message.line > 0 else None,
        request=request.prompt if request else None,
        request_line=request.line if request and request.line > 0 else None,
        turn_is_a_guess=not is_sure and (is_of_a_line or origin.how is How.FILES),
    )


class _Asking:
    def __init__(self, project: Project, repository: git.Repository, progress: Progress) -> None:
        self.repository, self._progress = repository, progress
        self._attribution = Attribution(project, repository)

    def of_commit(self, commit: git.Commit, focus: Sequence[str] = ()) -> Cause:
        if self.repository.is_a_boundary(commit.id) and focus:
            return Cause(commit, [], _SHALLOW)
        origins = origins_of(self._attribution, commit, focus, self._progress)
        return Cause(commit, origins[:_MOST_SESSIONS])

    def _uncommitted(self, path: str) -> Cause:
        return Cause(None, self._attribution.of_files([path], "HEAD", None)[:_MOST_SESSIONS])

    def of_series(self, target: str) -> list[Cause] | None:
        """Of a range or a pull request. None if `target` is neither."""
        if asked := re.fullmatch(_PULL_REQUEST, target):
            return self._of_pull_request(asked[1])
        commits = self.repository.commits_in(target, _MOST_IN_A_RANGE)
        return None if commits is None else self._of_each(commits)

    def _of_each(self, commits: list[git.Commit]) -> list[Cause]:
        return [Cause(commit, self.of_commit(commit).origins[:1]) for commit in commits]

    def _of_pull_request(self, number: str) -> list[Cause]:
        commits = pull_requests.commits_of(number, self._attribution, _MOST_IN_A_RANGE)
        causes = self._of_each(commits)
        if any(cause.origins for cause in causes):
            return causes
        if origins := self._attribution.of_pull_request(number, ()):
            causes.append(Cause(None, origins, "Its commits are not here."))
        if not causes:
            raise ProjectorError(f"no commit and no session names the pull request #{number}")
        return causes

    def of_file(self, name: str) -> list[Cause]:
        path = self._from_the_top(name)
        latest = self.repository.commits_of_file(path, _MOST_COMMITS)
        if not latest and self.repository.is_in_head(path):
            raise ProjectorError(f"git could not give the history of {name}")
        if not latest and not os.path.lexists(name):
            raise ProjectorError(f"{name} is no commit, and no file of this repository")
        status = self.repository.status()
        mark = status.marks.get(self.repository.root / path) if status else None
        causes = [self.of_commit(commit, commit.files) for commit in latest]
        if not latest or mark not in (None, git.FILTERED):
            causes.insert(0, self._uncommitted(path))
        return causes

    def of_lines(self, name: str, first: int, last: int) -> list[Cause]:
        """The turn that wrote most of them comes first, within the commit that has the most."""
        path = self._from_the_top(name)
        if not os.path.isfile(name):
            raise ProjectorError(f"there is no file {name}")
        content = io.BytesIO(as_utf8(Path(name).read_bytes()))
        prints = [fingerprint(line.decode()) for line in content]
        if not 1 <= first <= min(last, len(prints)):
            asked = f"line {first}" if first == last else f"lines {first} to {last}"
            raise ProjectorError(f"{name} has {plural(len(prints), 'line')}, and no {asked}")
        numbers = range(first - 1, min(last, len(prints)))
        blamed = self.repository.blame(path, first, numbers.stop)
        if blamed is None and self.repository.is_in_head(path):
            raise ProjectorError(
                f"git could not blame {name}; a partial clone may lack its history"
            )
        by_commit: dict[tuple[str, str], list[int]] = {}
        for number, source in zip(numbers, blamed or repeat(("", path)), strict=False):
            by_commit.setdefault(source, []).append(number)
        largest = sorted(by_commit.items(), key=lambda each: -len(each[1]))[:_MOST_TURNS]
        return [self._of_own_lines(id, [then, path], own, prints) for (id, then), own in largest]

    def _of_own_lines(
        self, commit_id: str, paths: list[str], numbers: list[int], prints: list[str]
    ) -> Cause:
        """`paths` are the file's name in that commit, and today."""
        commit, now = self.repository.commit_at(commit_id), datetime.now(UTC)
        since = commit.authored - _OLDEST_LINE if commit else EARLIEST

        def writers(until: datetime) -> list[Origin]:
            edits = lines.edits_with_lines(self._attribution, paths, since, until, self._progress)
            found = filter(None, (lines.writer_of(each, prints, edits, until) for each in numbers))
            turns = Counter(lines.origin_of(self._attribution, edit) for edit in found)
            return [origin for origin, _ in turns.most_common(_MOST_TURNS)]

        if origins := writers(commit.committed if commit else now):
            return Cause(commit, origins)
        if commit is None:
            return self._uncommitted(paths[1])
        cause = self.of_commit(commit, paths[:1])
        if cause.origins or cause.remark or not (later := writers(now)):
            return cause
        origins = [origin._replace(is_one_of_several=True) for origin in later]
        return Cause(commit, origins, "Its author is not on record. A later edit wrote it again:")

    def _from_the_top(self, name: str) -> str:
        given, root = Path(os.path.abspath(name)), self.repository.root
        path = given.parent.resolve() / given.name
        if not path.is_relative_to(root):
            raise ProjectorError(f"{name} is outside the repository in {root}")
        if path.is_dir():
            raise ProjectorError(f"{name} is a folder; give a file, or use `search --file`")
        return path.relative_to(root).as_posix()


def origins_of(
    attribution: Attribution,
    commit: git.Commit,
    focus: Sequence[str] = (),
    progress: Progress = iter,
) -> list[Origin]:
    """Where the bundles leave only a guess, the lines that the commit added may tell."""
    origins = attribution.of_commit(commit, focus)
    if focus or (origins and origins[0].how is not How.FILES):
        return origins
    writers = lines.writers_of(attribution, commit, progress)
    return [lines.origin_of(attribution, each) for each in writers] or origins
