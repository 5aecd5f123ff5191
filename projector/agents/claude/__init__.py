"""Claude Code."""

import os

from projector.agents.environment import Caller, Fields, HookEvent, shared_event

TYPE_CHECKING = False
if TYPE_CHECKING:
    from projector.agents.protocol import Client, Format, Places


class ClaudeCode:
    name = "claude"
    title = "Claude Code"

    def caller(self) -> Caller:
        return Caller(
            session=os.environ.get("CLAUDE_CODE_SESSION_ID", ""),
            project=os.environ.get("CLAUDE_PROJECT_DIR", ""),
            terminal=os.environ.get("CLAUDE_PID", ""),
        )

    def has_sent(self, fields: Fields) -> bool:
        return True

    def event(self, fields: Fields) -> HookEvent:
        return shared_event(fields, self.caller())

    def format(self) -> "Format":
        from projector.agents.claude import format

        return format

    def places(self) -> "Places":
        from projector.agents.claude import folders

        return folders

    def client(self) -> "Client":
        from projector.agents.claude import client

        return client
