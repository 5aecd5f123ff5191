"""Codex."""

import os

from projector.agents.environment import Caller, Fields, HookEvent, shared_event

TYPE_CHECKING = False
if TYPE_CHECKING:
    from projector.agents.protocol import Client, Format, Places


class Codex:
    name = "codex"
    title = "Codex"

    def caller(self) -> Caller:
        return Caller(session=os.environ.get("CODEX_THREAD_ID", ""))

    def has_sent(self, fields: Fields) -> bool:
        return os.path.basename(fields.get("transcript_path", "")).startswith("rollout-")

    def event(self, fields: Fields) -> HookEvent:
        return shared_event(fields, self.caller())

    def format(self) -> "Format":
        from projector.agents.codex import format

        return format

    def places(self) -> "Places":
        from projector.agents.codex import folders

        return folders

    def client(self) -> "Client":
        from projector.agents.codex import client

        return client
