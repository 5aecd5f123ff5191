"""Where Copilot CLI keeps its sessions, and which project each belongs to."""

import json
import os
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from pathlib import Path

from projector.agents.copilot import Copilot, home
from projector.agents.copilot.format import ENVELOPE
from projector.agents.files import in_file, is_uuid, repository_of, still_there
from projector.agents.jsonl.fields import mapping, string
from projector.agents.jsonl.lines import Lines
from projector.agents.jsonl.records import Records
from projector.agents.protocol import Transcript
from projector.base.errors import ProjectorError
from projector.base.files import cache_folder, make_private_folder, read_if_plain, write_atomically

EVENTS, WORKSPACE, TODOS = "events.jsonl", "workspace.yaml", "session.db"

project_at = repository_of


def folder() -> Path:
    return Path(home(), "session-state")


def transcripts(project: Path | None = None, session: str = "") -> list[Transcript]:
    try:
        names = [session] if session else sorted(os.listdir(folder()))
    except OSError:
        return []
    if project:
        folders = _recorded_folders(names)
        near = {cwd for cwd in set(folders.values()) if _is_inside(cwd, project)}
        names = [name for name in names if folders[name] in near]
    return still_there((folder() / name / EVENTS for name in names), transcript_at)


def _is_inside(cwd: str, project: Path) -> bool:
    return os.path.isabs(cwd) and Path(os.path.realpath(cwd)).is_relative_to(project)


def _recorded_folders(sessions: list[str]) -> dict[str, str]:
    """Only a file's first record tells its folder, so what was seen once is remembered."""
    cache = cache_folder() / "copilot-folders.json"
    try:
        seen = dict(json.loads(read_if_plain(cache)))
    except (OSError, ValueError, TypeError):
        seen = {}
    folders = {
        each: string(seen.get(each)) or _folder_of(folder() / each / EVENTS) for each in sessions
    }
    if folders != seen:
        with suppress(OSError, ProjectorError):
            make_private_folder(cache_folder())
            write_atomically(cache, json.dumps(folders).encode())
    return folders


def _folder_of(events: Path) -> str:
    with suppress(OSError), open(events, "rb", buffering=0) as source:
        for _, record in Records(islice(Lines(source), 1), ENVELOPE):
            context = mapping(mapping(record.get("data")).get("context"))
            return string(context.get("cwd")).replace("\0", "")
    return ""


def transcript_at(place: Path) -> Transcript:
    """The title and the todos lie beside it, and change with no event."""
    is_the_clients = place.name == EVENTS and is_uuid(place.parent.name)
    found = in_file(Copilot(), place.parent.name if is_the_clients else "", place)
    beside = [place.with_name(name) for name in (WORKSPACE, TODOS) if is_the_clients]
    changes = [str(path.stat().st_mtime_ns) for path in beside if path.exists()]
    return replace(found, revision=found.revision and " ".join([found.revision, *changes]))


def continued(transcript: Transcript) -> Transcript:
    return transcript


def project_of(transcript: Transcript) -> Path | None:
    if Path(os.path.abspath(transcript.place)).parent.parent.resolve() != folder().resolve():
        return None
    return project_at(Path(_folder_of(transcript.place)))
