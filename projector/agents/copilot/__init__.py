"""GitHub Copilot CLI."""

import os

from projector.agents.base import COMPACTION, END, START, Agent, Caller, Fields, HookEvent

HOOK_FILE = os.path.join("hooks", "project-transcript.json")
_LAG_SECONDS = "0.5"  # five times what was seen


def home() -> str:
    return os.path.expanduser(os.environ.get("COPILOT_HOME") or "~/.copilot")


class Copilot(Agent):
    name = "copilot"
    title = "Copilot CLI"
    resume = "copilot --resume"

    def caller(self) -> Caller:
        return Caller(session=os.environ.get("COPILOT_AGENT_SESSION_ID", ""))

    def has_sent(self, fields: Fields) -> bool:
        """It also runs the hooks that a project has for Claude Code. Only a hook has this."""
        return "COPILOT_PROJECT_DIR" in os.environ

    def event(self, fields: Fields) -> HookEvent:
        """Its own events have no name, and most name no transcript."""
        folder = os.path.abspath(os.environ.get("COPILOT_PROJECT_DIR") or fields.get("cwd", ""))
        event = super().event(fields) | {"cause": "", "transcript": "", "folder": folder}
        event["lag"] = _LAG_SECONDS
        if "hook_event_name" not in fields:
            name = COMPACTION if "trigger" in fields else END
            return event | {"name": name, "session": fields.get("sessionId", "")}
        tops = (home(), os.path.join(folder, ".github"))
        if any(os.path.exists(os.path.join(top, HOOK_FILE)) for top in tops):
            event["name"] = START  # with no cause it does nothing, and our own entry does the work
        return event
