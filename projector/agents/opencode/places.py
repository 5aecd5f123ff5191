"""Where OpenCode keeps its sessions. A session's place is its database's, with `#` and its id."""

import os
import time
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import BinaryIO

from projector.agents.client import checkout_at
from projector.agents.jsonl.documents import stream_of
from projector.agents.opencode.database import reading
from projector.agents.opencode.records import lines_of
from projector.agents.places import Places, Transcript, in_file, lies_in
from projector.base.errors import ProjectorError

_SQLITE = b"SQLite format 3\0"
_MOST_AT_WORK = 5
_AT_WORK_SECONDS = 24 * 3600


class OpenCodePlaces(Places):
    agent = "opencode"

    def folder(self) -> Path:
        return Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local" / "share", "opencode")

    def transcripts(self, within: Sequence[Path] = (), session: str = "") -> list[Transcript]:
        """None from a database that can't be read, which `problems` tells of."""
        with suppress(ProjectorError):
            return self._listed(database(), within, session) if os.path.isfile(database()) else []
        return []

    def transcript_at(self, place: Path) -> Transcript:
        file, session = split(place)
        if not session:
            return in_file(self, "", place)
        for found in self._listed(file, session=session):
            return found
        raise FileNotFoundError(place)

    def started_in(self, transcript: Transcript) -> Path | None:
        file, session = split(transcript.place)
        if not session or file.resolve() != database().resolve():
            return None
        with reading(file) as opened:
            return next((Path(row.directory) for row in opened.sessions(session)), Path())

    def open(self, transcript: Transcript) -> BinaryIO:
        return stream_of(lines_of(*split(transcript.place)))

    def sessions_in(self, file: Path) -> list[Transcript] | None:
        with suppress(OSError):
            if file.is_file():
                with open(file, "rb") as opened:
                    is_a_database = opened.read(len(_SQLITE)) == _SQLITE
                return self._listed(file) if is_a_database else None
        return None

    def problems(self) -> list[str]:
        if not os.path.isfile(database()):
            return []
        try:
            with reading(database()) as opened:
                for row in opened.sessions()[-1:]:
                    opened.last_change(row)
                    next(opened.messages(row), None)
        except ProjectorError as error:
            return [str(error)]
        return []

    def _listed(
        self, file: Path, within: Sequence[Path] = (), session: str = ""
    ) -> list[Transcript]:
        with reading(file) as opened:
            rows = opened.sessions(session)
            if within:
                near = {each for each in {row.directory for row in rows} if lies_in(each, within)}
                rows = [row for row in rows if row.directory in near]
            found = []
            for row in (row for row in rows if row.id.replace("_", "").isalnum()):
                changed, revision = opened.last_change(row)
                place = file.with_name(f"{file.name}#{row.id}")
                found.append(Transcript(self, row.id, place, revision, changed / 1000))
            return found


def database() -> Path:
    return OpenCodePlaces().folder() / (os.environ.get("OPENCODE_DB") or "opencode.db")


def split(place: Path) -> tuple[Path, str]:
    """The file, and the session in it. An export has none."""
    name, sign, session = place.name.rpartition("#")
    return (place.with_name(name), session) if sign and name and not place.exists() else (place, "")


@cache
def session_at_work() -> str:
    """Of this project's latest, the one whose last message has not ended."""
    with suppress(ProjectorError, OSError), reading(database()) as opened:
        here, since = (
            checkout_at(Path.cwd()).resolve(),
            1000 * (time.time() - _AT_WORK_SECONDS),
        )
        recent = [row for row in opened.sessions() if row.updated > since]
        own = sorted((r for r in recent if lies_in(r.directory, [here])), key=lambda r: -r.updated)
        return next((row.id for row in own[:_MOST_AT_WORK] if opened.is_mid_turn(row)), "")
    return ""
