"""Where an agent keeps its sessions, and how their files are named."""

import json
import os
import re
import stat
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import BinaryIO

from projector.agents.jsonl.fields import string
from projector.base.errors import ProjectorError
from projector.base.files import (
    cache_folder,
    make_private_folder,
    read_if_plain,
    state_of,
    write_atomically,
)

UUID = r"[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}"


@dataclass(frozen=True)
class Transcript:
    """Where an agent keeps one session, and the state that it was in when this was made."""

    places: "Places"
    session: str  # empty if only its records tell
    place: Path  # no two have the same, so in a shared file it also names the session
    revision: str  # changes with the content; empty for a pipe
    changed_at: float

    @property
    def agent(self) -> str:
        return self.places.agent

    def also(self, files: Iterable[Path]) -> "Transcript":
        """With a revision that changes with these files too, such as its subagents'."""
        states = []
        for file in files:
            with suppress(OSError):
                states.append(state_of(file.stat()))
        if not states or not self.revision:
            return self
        return replace(self, revision=" ".join([self.revision, *sorted(states)]))

    def open(self) -> BinaryIO:
        return self.places.open(self)

    @cached_property
    def folder(self) -> Path | None:
        """Where it started. None outside its agent's folder, and relative if it doesn't tell."""
        return self.places.started_in(self)


class Places:
    """An agent gives the first four. The others suit one that has a file for each session."""

    agent: str  # in `--agent`, in JSON, and in a bundle's header
    worktree = ""  # a pattern for the part of a path that names a worktree inside its checkout

    def folder(self) -> Path:
        raise NotImplementedError

    def transcripts(self, within: Sequence[Path] = (), session: str = "") -> list[Transcript]:
        """All in that folder, or those of this session, or that may have started `within` these."""
        raise NotImplementedError

    def transcript_at(self, place: Path) -> Transcript:
        """Raises OSError if nothing is there."""
        raise NotImplementedError

    def started_in(self, transcript: Transcript) -> Path | None:
        """See `Transcript.folder`."""
        raise NotImplementedError

    def open(self, transcript: Transcript) -> BinaryIO:
        """Its records, one to a line. They need not be stored that way."""
        return open(transcript.place, "rb", buffering=0)

    def continued(self, transcript: Transcript) -> Transcript:
        """The same, unless its session has gone on in another place."""
        return transcript

    def sessions_in(self, file: Path) -> list[Transcript] | None:
        """If that file is one of its own, and holds many."""
        return None

    def problems(self) -> list[str]:
        """Why some of its sessions can't even be listed, a line for each cause."""
        return []


def is_uuid(name: str) -> bool:
    return len(name) == 36 and re.fullmatch(UUID, name) is not None


def stem(path: Path) -> str:
    return path.name.removesuffix(".gz").removesuffix(".zst").removesuffix(".jsonl")


def in_file(places: Places, session: str, path: Path) -> Transcript:
    """A transcript that has a file to itself."""
    file = os.stat(path)
    revision = f"{file.st_size} {file.st_mtime_ns} {file.st_ctime_ns}"
    is_regular = stat.S_ISREG(file.st_mode)
    return Transcript(places, session, path, revision if is_regular else "", file.st_mtime)


def still_there(paths: Iterable[Path], make: Callable[[Path], Transcript]) -> list[Transcript]:
    """A client may delete a file at any moment, and a link may lead nowhere."""
    found = []
    for path in paths:
        with suppress(OSError):
            found.append(make(path))
    return [each for each in found if each.revision]


def is_session_name(name: str) -> bool:
    is_set_aside = ".orphaned-" in name or ".superseded-" in name
    if is_set_aside or name.startswith(("agent-", ".")):
        return False
    return name.endswith((".jsonl", ".jsonl.gz", ".jsonl.zst"))


def sessions_under(folder: Path) -> Iterator[Path]:
    """A session's own folder holds only its subagents and their like, so it is passed by."""
    for parent, folders, names in os.walk(folder):
        sessions = [Path(parent, name) for name in sorted(names) if is_session_name(name)]
        passed_by = {"subagents", ".git", *map(stem, sessions)}
        folders[:] = [
            name
            for name in sorted(folders)
            if name not in passed_by and not _outlived_its_transcript(Path(parent, name))
        ]
        yield from sessions


def _outlived_its_transcript(folder: Path) -> bool:
    return is_uuid(folder.name) and (folder / "subagents").is_dir()


def lies_in(folder: str, within: Sequence[Path]) -> bool:
    return os.path.isabs(folder) and any(map(Path(os.path.realpath(folder)).is_relative_to, within))


def remembered_folders(
    cache: str, keys: Iterable[str], read: Callable[[str], str]
) -> dict[str, str]:
    """Only a file's records tell its folder, so what `read` gave once for a key is remembered."""
    path = cache_folder() / f"{cache}.json"
    try:
        seen = dict(json.loads(read_if_plain(path)))
    except (OSError, ValueError, TypeError):
        seen = {}
    folders = {key: string(seen.get(key)) for key in keys}
    for key in [key for key, folder in folders.items() if not folder]:
        with suppress(OSError, ProjectorError):
            folders[key] = read(key).replace("\0", "")
    if folders != seen:
        with suppress(OSError, ProjectorError):
            make_private_folder(cache_folder())
            write_atomically(path, json.dumps(folders).encode())
    return folders
