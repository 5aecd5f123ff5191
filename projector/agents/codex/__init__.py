"""Codex."""

import os

from projector.agents.base import Agent, Caller, Fields


class Codex(Agent):
    name = "codex"
    title = "Codex"
    resume = "codex resume"

    def caller(self) -> Caller:
        return Caller(session=os.environ.get("CODEX_THREAD_ID", ""))

    def has_sent(self, fields: Fields) -> bool:
        return os.path.basename(fields.get("transcript_path", "")).startswith("rollout-")
