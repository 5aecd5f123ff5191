"""Where OpenCode keeps its sessions. A session's place is its database's, with `#` and its id."""

import os
import time
from contextlib import suppress
from functools import cache
from pathlib import Path

from projector.agents.files import in_file, repository_of
from projector.agents.opencode import OpenCode
from projector.agents.protocol import Transcript
from projector.base.errors import ProjectorError

_SQLITE = b"SQLite format 3\0"
_MOST_AT_WORK = 5
_AT_WORK_SECONDS = 24 * 3600

project_at = repository_of


def folder() -> Path:
    return Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local" / "share", "opencode")


def database() -> Path:
    return folder() / (os.environ.get("OPENCODE_DB") or "opencode.db")


def split(place: Path) -> tuple[Path, str]:
    """The file, and the session in it. An export has none."""
    name, sign, session = place.name.rpartition("#")
    return (place.with_name(name), session) if sign and name and not place.exists() else (place, "")


def _listed(file: Path, project: Path | None = None, session: str = "") -> list[Transcript]:
    from projector.agents.opencode.database import reading

    with reading(file) as opened:
        rows = opened.sessions(session)
        if project:
            near = {each for each in {row.directory for row in rows} if _is_inside(each, project)}
            rows = [row for row in rows if row.directory in near]
        found = []
        for row in (row for row in rows if row.id.replace("_", "").isalnum()):
            changed, revision = opened.last_change(row)
            place = file.with_name(f"{file.name}#{row.id}")
            found.append(Transcript(OpenCode(), row.id, place, revision, changed / 1000))
        return found


def _is_inside(cwd: str, project: Path) -> bool:
    return os.path.isabs(cwd) and Path(os.path.realpath(cwd)).is_relative_to(project)


def transcripts(project: Path | None = None, session: str = "") -> list[Transcript]:
    """None from a database that can't be read, which `problems` tells of."""
    with suppress(ProjectorError):
        return _listed(database(), project, session) if os.path.isfile(database()) else []
    return []


def problems() -> list[str]:
    if not os.path.isfile(database()):
        return []
    from projector.agents.opencode.database import reading

    try:
        with reading(database()) as opened:
            for row in opened.sessions()[-1:]:
                opened.last_change(row)
                next(opened.messages(row), None)
    except ProjectorError as error:
        return [str(error)]
    return []


def sessions_in(file: Path) -> list[Transcript] | None:
    with suppress(OSError):
        if file.is_file():
            with open(file, "rb") as opened:
                is_a_database = opened.read(len(_SQLITE)) == _SQLITE
            return _listed(file) if is_a_database else None
    return None


def transcript_at(place: Path) -> Transcript:
    file, session = split(place)
    if not session:
        return in_file(OpenCode(), "", place)
    for found in _listed(file, session=session):
        return found
    raise FileNotFoundError(place)


def continued(transcript: Transcript) -> Transcript:
    return transcript


def project_of(transcript: Transcript) -> Path | None:
    from projector.agents.opencode.database import reading

    file, session = split(transcript.place)
    if not session or file.resolve() != database().resolve():
        return None
    with reading(file) as opened:
        return next((project_at(Path(row.directory)) for row in opened.sessions(session)), Path())


@cache
def session_at_work() -> str:
    """Of this project's latest, the one whose last message has not ended."""
    from projector.agents.opencode.database import reading

    with suppress(ProjectorError, OSError), reading(database()) as opened:
        here, since = project_at(Path.cwd()).resolve(), 1000 * (time.time() - _AT_WORK_SECONDS)
        recent = [row for row in opened.sessions() if row.updated > since]
        own = sorted((r for r in recent if _is_inside(r.directory, here)), key=lambda r: -r.updated)
        return next((row.id for row in own[:_MOST_AT_WORK] if opened.is_mid_turn(row)), "")
    return ""
