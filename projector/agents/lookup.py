"""Find transcripts, whichever agent they are of."""

import os
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from projector import agents
from projector.agents import Agent
from projector.agents.jsonl.lines import Lines
from projector.agents.places import Transcript
from projector.base.errors import ProjectorError, naming
from projector.model.bundle import Header, is_safe_id

_CHUNK_BYTES = 1 << 20


def author_of(lines: Lines) -> Agent:
    head = lines.head
    return next(agent for agent in agents.AGENTS if agent.reader.recognises(head))


def transcript_at(place: Path) -> Transcript:
    """A pipe can be read only once, so whose it is shows only then."""
    agent = agents.usual()
    with naming(place):
        if os.path.isfile(place):
            with open(place, "rb", buffering=0) as source:
                agent = author_of(Lines(source))
        return agent.places.transcript_at(place)


def transcripts(within: Sequence[Path] = (), session: str = "") -> list[Transcript]:
    places = [agent.places for agent in agents.AGENTS]
    return [found for each in places for found in each.transcripts(within, session)]


def find_transcript(session: str, hint: str = "") -> Transcript | None:
    """The transcript at `hint`, or wherever it has moved to."""
    if hint and os.path.exists(hint) and not os.path.isdir(hint):
        found = transcript_at(Path(hint))
        if not session or not found.session:
            return found
        if found.session == session:
            return found.places.continued(found)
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
    """By session, for many at once: no file is opened, and each agent's folder is listed once."""
    listed = sorted(transcripts(), key=lambda each: each.changed_at)
    by_session = {each.session: each for each in listed}
    places = {agent.name: agent.places for agent in agents.AGENTS}
    found = {}
    for header in headers:
        transcript = by_session.get(header.session)
        is_there = transcript and str(transcript.place) == header.transcript
        if not is_there and os.path.isfile(header.transcript):
            with suppress(OSError, KeyError):
                named = places[agents.name_in(header)].transcript_at(Path(header.transcript))
                if named.session in ("", header.session):
                    transcript = named.places.continued(named)
        if transcript:
            found[header.session] = transcript
    return found


def compactions_in(transcript: Transcript | None) -> int:
    """A number that rises with each one, and is 0 before the first. No record is parsed for it."""
    if transcript is None:
        return 0
    count, sign = 0, agents.called(transcript.agent).reader.COMPACTION
    with suppress(OSError, ProjectorError), transcript.open() as file:
        rest = b""
        while chunk := file.read(_CHUNK_BYTES):
            count += (rest + chunk).count(sign)
            rest = chunk[1 - len(sign) :]
    return count
