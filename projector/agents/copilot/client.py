"""Register the hook and the skills with Copilot CLI."""

import json
import os
from collections.abc import Iterator
from pathlib import Path

from projector import agents
from projector.agents.copilot import HOOK_FILE, home
from projector.agents.copilot.folders import project_at
from projector.agents.jsonl.fields import mapping, mappings, unpacked
from projector.agents.protocol import Remount
from projector.base import git
from projector.base.errors import ProjectorError
from projector.install import install
from projector.install.changes import Change, Installation, content_of
from projector.install.findings import Finding, check_programs
from projector.install.install import Scope
from projector.install.launcher import in_own_shell, in_powershell, in_shell
from projector.install.skill import LOAD, RECALL, load_text, recall_text

REMOUNT = Remount()
_EVENTS = ("sessionEnd", "preCompact")
# The client kills a hook 1.5 s after it exits, so it does not wait for the child at all.
_ARGUMENTS = "hook --wait 0 --agent copilot"


def remounting(view: str, message: str) -> bytes:
    return json.dumps({"additionalContext": view}).encode()


def _scope(user: bool, project: Path | None = None) -> Scope:
    if user:
        return Scope(Path(home(), HOOK_FILE), Path(home(), "skills"))
    folder = project_at(Path(os.path.abspath(project or agents.caller().project)))
    return Scope(folder / ".github" / HOOK_FILE, folder / ".github" / "skills", git.root_of(folder))


def installing(user: bool, program: str, remount: bool | None, allow: bool) -> Installation:
    if remount:
        raise ProjectorError("Copilot CLI does not tell a /clear from a new start; use /loadbundle")
    scope, command = _scope(user), in_own_shell(program)
    shells = {"bash": in_shell(program), "powershell": in_powershell(program)}
    entry = {"type": "command", **{shell: f"{each} {_ARGUMENTS}" for shell, each in shells.items()}}
    hooks = {"version": 1, "hooks": {event: [entry] for event in _EVENTS}}
    content, changes = f"{json.dumps(hooks, indent=2)}\n".encode(), []
    if content_of(scope.settings) != content:
        changes.append(Change(scope.settings, content, f"the hook on {', '.join(_EVENTS)}"))
    changes += install.adding_skill(scope, LOAD, load_text(command))
    changes += install.adding_skill(scope, RECALL, recall_text(command))
    changes += install.excluding(scope)
    before = ("`--allow` writes nothing for Copilot CLI, which asks as usual.",) if allow else ()
    after = "Start Copilot CLI again. It runs a project's hooks only in a folder that you trust."
    return Installation(changes, before, after)


def uninstalling(user: bool) -> list[Change]:
    scope, changes = _scope(user), []
    above = () if user else (scope.skills.parent,)
    if scope.settings.exists():
        changes.append(Change(scope.settings, None, "the hook", (scope.settings.parent, *above)))
    for name in (LOAD, RECALL):
        changes += install.removing_skill(scope, name, above)
    return [*changes, *install.including_again(scope)]


def obstacles(remount: bool | None) -> list[str]:
    return []


def is_installed(project: Path | None = None) -> bool:
    return any(_scope(user, project).settings.exists() for user in (True, False))


def findings(is_needed: bool) -> Iterator[Finding]:
    """Nothing, unless the hook is registered. `load` finds its sessions without one."""
    for path in filter(Path.exists, (_scope(user).settings for user in (True, False))):
        hooks = mapping(mapping(unpacked(path.read_text("utf-8", "replace"))).get("hooks"))
        if entries := mappings(hooks.get(_EVENTS[0])):
            yield Finding("copilot", "ok", f"registered on {', '.join(hooks)} in {path}")
            yield from check_programs([{"command": each.get("bash")} for each in entries])
        else:
            fix = "run `project-transcript install --agent copilot`"
            yield Finding("copilot", "problem", f"{path} is damaged", fix)


def lifetime() -> None:
    return None
