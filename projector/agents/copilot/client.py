"""How we fit into Copilot CLI."""

import json
import os
from pathlib import Path
from typing import Any

from projector.agents import settings_file
from projector.agents.client import (
    COMPACTION,
    END,
    START,
    Caller,
    Client,
    Fields,
    HookEvent,
    OwnFile,
    Scope,
    checkout_at,
)
from projector.agents.copilot.places import CopilotPlaces, home, session_that_delegates
from projector.agents.jsonl.fields import mappings
from projector.agents.skills import LOAD, RECALL, load_text, recall_text
from projector.base.checkouts import root_of
from projector.base.launcher import in_own_shell, in_powershell, in_shell
from projector.model.bundle import is_safe_id

_HOOK_FILE = os.path.join("hooks", "project-transcript.json")
_EVENTS = {"sessionEnd": END, "preCompact": COMPACTION}
_MOST_CHARS = 18_000  # past 20,480 bytes, its shell gives the model only a preview
_LAG_SECONDS = "0.5"  # five times what was seen
# The client kills a hook 1.5 s after it exits, so it does not wait for the child at all.
_ARGUMENTS = "hook --wait 0 --agent copilot"


class CopilotClient(Client):
    title = "Copilot CLI"
    start = ("copilot", "--interactive")
    resume = ("copilot", "--resume")
    variables = Caller(session="COPILOT_AGENT_SESSION_ID")
    shares_its_hook_file = False
    without_remount = "Copilot CLI does not tell a /clear from a new start; use /loadbundle"
    without_allow = "`--allow` writes nothing for Copilot CLI, which asks as usual."
    after_install = (
        "Start Copilot CLI again. It runs a project's hooks only in a folder that you trust."
    )

    def scope(self, folder: Path | None) -> Scope:
        if folder is None:
            return Scope(Path(home(), _HOOK_FILE), Path(home(), "skills"), Path(home()))
        top = checkout_at(folder)
        return Scope(top / ".github" / _HOOK_FILE, top / ".github" / "skills", top, root_of(top))

    def files(self, scope: Scope, program: str, allow: bool) -> list[OwnFile]:
        entry = {
            "type": "command",
            "bash": f"{in_shell(program)} {_ARGUMENTS}",
            "powershell": f"{in_powershell(program)} {_ARGUMENTS}",
        }
        hooks = json.dumps({"version": 1, "hooks": {event: [entry] for event in _EVENTS}}, indent=2)
        summary, command = f"the hook on {', '.join(_EVENTS)}", in_own_shell(program)
        return [
            OwnFile(scope.hooks, f"{hooks}\n".encode(), summary, mark=""),  # its name is ours
            self.skill(scope, LOAD, load_text(command, f" --max-chars {_MOST_CHARS}")),
            self.skill(scope, RECALL, recall_text(command)),
        ]

    def hooks_in(self, scope: Scope) -> dict[str, dict[str, Any]]:
        hooks = settings_file.read(scope.hooks).get("hooks", {})
        entries = [
            (ours, each) for own, ours in _EVENTS.items() for each in mappings(hooks.get(own))
        ]
        return {event: {"command": entry.get("bash")} for event, entry in entries}

    def caller(self) -> Caller:
        """A subagent's shell has an id that no session has."""
        session = super().caller().session
        if is_safe_id(session) and not (CopilotPlaces().folder() / session).is_dir():
            session = session_that_delegates() or session
        return Caller(session)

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
        if any(os.path.exists(os.path.join(top, _HOOK_FILE)) for top in tops):
            event["name"] = START  # with no cause it does nothing, and our own entry does the work
        return event
