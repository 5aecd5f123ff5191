"""The agents whose sessions we read. Only each one's own folder knows its format and its client."""

import os
import re
from pathlib import Path
from typing import NamedTuple

from projector.agents import claude, codex, copilot, opencode
from projector.agents.client import Caller, Client
from projector.agents.places import Places
from projector.agents.reader import Reader
from projector.base.errors import ProjectorError
from projector.model.bundle import Header


class Agent(NamedTuple):
    places: Places
    reader: type[Reader]
    client: Client

    @property
    def name(self) -> str:
        return self.places.agent

    @property
    def title(self) -> str:
        return self.client.title


# The last is the usual one. It takes what no other claims, and bundles leave out its name.
AGENTS = tuple(Agent(*each.PARTS) for each in (copilot, opencode, codex, claude))


def usual() -> Agent:
    return AGENTS[-1]


def called(name: str) -> Agent:
    for agent in AGENTS:
        if agent.name == name:
            return agent
    raise ProjectorError(f"--agent is one of {names()}")


def names() -> str:
    return ", ".join(sorted(agent.name for agent in AGENTS))


def name_in(header: Header) -> str:
    """The agent whose session it was. A later release may have known others."""
    return header.agent or usual().name


def title_in(header: Header) -> str:
    titles = {agent.name: agent.title for agent in AGENTS}
    return titles.get(name_in(header), header.agent.capitalize())


def asking() -> set[str]:
    """The sessions that this process runs in. One agent may have started another."""
    return {agent.client.caller().session for agent in AGENTS}


def caller() -> Caller:
    """What the agents that started this process, if any, say of themselves."""
    callers = [agent.client.caller() for agent in AGENTS]
    return Caller(*(max(values) for values in zip(*callers, strict=True)))


def here() -> Path:
    """The folder that the agent which runs this command started in, or else the current one."""
    return Path(os.path.abspath(caller().project))


def outside_worktrees(path: str) -> str:
    """The same place in the main checkout, if it lies in a worktree that a client made there."""
    for agent in AGENTS:
        if agent.places.worktree:
            path = re.sub(agent.places.worktree, "", path)
    return path
