"""Where a store's cache lives, and how a search gets one that works, whatever the disk allows."""

import hashlib
import os
import sqlite3
import time
from collections.abc import Callable, Collection, Generator
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from typing import TypeVar

from projector.base.errors import ProjectorError
from projector.base.files import cache_folder, locked, make_private_folder, read_if_plain
from projector.base.text import Progress
from projector.projects.project import Project
from projector.projects.stores import all_stores
from projector.searching.cache import Cache
from projector.store.removal import forget
from projector.store.store import Store

_PATIENCE_SECONDS = 180.0  # for another search that is building it
_UNUSED_SECONDS = 30 * 24 * 3600
# A damaged text may be no JSON, or have no pointer.
_DAMAGE = (sqlite3.Error, ValueError, TypeError, LookupError)

Answer = TypeVar("Answer")


def path_for(store: Store) -> Path:
    name = hashlib.sha256(os.fsencode(store.folder)).hexdigest()[:24]
    return cache_folder() / "search" / f"{name}.sqlite"


def consult(project: Project, ask: Callable[[Cache], Answer], progress: Progress) -> Answer:
    """Ask a cache that is up to date. Each one that fails gives way to the next."""

    def answer(database: sqlite3.Connection) -> Answer:
        with closing(database):
            cache = Cache(project, database)
            cache.update(progress)
            return ask(cache)

    path = path_for(project.store)
    if not project.store.settings.record:
        discard(project.store, ())
    elif project.ids() or os.path.exists(path):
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
    file = path.stat()
    return f"{file.st_mtime_ns} {file.st_size}".encode()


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
    own = path_for(store)
    try:
        for path in own.parent.glob("*.sqlite"):
            if path == own or _may_hold(path, sessions):
                _delete(path)
    except OSError as error:
        problem = f"the search cache in {own.parent} may still have the text ({error.strerror})"
        raise ProjectorError(f"{problem}; delete that folder") from error


def _may_hold(path: Path, sessions: Collection[str]) -> bool:
    try:
        with closing(_read_only(path)) as database:
            return any(
                row[0] in sessions for row in database.execute("SELECT session FROM sessions")
            )
    except sqlite3.Error:
        return True


def forget_everywhere(here: Store, sessions: set[str]) -> None:
    guests = [holder for _, holder in here.guests]
    forget([here, *all_stores(here), *guests], sessions)
    discard(here, sessions)
