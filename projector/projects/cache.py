"""A private, per-user database of what a project's sessions say. Deleting it loses nothing."""

import hashlib
import os
import sqlite3
import time
from collections.abc import Callable, Collection, Generator
from contextlib import ExitStack, closing, suppress
from itertools import count
from pathlib import Path
from typing import TypeVar

from projector.base.errors import ProjectorError
from projector.base.files import cache_folder, locked, make_private_folder, read_if_plain, state_of
from projector.base.text import Progress
from projector.base.version import __version__
from projector.projects.project import Project
from projector.store.store import Store

_PATIENCE_SECONDS = 180.0  # for another command that is building it
_UNUSED_SECONDS = 30 * 24 * 3600
_SECONDS_A_COMMIT = 2.0  # the most work that an interruption loses
_DAMAGE = (sqlite3.Error, ValueError, TypeError, LookupError)
_SCHEMA = """
    PRAGMA secure_delete = ON;
    PRAGMA synchronous = NORMAL;
    PRAGMA temp_store = MEMORY;
    CREATE TABLE IF NOT EXISTS rules (rules TEXT);
    CREATE TABLE IF NOT EXISTS sessions (number INTEGER PRIMARY KEY, id TEXT UNIQUE, revision TEXT);
"""

Answer = TypeVar("Answer")
Own = TypeVar("Own", bound="Cache")


class Cache:
    """Each kind has a file and tables of its own, which it fills session by session."""

    NAME: str
    SCHEMA: str

    def __init__(self, project: Project, database: sqlite3.Connection) -> None:
        """Refuses one that was made by another release, or under other settings."""
        self.project, self.db = project, database
        self.db.executescript(_SCHEMA + self.SCHEMA)
        settings = project.store.settings
        patterns = [pattern.pattern for pattern in settings.patterns]  # which may spell a secret
        made_under = (__version__, _SCHEMA + self.SCHEMA, patterns, settings.replies)
        rules = hashlib.sha256(ascii(made_under).encode()).hexdigest()
        recorded = self.db.execute("SELECT rules FROM rules").fetchone()
        if recorded is None:
            with self.db:
                self.db.execute("INSERT INTO rules VALUES (?)", [rules])
        elif recorded[0] != rules:
            raise sqlite3.DatabaseError("made under other rules")

    def fill(self, number: int, session: str | None) -> None:
        """Put this session in the place of what has that number. With none, only take that out."""
        raise NotImplementedError

    def wipe(self) -> None:
        """Leave no trace of what was taken out."""

    def revision(self, session: str) -> str:
        return self.project.revision(session)

    def numbers(self) -> dict[str, int]:
        return dict(self.db.execute("SELECT id, number FROM sessions"))

    def update(self, wanted: set[str], progress: Progress) -> None:
        """A session that has changed is read again if it is wanted, and else taken out."""
        sessions, numbers = self.project.ids(), self.numbers()
        rows = self.db.execute("SELECT id, revision FROM sessions").fetchall()
        current = {id for id, revision in rows if id in sessions and revision == self.revision(id)}
        with self.db:
            for session in numbers.keys() - current - wanted:
                self._put(numbers[session], None)
            committed, free = time.monotonic(), count(max(numbers.values(), default=0) + 1)
            for session in progress(sorted(wanted - current)):
                self._put(numbers.get(session) or next(free), session)
                if time.monotonic() - committed > _SECONDS_A_COMMIT:
                    self.wipe()
                    self.db.commit()
                    committed = time.monotonic()
            self.wipe()

    def _put(self, number: int, session: str | None) -> None:
        self.db.execute("DELETE FROM sessions WHERE number = ?", [number])
        try:
            self.fill(number, session)
        except ProjectorError:  # which `doctor` reports
            self.fill(number, None)
            return
        if session:
            self.db.execute(
                "INSERT INTO sessions VALUES (?, ?, ?)", [number, session, self.revision(session)]
            )


def path_for(store: Store, kind: str) -> Path:
    name = hashlib.sha256(os.fsencode(store.folder)).hexdigest()[:24]
    return cache_folder() / "search" / f"{name}-{kind}.sqlite"


def consult(
    project: Project,
    kind: type[Own],
    wanted: set[str],
    ask: Callable[[Own], Answer],
    progress: Progress = iter,
) -> Answer:
    """Ask a cache that has the `wanted` sessions. Each one that fails gives way to the next."""

    def answer(database: sqlite3.Connection) -> Answer:
        with closing(database):
            cache = kind(project, database)
            cache.update(wanted, progress)
            return ask(cache)

    path = path_for(project.store, kind.NAME)
    if not project.store.settings.record:
        discard(project.store, ())
    elif wanted or os.path.exists(path):
        with closing(_databases(path)) as databases:
            for database in databases:
                with suppress(*_DAMAGE):
                    return answer(database)
    try:
        return answer(sqlite3.connect(":memory:"))
    except sqlite3.OperationalError as error:
        if "fts5" not in str(error):
            raise
        problem = "searching needs SQLite's FTS5, which this Python lacks"
        raise ProjectorError(f"{problem}; use another build of Python") from None


def _databases(path: Path) -> Generator[sqlite3.Connection, None, None]:
    """The file, and then a new one. If it can't be written: the file, and then a copy in memory."""
    with suppress(OSError, ProjectorError, sqlite3.Error), ExitStack() as turn:
        make_private_folder(path.parent.parent)
        make_private_folder(path.parent)
        turn.enter_context(locked(path.with_suffix(".lock"), _PATIENCE_SECONDS))
        turn.callback(_seal, path)
        _delete_unused(path)
        if _is_sealed(path):
            yield sqlite3.connect(path)
        _delete(path)
        path.touch(0o600)
        yield sqlite3.connect(path)
    with suppress(OSError, sqlite3.Error):
        if _is_sealed(path):
            yield _read_only(path)
            copy = sqlite3.connect(":memory:")
            with closing(_read_only(path)) as original:
                original.backup(copy)
            yield copy


def _read_only(path: Path) -> sqlite3.Connection:
    return sqlite3.connect(f"{path.as_uri()}?mode=ro", uri=True)


def _state_of(path: Path) -> bytes:
    return state_of(path.stat()).encode()


def _seal(path: Path) -> None:
    """A file that anything else has written to may miss a word without any error."""
    with suppress(OSError):
        path.with_suffix(".seal").write_bytes(_state_of(path))


def _is_sealed(path: Path) -> bool:
    return path.exists() and read_if_plain(path.with_suffix(".seal")) == _state_of(path)


def _delete_unused(own: Path) -> None:
    """Such as a deleted project's. Each use renews a seal."""
    for path in own.parent.glob("*.sqlite"):
        with suppress(OSError):
            used = max(each.stat().st_mtime for each in own.parent.glob(f"{path.stem}.*"))
            if path != own and time.time() - used > _UNUSED_SECONDS:
                _delete(path)


def _delete(path: Path) -> None:
    for suffix in (".sqlite", ".sqlite-journal", ".seal"):
        with suppress(FileNotFoundError, NotADirectoryError):
            path.with_suffix(suffix).unlink()


def discard(store: Store, sessions: Collection[str]) -> None:
    """The store's cache, and any other with one of these sessions: a project may have moved."""
    own = path_for(store, "")
    try:
        for path in own.parent.glob("*.sqlite"):
            if path.name.startswith(own.stem) or _may_hold(path, sessions):
                _delete(path)
    except OSError as error:
        problem = f"the search cache in {own.parent} may still have the text ({error.strerror})"
        raise ProjectorError(f"{problem}; delete that folder") from error


def _may_hold(path: Path, sessions: Collection[str]) -> bool:
    try:
        with closing(_read_only(path)) as database:
            return any(row[0] in sessions for row in database.execute("SELECT id FROM sessions"))
    except sqlite3.Error:
        return True
