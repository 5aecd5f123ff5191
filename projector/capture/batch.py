"""Take many transcripts into their stores, on several cores. One bad file never stops the others."""

import os
import signal
import sys
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing, contextmanager
from functools import cache
from pathlib import Path
from typing import NamedTuple

from projector.capture.session import Destination, Result, capture, commit, destination
from projector.errors import ProjectorError, explain, naming
from projector.reading.diagnose import NotASession
from projector.reading.peek import project_of
from projector.reading.sessions import projects_folder, sessions_under
from projector.store import stamps
from projector.store.location import chosen_store, main_checkout, project_store, terminal_project, user_store
from projector.store.store import Store
from projector.tokens.count import Counter

_WORTH_WORKERS = 8 << 20  # bytes of transcripts; below this, starting processes costs more than it saves


class Source(NamedTuple):
    path: Path
    named: bool  # by the person, rather than found in a folder


class _Job(NamedTuple):
    source: Source
    to: Destination
    revive: bool


def sources(paths: Iterable[Path]) -> list[Source]:
    found: dict[Path, Source] = {}
    for path in paths:
        if os.path.isdir(path):
            found = {each: Source(each, False) for each in sessions_under(path)} | found
        else:
            found[path] = Source(path, True)
    return list(found.values())


def failure(source: Source, error: ProjectorError | OSError) -> Result:
    harmless = isinstance(error, NotASession) and not source.named
    return Result("skipped" if harmless else "failed", source.path, problem=explain(error))


class Batch:
    """`results` holds what is done, also after an interruption."""

    def __init__(self, store: Path | None, force: bool = False, revive: bool = False) -> None:
        self.results: list[Result] = []
        self._store, self._force, self._revive = store, force, revive
        self._done: dict[Destination, list[Result]] = {}
        self._destinations: dict[Path | None, Destination] = {}
        self._neighbours: dict[Path, Destination] = {}
        self._stamps: dict[Store, dict[str, str]] = {}
        self._claude_folder = projects_folder().resolve()

    def run(self, found: list[Source], jobs: int, on_result: Callable[[], None]) -> None:
        try:
            waiting = []
            for source in found:
                if job := self._plan(source):
                    waiting.append(job)
                    self._done.setdefault(job.to, [])  # after Ctrl+C, a worker may have written what we never hear of
                else:
                    on_result()
            with closing(_work(waiting, jobs)) as work:
                for job, result in work:
                    self.add(job.to, result)
                    on_result()
        finally:
            self.commit()

    def add(self, to: Destination, result: Result) -> None:
        self.results.append(result)
        self._done.setdefault(to, []).append(result)

    def commit(self) -> None:
        for to, results in self._done.items():
            try:
                rows = {row.session: row for row in commit(to, _counter(), results)}
            except (ProjectorError, OSError) as error:
                self.results.append(Result("failed", problem=explain(error)))
                continue
            for result in results:
                result.row = rows.get(result.header.session) if result.bundle else None
        self._done.clear()

    def destination(self, transcript: Path | None) -> Destination:
        """Only a transcript in Claude Code's own folder may choose where we write."""
        own = transcript and not self._store and transcript.resolve().parent.parent == self._claude_folder
        project = (project_of(transcript.resolve()) or Path()) if transcript and own else None
        if project not in self._destinations:
            if project is None:
                store = chosen_store(self._store)
            else:
                store = project_store(main_checkout(project)) if project.is_absolute() else user_store()
            self._destinations[project] = destination(store, terminal_project())
        return self._destinations[project]

    def _plan(self, source: Source) -> _Job | None:
        """The work that this source needs, if any."""
        try:
            # A folder's transcripts nearly always share a project, so an unchanged one need not be opened.
            to = self._neighbours.get(source.path.parent)
            if not to or not (session := self._unchanged(source.path, to)):
                with naming(source.path):
                    to = self._neighbours[source.path.parent] = self.destination(source.path)
                if not (session := self._unchanged(source.path, to)):
                    return _Job(source, to, self._revive)
            header = to.store.read(session, to.gate.mask, header_only=True).header
            self.add(to, Result("unchanged", source.path, header, to.store.path(session)))
        except (ProjectorError, OSError) as error:
            self.results.append(failure(source, error))
        return None

    def _unchanged(self, transcript: Path, to: Destination) -> str | None:
        """The session whose bundle was made from this very state of the transcript."""
        if to.store not in self._stamps:
            self._stamps[to.store] = {} if self._force else stamps.current(to.store)
        return self._stamps[to.store].get(stamps.stamp_of(transcript, to.gate))


@cache
def _counter() -> Counter:
    """One for each process."""
    return Counter()


def _capture(job: _Job) -> Result:
    try:
        return capture(job.source.path, job.to, _counter(), job.revive)
    except (ProjectorError, OSError) as error:
        return failure(job.source, error)


def _work(waiting: list[_Job], jobs: int) -> Generator[tuple[_Job, Result], None, None]:
    size = sum(os.path.getsize(job.source.path) for job in waiting if os.path.isfile(job.source.path))
    if jobs < 2 or len(waiting) < 2 or (size < _WORTH_WORKERS and len(waiting) < 100):
        yield from ((job, _capture(job)) for job in waiting)
        return
    from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
    from multiprocessing import get_context

    # Workers finish the bundle that they are on when the person presses Ctrl+C; the parent stops the rest.
    pool = ProcessPoolExecutor(min(jobs, len(waiting), 61), get_context("spawn"), _ignore_interrupts)
    try:
        with _interrupts_held():
            results = pool.map(_capture, waiting)
        yield from zip(waiting, results, strict=True)
    except BrokenExecutor:
        raise ProjectorError("a worker was killed; what is done is kept, so run this again") from None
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
