"""Claude Code."""

import os

from projector.agents.base import Agent, Caller, Fields


class ClaudeCode(Agent):
    name = "claude"
    title = "Claude Code"
    resume = "claude --resume"

    def caller(self) -> Caller:
        return Caller(
            session=os.environ.get("CLAUDE_CODE_SESSION_ID", ""),
            project=os.environ.get("CLAUDE_PROJECT_DIR", ""),
            terminal=os.environ.get("CLAUDE_PID", ""),
        )

    def has_sent(self, fields: Fields) -> bool:
        return True
