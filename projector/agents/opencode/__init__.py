"""OpenCode, versions 1 and 2."""

import os

from projector.agents.base import Agent, Caller

TYPE_CHECKING = False
if TYPE_CHECKING:
    from pathlib import Path
    from typing import BinaryIO

    from projector.agents.protocol import Transcript


class OpenCode(Agent):
    name = "opencode"
    title = "OpenCode"
    has_hooks = False
    resume = "opencode --session"

    def caller(self) -> Caller:
        session = os.environ.get("OPENCODE_SESSION_ID", "")
        if not session and os.environ.get("OPENCODE"):  # version 1 does not say which
            from projector.agents.opencode.folders import session_at_work

            session = session_at_work()
        return Caller(session=session)

    def opened(self, transcript: "Transcript") -> "BinaryIO":
        from projector.agents.opencode.records import opened

        return opened(transcript)

    def sessions_in(self, file: "Path") -> "list[Transcript] | None":
        from projector.agents.opencode.folders import sessions_in

        return sessions_in(file)

    def problems(self) -> list[str]:
        from projector.agents.opencode.folders import problems

        return problems()
