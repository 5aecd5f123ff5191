"""Where OpenCode keeps its sessions. A session's place is its database's, with `#` and its id."""

import os
import time
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import BinaryIO

from projector.agents.client import checkout_at
from projector.agents.jsonl.fields import string
from projector.agents.jsonl.lines import stream_of
from projector.agents.opencode.database import reading
from projector.agents.opencode.records import lines_of
from projector.agents.places import Places, Transcript, in_file, lies_in
from projector.base.errors import ProjectorError

_SQLITE = b"SQLite format 3\0"
_DEEPEST = 5  # subagents of subagents
_MOST_AT_WORK = 5
_AT_WORK_SECONDS = 24 * 3600


class OpenCodePlaces(Places):
    agent = "opencode"

    def folder(self) -> Path:
        return Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local" / "share", "opencode")

    def transcripts(self, within: Sequence[Path] = (), session: str = "") -> list[Transcript]:
        """None from a database that can't be read, which `problems` tells of."""
        found = []
        for file in databases():
            with suppress(ProjectorError):
                found += self._listed(file, within, session)
        return found

    def transcript_at(self, place: Path) -> Transcript:
        file, session = split(place)
        if not session:
            return in_file(self, "", place)
        for found in self._listed(file, session=session):
            return found
        raise FileNotFoundError(place)

    def started_in(self, transcript: Transcript) -> Path | None:
        file, session = split(transcript.place)
        if not session or file.resolve() not in map(Path.resolve, databases()):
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
        problems = []
        for file in databases():
            try:
                with reading(file) as opened:
                    for row in opened.sessions()[-1:]:
                        opened.last_change(row)
                        next(opened.messages(row), None)
            except ProjectorError as error:
                problems.append(str(error))
        return problems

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


def databases() -> list[Path]:
    """A build of another channel has its own."""
    folder, named = OpenCodePlaces().folder(), os.environ.get("OPENCODE_DB")
    files = [folder / named] if named else [folder / "opencode.db", *folder.glob("opencode-*.db")]
    return list(filter(os.path.isfile, files))


def split(place: Path) -> tuple[Path, str]:
    """The file, and the session in it. An export has none."""
    name, sign, session = place.name.rpartition("#")
    return (place.with_name(name), session) if sign and name and not place.exists() else (place, "")


@cache
def session_at_work() -> str:
    """Of this project's latest, the one whose last message has not ended."""
    for file in databases():
        with suppress(ProjectorError, OSError), reading(file) as opened:
            here, since = checkout_at(Path.cwd()).resolve(), 1000 * (time.time() - _AT_WORK_SECONDS)
            recent = [
                r for r in opened.sessions() if r.updated > since and lies_in(r.directory, [here])
            ]
            for row in sorted(recent, key=lambda row: -row.updated)[:_MOST_AT_WORK]:
                if opened.is_mid_turn(row):
                    return row.id
    return ""


@cache
def topmost(session: str) -> str:
    """The session that this one works for, if it is a subagent's."""
    for file in databases():
        with suppress(ProjectorError), reading(file) as opened:
            for _ in range(_DEEPEST):
                for row in opened.sessions(session):
                    session = string(opened.info(row)["parentID"]) or session
    return session
