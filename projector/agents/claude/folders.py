"""Where Claude Code keeps its transcripts, and which project each belongs to."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from projector.agents.files import is_session_name
from projector.jsonl.fields import first_string
from projector.jsonl.lines import Lines
from projector.jsonl.records import records_on

_LONGEST_NAME = 200


def claude_folder() -> Path:
    return Path(os.path.expanduser(os.environ.get("CLAUDE_CONFIG_DIR") or "~/.claude"))


def projects_folder() -> Path:
    return claude_folder() / "projects"


def folder_name(project: str) -> str:
    """A project's folder, short of the hash that is added to a long name. Names collide."""
    # Claude Code replaces UTF-16 units, of which an emoji has two.
    name = re.sub("[^\0-\uffff]", "--", project)
    return re.sub("[^A-Za-z0-9]", "-", name)[:_LONGEST_NAME]


def transcripts(project: Path | None, session: str) -> list[Path]:
    name = folder_name(str(project)) if project else ""
    files = f"{session}.jsonl" if session else "*.jsonl*"
    found = sorted(projects_folder().glob(f"{name}*/{files}"), key=str)
    found = [path for path in found if is_session_name(path.name)]
    if not project or len(name) == _LONGEST_NAME:
        return found
    return [path for path in found if path.parent.name == name or "-worktrees-" in path.parent.name]


def project_of(transcript: Path) -> Path | None:
    """A folder's name can't be decoded, and a transcript may have been moved there from another.

    So this is the first recorded folder, or a parent of it, that has that name. Failing that, it
    is the first recorded folder.
    """
    transcript = transcript.resolve()
    if transcript.parent.parent != projects_folder().resolve():
        return None
    name = transcript.parent.name[:_LONGEST_NAME]
    first = Path()
    for folder in _recorded_folders(transcript):
        for each in (folder, *folder.parents):
            if folder_name(str(each)) == name:
                return each
        if not first.is_absolute():
            first = folder
    return first


def _recorded_folders(transcript: Path) -> Iterator[Path]:
    seen = set()
    with open(transcript, "rb", buffering=0) as source:
        for _, line in Lines(source):
            if isinstance(line, bytes) and b'"cwd"' not in line and b'"relocatedCwd"' not in line:
                continue
            records, _ = records_on(line)
            for record in records:
                cwd = first_string(record, "cwd", "relocatedCwd")
                if cwd and cwd not in seen and "\0" not in cwd:
                    seen.add(cwd)
                    yield Path(cwd)
