"""How we fit into OpenCode. Nothing expires there, so it has no hook."""

import os
from pathlib import Path

from projector.agents.client import Caller, Client, OwnFile, Scope, checkout_at
from projector.agents.opencode.places import session_at_work, topmost
from projector.agents.skills import CLOSING, LOAD, RECALL, SIGNATURE, WITH_ARGUMENTS, recall_text
from projector.base.checkouts import root_of
from projector.base.launcher import in_own_shell

# The agent runs `load`. A view that the command inlined would attach each @name in it as a file.
_COMMAND = """\
---
{signature}
description: Pick up the work of an earlier session, of any agent.
---

"""


class OpenCodeClient(Client):
    title = "OpenCode"
    start = ("opencode", "--prompt")
    resume = ("opencode", "--session")
    has_hooks = shares_its_hook_file = False
    without_remount = "OpenCode has no hook that could remount; use /loadbundle"
    without_allow = "`--allow` writes nothing for OpenCode, whose own rules decide."
    after_install = "Start OpenCode again."

    def scope(self, folder: Path | None) -> Scope:
        """The command's file stands in place of the hooks."""
        if folder is None:
            own = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config", "opencode")
            return Scope(own / "commands" / f"{LOAD}.md", own / "skills", own)
        top = checkout_at(folder)
        own = top / ".opencode"
        return Scope(own / "commands" / f"{LOAD}.md", own / "skills", top, root_of(top))

    def files(self, scope: Scope, program: str, allow: bool) -> list[OwnFile]:
        command = in_own_shell(program)
        text = _COMMAND.format(signature=SIGNATURE)
        text += (WITH_ARGUMENTS + CLOSING).format(load=f"{command} load", command=command)
        return [
            OwnFile(scope.hooks, text.encode(), f"the /{LOAD} command"),
            self.skill(scope, RECALL, recall_text(command)),
        ]

    def caller(self) -> Caller:
        session = os.environ.get("OPENCODE_SESSION_ID", "")
        if not session and os.environ.get("OPENCODE"):  # version 1 does not say which
            session = session_at_work()
        return Caller(session and topmost(session))
