"""The agents whose sessions we read. Only each one's own folder knows its format and its client.

The client waits for the hook to import this, so an agent loads its parts only when asked for them.
"""

from projector.agents.base import Agent, Caller
from projector.agents.claude import ClaudeCode
from projector.agents.codex import Codex
from projector.agents.copilot import Copilot
from projector.agents.opencode import OpenCode
from projector.base.errors import ProjectorError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from projector.model.bundle import Header

# The last is the usual one. It takes what no other claims, and bundles leave out its name.
AGENTS: tuple[Agent, ...] = (Copilot(), OpenCode(), Codex(), ClaudeCode())


def usual() -> Agent:
    return AGENTS[-1]


def called(name: str) -> Agent:
    for agent in AGENTS:
        if agent.name == name:
            return agent
    raise ProjectorError(f"--agent is one of {names()}")


def names() -> str:
    return ", ".join(sorted(agent.name for agent in AGENTS))


def name_in(header: "Header") -> str:
    """The agent whose session it was. A later release may have known others."""
    return header.agent or usual().name


def title_in(header: "Header") -> str:
    titles = {agent.name: agent.title for agent in AGENTS}
    return titles.get(name_in(header), header.agent.capitalize())


def asking() -> set[str]:
    """The sessions that this process runs in. One agent may have started another."""
    return {agent.caller().session for agent in AGENTS}


def caller() -> Caller:
    """What the agents that started this process, if any, say of themselves."""
    callers = [agent.caller() for agent in AGENTS]
    return Caller(*(max(values) for values in zip(*callers, strict=True)))
