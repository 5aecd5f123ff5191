"""GitHub Copilot CLI."""

from projector.agents.copilot.client import CopilotClient
from projector.agents.copilot.places import CopilotPlaces
from projector.agents.copilot.reader import CopilotReader

PARTS = CopilotPlaces(), CopilotReader, CopilotClient()
