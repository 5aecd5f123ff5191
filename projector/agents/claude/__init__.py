"""Claude Code."""

from projector.agents.claude.client import ClaudeClient
from projector.agents.claude.places import ClaudePlaces
from projector.agents.claude.reader import ClaudeReader

PARTS = ClaudePlaces(), ClaudeReader, ClaudeClient()
