"""Which sessions made a commit or an edit, and on what evidence. Bundles are enough."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from functools import partial
from itertools import groupby
from typing import NamedTuple

from projector import agents
from projector.base import git
from projector.base.errors import ProjectorError
from projector.base.git import Commit
from projector.base.paths import absolute, is_inside
from projector.base.text import ELLIPSIS, one_line
from projector.model.bundle import Action, Bundle, Prompt, commits_of
from projector.model.tools import Kind, kind_of
from projector.projects.names import is_telling
from projector.projects.project import Project
from projector.shell.effects import Effect
from projector.shell.parts import parts_of
from projector.shell.verdicts import Status

BY_ID, BY_SUBJECT, BY_FILES = "id", "subject", "files"
_SKEW_SECONDS = 120  # between git's clock and the transcript's
_DAY_SECONDS = 24 * 3600
_OLDEST_SECONDS = 30 * _DAY_SECONDS  # of an edit that a commit may still take
_MOST_SESSIONS = 12  # that are read for one commit, of each kind of evidence
_MOST_FILES = 100
_MOST_LOOKED_BACK = 6  # prompts
_SUBJECT_CHARS = 50
_SHORTEST_SUBJECT = 12  # of one that was cut, or that a squash lists


class Origin(NamedTuple):
    bundle: Bundle
    prompt: Prompt | None  # that led to the change
    turn: Prompt | None  # in which it was made
    how: str


class _Call(NamedTuple):
    """A call has no time of its own, only its turn's."""

    position: int
    entry: Action | Prompt
    start: str
    end: str


_Finder = Callable[[Bundle, Sequence[str]], Iterator[tuple[_Call, str]]]


def spelt(seconds: float) -> str:
    return datetime.fromtimestamp(min(max(seconds, 0), 1 << 37), UTC).isoformat()[:19]


class Record:
    """A store's bundles. Only those whose bytes have a sought text are decoded."""

    def __init__(self, project: Project, repository: git.Repository) -> None:
        self._project, self._repository = project, repository
        self._bundles: dict[str, Bundle] = {}

    def _holding(self, texts: Sequence[str], since: str = "", until: str = "~") -> Iterator[Bundle]:
        count = 0
        for session, start, end in self._project.spans():
            if end.isoformat() < since or count == _MOST_SESSIONS:
                return
            mentions = partial(self._project.mentions, session)
            if start.isoformat()[:19] <= until and any(map(mentions, texts)):
                count += 1
                with suppress(ProjectorError):
                    if session not in self._bundles:
                        self._bundles[session] = self._project.bundle(session)
                    yield self._bundles[session]

    def of_commit(self, commit: Commit, focus: Sequence[str] = ()) -> list[Origin]:
        """The best first. `focus` names the files whose change is in question, if not all."""
        files = list(focus or commit.files)[:_MOST_FILES]
        found: dict[str, Origin] = {}
        for bundle, call, how in (*self._by_id(commit), *self._by_subject(commit)):
            if bundle.header.session not in found:
                found[bundle.header.session] = _origin(
                    bundle, _taken(bundle, call, files), call, how
                )
        origins = list(found.values()) or self.of_files(files, f"{commit.id}^", commit.authored)
        may_be_amended = 0 < commit.committed - commit.authored < _DAY_SECONDS
        if not origins and may_be_amended:
            return self.of_files(files, f"{commit.id}^", commit.committed)
        return origins

    def _by_id(self, commit: Commit) -> Iterator[tuple[Bundle, _Call, str]]:
        for bundle in self._holding([commit.id[:7]], spelt(commit.authored - _DAY_SECONDS)):
            for call in _calls(bundle):
                if any(map(commit.id.startswith, commits_of(call.entry))):
                    yield bundle, call, BY_ID

    def _by_subject(self, commit: Commit) -> Iterator[tuple[Bundle, _Call, str]]:
        """A rebase keeps the author's time. A squash has its own, and lists the subjects."""
        early, late = spelt(commit.authored - _SKEW_SECONDS), spelt(commit.authored + _SKEW_SECONDS)
        for bundle in self._holding(["commit"], early, late):
            for call in _calls(bundle):
                if call.start <= late and call.end >= early and _gives(call, commit.subject):
                    yield bundle, call, BY_SUBJECT
        lines = [line.strip().removeprefix("* ") for line in commit.body.split("\n")]
        subjects = [line for line in lines if len(line) >= _SHORTEST_SUBJECT][:_MOST_FILES]
        openings = [subject[:_SHORTEST_SUBJECT] for subject in subjects]
        since = spelt(commit.authored - _OLDEST_SECONDS)
        for bundle in self._holding(openings, since, spelt(commit.committed)) if subjects else ():
            for call in _calls(bundle):
                if call.start <= spelt(commit.committed) and any(_gives(call, s) for s in subjects):
                    yield bundle, call, BY_SUBJECT

    def of_files(self, files: Sequence[str], base: str, time: int | None) -> list[Origin]:
        """Who last edited them since they were as `base` has them, and by that time."""
        oldest = time - _OLDEST_SECONDS if time else 0
        until = spelt(time) if time else "~"
        before = self._repository.last_authored(base, files, oldest) if files else {}
        since = {file: spelt(before.get(file, oldest)) for file in files}
        names = [file.rpartition("/")[2] for file in files]
        bundles = list(self._holding(names, min(since.values(), default="~"), until))

        # What a session committed itself, days earlier, is in another commit.
        settled = spelt(time - _DAY_SECONDS) if time else ""
        committed = {id(bundle): _last_commit(bundle, settled) for bundle in bundles}

        def in_time(found_in: _Finder) -> list[tuple[_Call, str, Bundle]]:
            return [
                (call, file, bundle)
                for bundle in bundles
                for call, file in found_in(bundle, files)
                if call.start <= until and call.end >= since[file]
                if call.position > committed[id(bundle)]
            ]

        edits = in_time(_edits) or in_time(_edits_by_commands)
        edits.sort(key=lambda each: (each[0].start, each[0].position))
        last = {file: bundle.header.session for _, file, bundle in edits}
        latest_first = [bundle.header.session for _, _, bundle in reversed(edits)]
        counts = Counter(last.values())
        origins = []
        for session in sorted(counts, key=lambda each: (-counts[each], latest_first.index(each))):
            own = [call for call, _, bundle in edits if bundle.header.session == session]
            origins.append(
                _origin(self._bundles[session], own if time else own[-1:], own[-1], BY_FILES)
            )
        return origins


def _calls(bundle: Bundle) -> Iterator[_Call]:
    header = bundle.header
    times = [header.ts, *(prompt.ts for prompt in bundle.prompts), header.end or "~"]
    turn = 0
    for position, entry in enumerate(bundle.entries):
        turn += isinstance(entry, Prompt)
        if isinstance(entry, Action | Prompt):
            yield _Call(position, entry, times[turn][:19], times[turn + 1][:19])


def _last_commit(bundle: Bundle, before: str) -> int:
    made = (call for call in _calls(bundle) if call.end < before and "git commit" in _command(call))
    return max((call.position for call in made), default=-1)


def _command(call: _Call) -> str:
    entry = call.entry
    if isinstance(entry, Prompt):
        return entry.prompt if entry.via == "shell" else ""
    has_run = kind_of(entry.tool) is Kind.COMMAND and entry.status is not Status.REJECTED
    return entry.target if has_run else ""


def _gives(call: _Call, subject: str) -> bool:
    """Whether it commits with this subject, which the bundle may have cut."""
    message = _command(call).partition("commit")[2]
    if subject[:_SHORTEST_SUBJECT] not in message or not subject:
        return False
    whole = one_line(subject)[:_SUBJECT_CHARS]
    for opening in re.finditer(
        rf"""(?:["'⏎]|EOF['"]?|-\w*m) ?(?={re.escape(whole[:3])})""", message
    ):
        given, cut, _ = message[opening.end() :].replace("\\", "").partition(ELLIPSIS)
        is_its_start = cut and len(given) >= _SHORTEST_SUBJECT and whole.startswith(given.rstrip())
        if given.startswith(whole) or is_its_start:
            return True
    return False


def _edits(bundle: Bundle, files: Sequence[str]) -> Iterator[tuple[_Call, str]]:
    by_name: dict[str, list[str]] = {}
    for file in files:
        by_name.setdefault(file.rpartition("/")[2], []).append(file)
    for call in _calls(bundle):
        edit = call.entry
        if isinstance(edit, Action) and kind_of(edit.tool) is Kind.CHANGE and not edit.status:
            path = absolute(edit.target, bundle.header.cwd).replace("\\", "/")
            for file in by_name.get(path.rpartition("/")[2], ()):
                if _is_that_file(path, file, bundle.header.cwd.replace("\\", "/")):
                    yield call, file


def _edits_by_commands(bundle: Bundle, files: Sequence[str]) -> Iterator[tuple[_Call, str]]:
    """No record says what a command changed, so these are the files that its turn names."""
    for _, calls in groupby(_calls(bundle), key=lambda call: call.start):
        ran = [(call, part) for call in calls for part in parts_of(_command(call))]
        words = {word.removeprefix("./") for _, part in ran for word in part.words}
        for call, part in ran:
            if part.effect is Effect.CHANGES and part.words[0] != "git":
                yield from ((call, file) for file in files if file in words)


def _is_that_file(path: str, file: str, cwd: str) -> bool:
    """The session may have run on another machine, in a subfolder, or in another worktree."""
    path, cwd = (agents.outside_worktrees(each).rstrip("/") for each in (path, cwd))
    if not f"/{path}".endswith(f"/{file}"):
        return False
    top = path.removesuffix(file).rstrip("/")
    return top == cwd or ("/" in file and (is_inside(cwd, top) or not is_inside(path, cwd)))


def _taken(bundle: Bundle, commit: _Call, files: Sequence[str]) -> list[_Call]:
    """The edits of these files since the session last committed, or else its last one of them."""
    edits = [call for call, _ in _edits(bundle, files) if call.position < commit.position]
    boundary, is_replaced = -1, False
    for call in reversed([each for each in _calls(bundle) if each.position <= commit.position]):
        command = _command(call)
        has_committed = commits_of(call.entry) or "git commit" in command
        if has_committed and call.position < commit.position and not is_replaced:
            boundary = call.position
            break
        if has_committed or "git reset" in command:
            is_replaced = "--amend" in command or "git reset" in command
    return [edit for edit in edits if edit.position > boundary] or edits[-1:]


def _origin(bundle: Bundle, edits: list[_Call], otherwise: _Call, how: str) -> Origin:
    """The turn with most of the edits, and of equals the first."""
    weights: Counter[str] = Counter()
    for edit in edits:
        weights[edit.start] += edit.entry.count if isinstance(edit.entry, Action) else 1
    chosen = max(edits, key=lambda edit: weights[edit.start], default=otherwise)
    before = [each for each in bundle.entries[: chosen.position + 1] if isinstance(each, Prompt)]
    return Origin(bundle, prompt_behind(before), before[-1] if before else None, how)


def prompt_behind(prompts: list[Prompt]) -> Prompt | None:
    """Of those up to a change, the request for it."""
    requests = [
        each for each in prompts if each.via not in ("rejection", "comment", "answer", "shell")
    ] or prompts
    return requests[_telling([each.prompt for each in requests])] if requests else None


def _telling(texts: list[str]) -> int:
    """The last one's place. A bare yes tells nothing, so this looks a little further back."""
    places = range(len(texts))[-_MOST_LOOKED_BACK:]
    return max((place for place in places if is_telling(texts[place], least=2)), default=-1)
