"""Session ids, and where Claude Code keeps their transcripts."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from projector.system.folders import claude_folder

_UUID = r"[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}"
_RESERVED = r"index|con|prn|aux|nul|com\d|lpt\d"  # ours, and the devices of Windows
_SAFE_ID = re.compile(rf"(?!(?i:{_RESERVED})\Z)[A-Za-z0-9][A-Za-z0-9_-]{{0,127}}")
LONGEST_FOLDER_NAME = 200


def is_safe_id(session: str) -> bool:
    """Whether it can name a file inside a store, on every platform."""
    return _SAFE_ID.fullmatch(session) is not None


def is_uuid(name: str) -> bool:
    return len(name) == 36 and re.fullmatch(_UUID, name) is not None


def stem(path: Path) -> str:
    return path.name.removesuffix(".gz").removesuffix(".jsonl")


def is_session_name(name: str) -> bool:
    set_aside = ".orphaned-" in name or ".superseded-" in name
    return name.endswith((".jsonl", ".jsonl.gz")) and not name.startswith(("agent-", ".")) and not set_aside


def projects_folder() -> Path:
    return claude_folder() / "projects"


def folder_name(project: str) -> str:
    """What Claude Code calls a project's folder, short of the hash that it adds to a long name. Names collide."""
    # It replaces UTF-16 units, of which an emoji has two.
    return re.sub("[^A-Za-z0-9]", lambda c: "-" * (1 + (c[0] > "\uffff")), project)[:LONGEST_FOLDER_NAME]


def sessions_under(folder: Path) -> Iterator[Path]:
    """Files that may be sessions. A session's own folder holds only its subagents and their like."""
    for parent, folders, files in os.walk(folder):
        own = {stem(Path(name)) for name in files if is_session_name(name)}
        folders[:] = sorted(
            name
            for name in folders
            if name not in own and name not in ("subagents", ".git") and not _is_session_folder(Path(parent, name))
        )
        yield from (Path(parent, name) for name in sorted(files) if is_session_name(name))


def _is_session_folder(folder: Path) -> bool:
    """One whose transcript has expired."""
    return is_uuid(folder.name) and (folder / "subagents").is_dir()


def transcripts(prefix: str = "") -> list[Path]:
    """Claude Code's transcripts, in the project folders whose names start with `prefix`."""
    return [
        path for path in sorted(projects_folder().glob(f"{prefix}*/*.jsonl*"), key=str) if is_session_name(path.name)
    ]


def find_transcript(session: str, hint: str = "") -> Path | None:
    """The transcript at `hint`, or wherever it has moved to."""
    if hint and os.path.exists(hint) and not os.path.isdir(hint):
        name = stem(Path(hint))
        if name == session or not session or not (is_uuid(name) or name.startswith("agent-")):
            return Path(hint)
    found = projects_folder().glob(f"*/{session}.jsonl") if is_safe_id(session) else ()
    return max(found, key=os.path.getmtime, default=None)
