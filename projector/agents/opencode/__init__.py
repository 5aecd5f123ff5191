"""OpenCode, versions 1 and 2."""

from projector.agents.opencode.client import OpenCodeClient
from projector.agents.opencode.places import OpenCodePlaces
from projector.agents.opencode.reader import OpenCodeReader

PARTS = OpenCodePlaces(), OpenCodeReader, OpenCodeClient()
