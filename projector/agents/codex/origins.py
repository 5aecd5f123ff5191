"""Who started a session: the person, or a program."""

import re

from projector import agents
from projector.agents.codex import Codex
from projector.agents.jsonl.fields import string
from projector.agents.jsonl.parse import Record


def is_started_by_a_program(meta: Record) -> bool:
    """A script, an automation, or another agent, which gives its own name as the originator."""
    if meta.get("source") in ("exec", "mcp") or meta.get("thread_source") == "automation":
        return True
    others = {agent.name for agent in agents.AGENTS} - {Codex.name}
    return not others.isdisjoint(re.findall("[a-z]+", string(meta.get("originator")).lower()))
