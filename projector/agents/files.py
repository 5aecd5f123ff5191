"""How transcripts are named, and which files under a folder may be some."""

import os
import re
import stat
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from projector.agents.base import Agent
from projector.agents.protocol import Transcript
from projector.base import git

UUID = r"[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}"


def is_uuid(name: str) -> bool:
    return len(name) == 36 and re.fullmatch(UUID, name) is not None


def stem(path: Path) -> str:
    return path.name.removesuffix(".gz").removesuffix(".zst").removesuffix(".jsonl")


def in_file(agent: Agent, session: str, path: Path) -> Transcript:
    """A transcript that has a file to itself."""
    file = os.stat(path)
    revision = f"{file.st_size} {file.st_mtime_ns} {file.st_ctime_ns}"
    is_regular = stat.S_ISREG(file.st_mode)
    return Transcript(agent, session, path, revision if is_regular else "", file.st_mtime)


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


def repository_of(folder: Path) -> Path:
    """For a client that names no project, it is the repository that holds the session's folder."""
    root = git.root_of(folder) if folder.is_absolute() and folder.exists() else None
    return root if root and root != Path.home() else folder
