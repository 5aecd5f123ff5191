"""Codex."""

from projector.agents.codex.client import CodexClient
from projector.agents.codex.places import CodexPlaces
from projector.agents.codex.reader import CodexReader

PARTS = CodexPlaces(), CodexReader, CodexClient()
