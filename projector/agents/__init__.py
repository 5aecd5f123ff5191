"""The agents whose sessions we read. Only each one's own folder knows its format and its places."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from projector.agents.claude import ClaudeCode
from projector.agents.codex import Codex
from projector.agents.files import is_uuid, session_in_name, stem
from projector.agents.protocol import Agent, Caller, Passage
from projector.bundle.model import Header, is_safe_id
from projector.jsonl.lines import Lines
from projector.jsonl.records import Records

# Claude Code is last: its transcripts have no fixed opening, so it takes what no other claims.
AGENTS: tuple[Agent, ...] = (Codex(), ClaudeCode())


def agent_for(lines: Lines) -> Agent:
    head = lines.head
    return next(agent for agent in AGENTS if agent.recognises(head))


def name_in(header: Header) -> str:
    """The agent whose session it was. Bundles leave out the first one's name."""
    return header.agent or ClaudeCode.name


@contextmanager
def opened(transcript: Path) -> Iterator[tuple[Agent, Lines]]:
    with open(transcript, "rb", buffering=0) as source:
        lines = Lines(source)
        yield agent_for(lines), lines


def passages_in(transcript: Path) -> Iterator[tuple[int, Passage]]:
    """Every text of a transcript, with its line."""
    with opened(transcript) as (agent, lines):
        for line, record in Records(lines):
            for passage in agent.passages(record):
                yield line, passage


def transcripts(project: Path | None = None, session: str = "") -> list[Path]:
    return [path for agent in AGENTS for path in agent.transcripts(project, session)]


def project_of(transcript: Path) -> Path | None:
    """None for a transcript that is in no agent's own folder."""
    for agent in AGENTS:
        if project := agent.project_of(transcript):
            return project
    return None


def find_transcript(session: str, hint: str = "") -> Path | None:
    """The transcript at `hint`, or wherever it has moved to."""
    if hint and os.path.exists(hint) and not os.path.isdir(hint):
        name = stem(Path(hint))
        if name != session and session_in_name(Path(hint)) == session:
            # Where the name also holds a time, the session may have gone on in a later file.
            return max([Path(hint), *transcripts(session=session)], key=lambda path: path.name)
        names_a_session = is_uuid(name) or name.startswith("agent-")
        if name == session or not session or not names_a_session:
            return Path(hint)
    if not is_safe_id(session):
        return None
    return max(transcripts(session=session), key=os.path.getmtime, default=None)


def asking() -> set[str]:
    """The sessions that this process runs in. One agent may have started another."""
    return {agent.caller().session for agent in AGENTS}


def caller() -> Caller:
    """What the agent that started this process, if any, says of itself."""
    callers = [agent.caller() for agent in AGENTS]
    return Caller(*(max(values) for values in zip(*callers, strict=True)))
