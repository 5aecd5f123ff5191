"""Which sessions' notes are kept. The choice is the user's, so no file of a project can make it."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path

from projector.base.errors import ProjectorError
from projector.base.files import (
    data_folder,
    locked,
    make_private_folder,
    read_if_plain,
    write_atomically,
)
from projector.store.store import Store

_MARK = ".keep"  # a random name for the store, by which a renamed project is known again


@dataclass
class Choices:
    """A session's own comes first, and then its store's."""

    everywhere: bool = False
    stores: dict[str, bool] = field(default_factory=dict)  # by folder
    sessions: dict[str, bool] = field(default_factory=dict)
    marks: dict[str, str] = field(default_factory=dict)  # each with its store's folder

    def keeps(self, store: Store, session: str = "") -> bool:
        if not store.settings.replies:
            return False
        chosen = self.of(store)
        return self.sessions.get(session, self.everywhere if chosen is None else chosen)

    def of(self, store: Store) -> bool | None:
        """None if nothing was chosen for this very store."""
        return self.stores.get(self._name(store))

    def _name(self, store: Store) -> str:
        if self.marks and str(store.folder) not in self.stores:
            earlier = self.marks.get(read_if_plain(store.folder / _MARK).decode("ascii", "replace"))
            if earlier and not os.path.exists(earlier):
                return earlier
        return str(store.folder)

    def choose(self, store: Store, keeps: bool) -> None:
        """Stopping also holds for each of its sessions. Starting spares one that was stopped."""
        for session in () if keeps else store.files():
            if self.sessions.get(session):
                del self.sessions[session]
        self.set(store, keeps)

    def set(self, store: Store, keeps: bool) -> None:
        self.stores[str(store.folder)] = keeps
        if str(store.folder) not in self.marks.values():
            mark = os.urandom(16).hex()
            with store.changing():
                write_atomically(store.folder / _MARK, mark.encode())
            self.marks[mark] = str(store.folder)

    def choose_everywhere(self, keeps: bool) -> None:
        self.everywhere, self.stores, self.marks = keeps, {}, {}
        self.sessions = {session: False for session, kept in self.sessions.items() if not kept}


def _file() -> Path:
    return data_folder() / "keep.json"


def choices() -> Choices:
    """A crash or a full disk may empty the file. Its copy then holds, so that keeping goes on."""
    if not _file().exists():
        return Choices()
    for file in (_file(), _file().with_suffix(".copy")):
        with suppress(ValueError, TypeError):
            read = Choices(**json.loads(read_if_plain(file)))
            if all(isinstance(each, dict) for each in (read.stores, read.sessions, read.marks)):
                return read
    raise ProjectorError(
        f"{_file()} is damaged, so nothing is kept; delete it, and run `keep` again"
    )


def is_kept(store: Store, session: str) -> bool:
    """With no `session`, whether any may be. A bundle is stored whatever is wrong here."""
    try:
        chosen = choices()
    except (ProjectorError, OSError):
        return False
    return any(
        chosen.keeps(store, each) for each in ([session] if session else ["", *chosen.sessions])
    )


@contextmanager
def choosing() -> Iterator[Choices]:
    make_private_folder(data_folder())
    with locked(data_folder() / ".keep-lock"):
        chosen = choices()
        yield chosen
        for file in (_file(), _file().with_suffix(".copy")):
            write_atomically(file, json.dumps(asdict(chosen), indent=1).encode())
