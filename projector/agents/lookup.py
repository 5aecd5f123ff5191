"""Find transcripts, whichever agent they are of."""

import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from projector import agents
from projector.agents.base import Agent
from projector.agents.jsonl.lines import Lines
from projector.agents.protocol import Transcript
from projector.base.errors import ProjectorError, naming
from projector.model.bundle import Header, is_safe_id

_CHUNK_BYTES = 1 << 20


def author_of(lines: Lines) -> Agent:
    head = lines.head
    return next(agent for agent in agents.AGENTS if agent.format().recognises(head))


def transcript_at(place: Path) -> Transcript:
    """A pipe can be read only once, so whose it is shows only then."""
    agent = agents.usual()
    with naming(place):
        if os.path.isfile(place):
            with open(place, "rb", buffering=0) as source:
                agent = author_of(Lines(source))
        return agent.places().transcript_at(place)


def transcripts(project: Path | None = None, session: str = "") -> list[Transcript]:
    places = [agent.places() for agent in agents.AGENTS]
    return [found for each in places for found in each.transcripts(project, session)]


def find_transcript(session: str, hint: str = "") -> Transcript | None:
    """The transcript at `hint`, or wherever it has moved to."""
    if hint and os.path.exists(hint) and not os.path.isdir(hint):
        found = transcript_at(Path(hint))
        if not session or not found.session:
            return found
        if found.session == session:
            return found.agent.places().continued(found)
    if not is_safe_id(session):
        return None
    return max(transcripts(session=session), key=lambda each: each.changed_at, default=None)


def transcript_of(header: Header) -> Transcript | None:
    """One that can't be read is no worse than one that is gone."""
    with suppress(ProjectorError, OSError):
        found = find_transcript(header.session, header.transcript)
        if found and found.revision:
            return found
    return None


def transcripts_of(headers: Iterable[Header]) -> dict[str, Transcript]:
    """By session, for many at once: those that have moved are all looked for in one go."""
    found, missing = {}, set()
    for header in headers:
        if os.path.exists(header.transcript) and (transcript := transcript_of(header)):
            found[header.session] = transcript
        else:
            missing.add(header.session)
    moved = [each for each in transcripts() if each.session in missing] if missing else []
    return found | {each.session: each for each in sorted(moved, key=lambda each: each.changed_at)}


def compactions_in(transcript: Transcript | None) -> int:
    """A number that rises with each one, and is 0 before the first. No record is parsed for it."""
    if transcript is None:
        return 0
    count, sign = 0, transcript.agent.format().COMPACTION
    with suppress(OSError, ProjectorError), transcript.open() as file:
        rest = b""
        while chunk := file.read(_CHUNK_BYTES):
            count += (rest + chunk).count(sign)
            rest = chunk[1 - len(sign) :]
    return count
