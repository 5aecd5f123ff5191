"""Take many transcripts into their stores, on several cores. A bad file stops no other."""

import glob
import os
import signal
import sys
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing, contextmanager
from functools import cache, cached_property
from pathlib import Path
from typing import NamedTuple

from projector import agents
from projector.agents.lookup import transcript_at, transcripts
from projector.agents.places import Transcript, sessions_under
from projector.base.errors import NeedsConverting, NotASession, ProjectorError, explain, naming
from projector.base.tokens import TokenCounter
from projector.projects.location import (
    all_stores,
    checkout_of,
    chosen_store,
    project_store,
    terminal_project,
    user_store,
)
from projector.store import stamps
from projector.store.capture import Result, capture, commit
from projector.store.store import Store

# Below both, starting processes costs more than it saves.
_BYTES_WORTH_WORKERS = 8 << 20
_FILES_WORTH_WORKERS = 100
_MOST_WORKERS = 61  # on Windows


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

    def __init__(self, named_store: Path | None, force: bool = False, revive: bool = False) -> None:
        self.results: list[Result] = []
        self.filled: set[tuple[str, Path]] = set()  # the agents and projects of what was written
        self._named_store = named_store
        self._force = force
        self._revive = revive
        self._uncommitted: dict[Store, list[Result]] = {}
        self._by_project: dict[Path | None, Store] = {}
        self._by_folder: dict[Path, Store] = {}
        self._stamps: dict[Store, dict[str, str]] = {}

    def run(self, found: list[Input], jobs: int, on_result: Callable[[], None]) -> None:
        try:
            waiting = []
            for given in found:
                if job := self._plan(given):
                    waiting.append(job)
                    # After Ctrl+C, a worker may have written what we never hear of.
                    self._uncommitted.setdefault(job.store, [])
                else:
                    on_result()
            with closing(_work(waiting, jobs)) as work:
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

    def store_for(self, transcript: Transcript | None) -> Store:
        """Only a transcript in an agent's own folder may choose where we write."""
        project = transcript.project if transcript and not self._named_store else None
        if transcript and project and not checkout_of(project).is_dir():
            # A project that was renamed took its store along.
            holding = [each for each in self._known_stores if _holds(each, transcript)]
            if holding:
                return holding[0]
        if project not in self._by_project:
            if project is None:
                store = chosen_store(self._named_store)
            elif project.is_absolute() and checkout_of(project).is_dir():
                store = project_store(checkout_of(project))
            else:
                store = user_store(terminal_project())
            self._by_project[project] = store
        return self._by_project[project]

    @cached_property
    def _known_stores(self) -> list[Store]:
        return all_stores(chosen_store(None))

    def _plan(self, given: Input) -> _Job | None:
        """The work that this given needs, if any."""
        path = given.path
        try:
            transcript = given.transcript()
            # A folder's transcripts mostly share a project, so an unchanged one is not read.
            store = self._by_folder.get(path.parent)
            session = self._unchanged(transcript, store) if store else None
            if not store or not session:
                with naming(path):
                    store = self._by_folder[path.parent] = self.store_for(transcript)
                session = self._unchanged(transcript, store)
            if not session:
                return _Job(given, transcript, store, self._revive)
            header = store.read(session, header_only=True).header
            self.add(store, Result("unchanged", path, header, store.path(session)))
        except (ProjectorError, OSError) as error:
            self.results.append(failure(given, error))
        return None

    def _unchanged(self, transcript: Transcript, store: Store) -> str | None:
        """The session whose bundle was made from this very state of the transcript."""
        if store not in self._stamps:
            self._stamps[store] = {} if self._force else stamps.current(store)
        return self._stamps[store].get(stamps.stamp_of(transcript, store.settings))


def _holds(store: Store, transcript: Transcript) -> bool:
    return (store.folder / f"{transcript.session}.jsonl").is_file()


@cache
def _counter() -> TokenCounter:
    """One for each process."""
    return TokenCounter()


def _capture(job: _Job) -> Result:
    try:
        return capture(job.transcript, job.store, _counter(), job.revive)
    except (ProjectorError, OSError) as error:
        return failure(job.given, error)


def _work(waiting: list[_Job], jobs: int) -> Generator[tuple[_Job, Result], None, None]:
    paths = [job.given.path for job in waiting]
    size = sum(os.path.getsize(path) for path in paths if os.path.isfile(path))
    workers = min(jobs, len(waiting), _MOST_WORKERS)
    if workers < 2 or (size < _BYTES_WORTH_WORKERS and len(waiting) < _FILES_WORTH_WORKERS):
        yield from ((job, _capture(job)) for job in waiting)
        return
    from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
    from multiprocessing import get_context

    # On Ctrl+C, workers finish the bundle that they are on, and the parent stops the rest.
    pool = ProcessPoolExecutor(workers, get_context("spawn"), _ignore_interrupts)
    try:
        with _interrupts_held():
            results = pool.map(_capture, waiting)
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
