"""One folder of bundles. Every change happens under its lock; reading needs none."""

import os
import stat
from collections.abc import Container, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from projector.base.errors import ProjectorError, naming
from projector.base.files import (
    LOCK_SECONDS,
    TEMPORARY,
    as_utf8,
    data_folder,
    listed_in,
    locked,
    make_private_folder,
    state_of,
    write_atomically,
)
from projector.base.settings import Settings
from projector.base.text import inert
from projector.masking.gate import Gate
from projector.model.bundle import Bundle, Header, is_safe_id
from projector.model.bundle_codec import VERSION, decode, decoded, from_json, is_header
from projector.model.session import masked_session

INDEX = "index.jsonl"
_NOTES = "notes.jsonl"
FORGOTTEN = "forgotten.txt"  # the per-user list, which no copy of a store can overwrite
_SHORTEST_ID = 20
_LONGEST_HEADER = 1 << 16
_BOOKKEEPING = (".lock", ".stamps", ".forgotten", ".keep", ".spans", ".DS_Store")


class Store(NamedTuple):
    folder: Path
    project: Path | None = None
    settings: Settings = Settings()
    patience: float = LOCK_SECONDS  # how long to wait for the lock
    guests: tuple[tuple[str, "Store"], ...] = ()  # the project's sessions that other stores hold

    @property
    def gate(self) -> Gate:
        return Gate(self.settings.patterns)

    def path(self, session: str) -> Path:
        return self.folder / f"{_checked(session)}.jsonl"

    def notes_path(self, session: str) -> Path:
        return self.path(session).with_suffix(f".{_NOTES}")

    def files(self) -> dict[str, os.stat_result]:
        """Each stored session's file. A link is not a bundle, and nor is a sync tool's copy."""
        found = self._files_ending("jsonl")
        lengths = {len(name) for name in found if len(name) >= _SHORTEST_ID}
        for session in self.forgotten():  # a sync tool may have brought it back
            found.pop(session, None)
        return {name: file for name, file in found.items() if not _is_a_copy(name, found, lengths)}

    def notes_files(self) -> dict[str, os.stat_result]:
        return self._files_ending(_NOTES)

    def _files_ending(self, ending: str) -> dict[str, os.stat_result]:
        found = {}
        with suppress(FileNotFoundError, NotADirectoryError), os.scandir(self.folder) as entries:
            for entry in entries:
                session, _, suffix = entry.name.partition(".")
                if suffix == ending and is_safe_id(session):
                    with suppress(FileNotFoundError):
                        found[session] = entry.stat(follow_symlinks=False)
        return {session: file for session, file in found.items() if stat.S_ISREG(file.st_mode)}

    def copies_of(self, session: str) -> list[Path]:
        """Its notes, and whatever a sync tool has put beside them and its bundle."""
        names = os.listdir(self.folder) if self.folder.is_dir() else []
        is_long = len(session) >= _SHORTEST_ID
        starts = tuple(session + sign for sign in (". -_" if is_long else ". "))
        paths = [self.folder / name for name in names if name.startswith(starts)]
        return [path for path in paths if path != self.path(session) and path.is_file()]

    def is_a_store(self) -> bool:
        """Whether the folder has bundles, and no other file that could be a transcript."""
        sessions = self.files() if self.folder.is_dir() else {}
        for session in sessions:
            try:
                with open(self.path(session), "rb") as file:
                    first = as_utf8(file.read(_LONGEST_HEADER)).partition(b"\n")[0]
            except OSError:
                return False
            if not is_header(from_json(first) or {}):
                return (self.folder / ".lock").exists()
        return bool(sessions)

    def delete(self, session: str) -> None:
        for path in (*self.copies_of(session), self.path(session)):
            path.unlink(missing_ok=True)

    def state(self, session: str) -> str:
        """It changes whenever its bundle or its notes are written."""
        states = []
        for path in (self.path(session), self.notes_path(session)):
            with suppress(OSError):
                states.append(state_of(os.lstat(path)))
        return "+".join(states)

    def states(self) -> dict[str, str]:
        """The same of every session, at one look."""
        states = {session: state_of(file) for session, file in self.files().items()}
        for session, file in self.notes_files().items():
            if session in states:
                states[session] += f"+{state_of(file)}"
        return states

    def read(self, session: str) -> Bundle:
        return masked_session(self.unmasked(session), None, self.gate.for_session()).bundle

    def header(self, session: str) -> Header:
        bundle = Bundle(header=self.unmasked_header(session))
        return masked_session(bundle, None, self.gate.for_session()).header

    def unmasked(self, session: str) -> Bundle:
        """As the file has it. Anyone may have written that, under any rules."""
        bundle = read_unmasked(self.path(session))
        bundle.header.session = session  # the file's name has been checked, and its content hasn't
        return bundle

    def unmasked_header(self, session: str) -> Header:
        """Only the first line is read, if that says enough."""
        with suppress(OSError), open(f"{self.folder}/{_checked(session)}.jsonl", "rb") as file:
            first = from_json(file.readline()) or {}
            if first.get("type") == "session" and first.get("v") == VERSION:
                return decoded(Header, first | {"session": session}, inert)
        return self.unmasked(session).header

    @contextmanager
    def changing(self, tidy: bool = True) -> Iterator[None]:
        """Create the folder if need be, and hold its lock.

        Tidying it takes a look at every file.
        """
        try:
            self._refuse_foreign_index()
            make_private_folder(self.folder)
            with locked(self.folder / ".lock", self.patience):
                if tidy:
                    self._tidy()
                yield
        except OSError as error:
            raise ProjectorError(f"cannot write to {self.folder}: {error.strerror}") from error

    def _refuse_foreign_index(self) -> None:
        is_known = self.project or (self.folder / ".lock").exists()
        if not is_known and self._is_foreign(INDEX):
            problem = f"{self.folder / INDEX} is not our index, so it is left alone"
            raise ProjectorError(f"{problem}; choose another --store")

    def _tidy(self) -> None:
        names = os.listdir(self.folder)
        for name in names:
            if name.startswith(TEMPORARY) and len(name) == len(TEMPORARY) + 16:
                # A killed writer's.
                (self.folder / name).unlink()
        for session in self.forgotten().intersection(name.partition(".")[0] for name in names):
            self.delete(session)
        # `--store .` must not hide a whole project from git, or close it to others.
        if ".gitignore" not in names and (self.project or not any(map(self._is_foreign, names))):
            with suppress(PermissionError):
                self.folder.chmod(0o700)
            write_atomically(self.folder / ".gitignore", b"*\n")

    def _is_foreign(self, name: str) -> bool:
        if not name.endswith(".jsonl"):
            return name not in _BOOKKEEPING and not name.startswith(TEMPORARY)
        if not (self.folder / name).is_file():
            return False
        with open(self.folder / name, "rb") as file:
            start = file.read(200)
        return bool(start) and b'"session":' not in start

    def forgotten(self) -> set[str]:
        return {*self.own_forgotten(), *listed_in(data_folder() / FORGOTTEN)}

    def own_forgotten(self) -> set[str]:
        return set(filter(is_safe_id, listed_in(self.folder / ".forgotten")))

    def set_forgotten(self, sessions: set[str]) -> None:
        lines = "".join(f"{session}\n" for session in sorted(sessions))
        write_atomically(self.folder / ".forgotten", lines.encode())


def _is_a_copy(name: str, names: Container[str], lengths: set[int]) -> bool:
    """As in "index-LAPTOP". Other tools put a space or a dot in theirs, which no id has."""
    if name.startswith(("index-", "index_")):
        return True
    return any(name[:at] in names for at in lengths if name[at : at + 1] in ("-", "_"))


def _checked(session: str) -> str:
    if not is_safe_id(session):
        raise ProjectorError("that session id is not safe as a file name")
    return session


def read_unmasked(path: Path) -> Bundle:
    with naming(path):
        return decode(as_utf8(path.read_bytes()).splitlines(), inert)
