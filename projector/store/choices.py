"""Which sessions' notes are kept. The choice is the user's, so no file of a project can make it."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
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
        return self.sessions.get(session, self.stores.get(self._name(store), self.everywhere))

    def _name(self, store: Store) -> str:
        if self.marks and str(store.folder) not in self.stores:
            earlier = self.marks.get(read_if_plain(store.folder / _MARK).decode("ascii", "replace"))
            if earlier and not os.path.exists(earlier):
                return earlier
        return str(store.folder)

    def choose(self, store: Store, keeps: bool) -> None:
        """For the store, and each of its sessions."""
        self.stores[str(store.folder)] = keeps
        for session in store.files():
            self.sessions.pop(session, None)
        if str(store.folder) not in self.marks.values():
            mark = os.urandom(16).hex()
            with store.changing():
                write_atomically(store.folder / _MARK, mark.encode())
            self.marks[mark] = str(store.folder)

    def choose_everywhere(self, keeps: bool) -> None:
        self.everywhere, self.stores, self.sessions, self.marks = keeps, {}, {}, {}


def _file() -> Path:
    return data_folder() / "keep.json"


def choices() -> Choices:
    try:
        read = Choices(**json.loads(read_if_plain(_file()) or "{}"))
        if all(isinstance(each, dict) for each in (read.stores, read.sessions, read.marks)):
            return read
    except (ValueError, TypeError):
        pass
    raise ProjectorError(f"{_file()} is damaged; delete it, and run `keep` again")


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
        write_atomically(_file(), json.dumps(asdict(chosen), indent=1).encode())
