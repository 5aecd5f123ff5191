"""Take many transcripts into their stores, on several cores. A bad file stops no other."""

import glob
import os
import signal
import sys
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple, TypeVar

from projector import agents
from projector.agents.lookup import transcript_at, transcripts
from projector.agents.places import Transcript, sessions_under
from projector.base.errors import NeedsConverting, NotASession, ProjectorError, explain, naming
from projector.base.tokens import TokenCounter
from projector.extract.projection import project_file
from projector.projects.evidence import Clues, clues_in
from projector.projects.homes import Homes
from projector.store import stamps
from projector.store.capture import Result, capture, commit
from projector.store.store import Store

# Below both, starting processes costs more than it saves.
_BYTES_WORTH_WORKERS = 8 << 20
_FILES_WORTH_WORKERS = 100
_MOST_WORKERS = 61  # on Windows


Done = TypeVar("Done")


class Input(NamedTuple):
    path: Path
    named: bool  # by the person, rather than found in a folder
    listed: Transcript | None = None  # as its agent listed it, which spares a look inside

    def transcript(self) -> Transcript:
        return self.listed or transcript_at(self.path)


class _Job(NamedTuple):
    given: Input
    transcript: Transcript
    store: Store
    revive: bool


def every_input() -> list[Input]:
    return [Input(each.place, False, each) for each in transcripts()]


def inputs(paths: Iterable[Path]) -> list[Input]:
    found: dict[Path, Input] = {}
    for path in _expanded(paths):
        if os.path.isdir(path):
            found = {each: Input(each, False) for each in sessions_under(path)} | found
        elif (shared := _sessions_in(path)) is not None:
            found |= {each.place: Input(each.place, False, each) for each in shared}
        else:
            found[path] = Input(path, True)
    return list(found.values())


def _sessions_in(file: Path) -> list[Transcript] | None:
    answers = (agent.places.sessions_in(file) for agent in agents.AGENTS)
    return next((each for each in answers if each is not None), None)


def _expanded(paths: Iterable[Path]) -> Iterator[Path]:
    """The shells of Windows leave `*.jsonl` to the program."""
    for path in paths:
        is_pattern = sys.platform == "win32" and not os.path.lexists(path)
        matches = sorted(glob.glob(str(path))) if is_pattern else []
        yield from map(Path, matches or [str(path)])


def failure(given: Input, error: ProjectorError | OSError) -> Result:
    harmless = isinstance(error, NotASession) and not given.named
    result = Result("skipped" if harmless else "failed", given.path, problem=explain(error))
    result.needs_converting = isinstance(error, NeedsConverting)
    return result


class Batch:
    """`results` holds what is done, also after an interruption."""

    def __init__(self, named: Path | None, force: bool = False, revive: bool = False) -> None:
        self.results: list[Result] = []
        self.filled: set[tuple[str, Path]] = set()  # the agents and projects of what was written
        self.homes = Homes(named)
        self._force = force
        self._revive = revive
        self._uncommitted: dict[Store, list[Result]] = {}
        self._stamps: dict[Store, dict[str, str]] = {}

    def run(
        self,
        found: list[Input],
        jobs: int,
        on_result: Callable[[], None] = lambda: None,
        only: Path | None = None,  # a project, if the sessions of all others are to be left alone
    ) -> None:
        try:
            waiting = []
            for job in self._placed(found, jobs):
                if job and only in (None, job.store.project) and not self._is_unchanged(job):
                    waiting.append(job)
                    # After Ctrl+C, a worker may have written what we never hear of.
                    self._uncommitted.setdefault(job.store, [])
                else:
                    on_result()
            with closing(_work(_capture, waiting, jobs)) as work:
                for job, result in work:
                    self.add(job.store, result)
                    if result.state == "written" and job.store.project:
                        self.filled.add((job.transcript.agent, job.store.project))
                    on_result()
        finally:
            self.commit()

    def add(self, store: Store, result: Result) -> None:
        self.results.append(result)
        self._uncommitted.setdefault(store, []).append(result)

    def commit(self) -> None:
        for store, results in self._uncommitted.items():
            try:
                rows = {row.session: row for row in commit(store, _counter(), results)}
            except (ProjectorError, OSError) as error:
                self.results.append(Result("failed", problem=explain(error)))
                continue
            for result in results:
                result.row = rows.get(result.header.session) if result.bundle else None
        self._uncommitted.clear()

    def _placed(self, found: list[Input], jobs: int) -> Iterator[_Job | None]:
        """A job for each, or None if it can't be read. Those whose folder is gone come last."""
        strays = []
        for given in found:
            try:
                transcript = given.transcript()
                with naming(given.path):
                    store = self.homes.by_folder(transcript)
                job = _Job(given, transcript, store or self.homes.for_strays, self._revive)
            except (ProjectorError, OSError) as error:
                self.results.append(failure(given, error))
                yield None
                continue
            if store:
                yield job
            else:
                strays.append(job)
        unknown = [job for job in strays if not self.homes.holding(job.transcript.session)]
        self.homes.weigh([clues for _, clues in _work(_clues, unknown, jobs) if clues])
        for job in strays:
            yield job._replace(store=self.homes.of_a_stray(job.transcript.session))

    def _is_unchanged(self, job: _Job) -> bool:
        """Whether its bundle was made from this very state of the transcript. That is a result."""
        store = job.store
        if store not in self._stamps:
            self._stamps[store] = {} if self._force else stamps.current(store)
        if session := self._stamps[store].get(stamps.stamp_of(job.transcript, store.settings)):
            with suppress(ProjectorError):
                header = store.header(session)
                self.add(store, Result("unchanged", job.given.path, header, store.path(session)))
                return True
        return False


@cache
def _counter() -> TokenCounter:
    """One for each process."""
    return TokenCounter()


def _capture(job: _Job) -> Result:
    try:
        return capture(job.transcript, job.store, _counter(), job.revive)
    except (ProjectorError, OSError) as error:
        return failure(job.given, error)


def _clues(job: _Job) -> Clues | None:
    with suppress(ProjectorError, OSError):  # which the capture reports
        return clues_in(project_file(job.transcript, job.store.settings).bundle)
    return None


def _work(
    do: Callable[[_Job], Done], waiting: list[_Job], jobs: int
) -> Generator[tuple[_Job, Done], None, None]:
    paths = [job.given.path for job in waiting]
    size = sum(os.path.getsize(path) for path in paths if os.path.isfile(path))
    workers = min(jobs, len(waiting), _MOST_WORKERS)
    if workers < 2 or (size < _BYTES_WORTH_WORKERS and len(waiting) < _FILES_WORTH_WORKERS):
        yield from ((job, do(job)) for job in waiting)
        return
    from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
    from multiprocessing import get_context

    # On Ctrl+C, workers finish the bundle that they are on, and the parent stops the rest.
    pool = ProcessPoolExecutor(workers, get_context("spawn"), _ignore_interrupts)
    try:
        with _interrupts_held():
            results = pool.map(do, waiting)
        yield from zip(waiting, results, strict=True)
    except BrokenExecutor:
        problem = "a worker was killed; what is done is kept, so run this again"
        raise ProjectorError(problem) from None
    finally:
        pool.shutdown(cancel_futures=True)


@contextmanager
def _interrupts_held() -> Iterator[None]:
    """A worker inherits this, so Ctrl+C can't reach it before it has started to ignore it."""
    if sys.platform == "win32":
        yield
        return
    before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _ignore_interrupts() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
