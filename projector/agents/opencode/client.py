"""Give OpenCode the /loadbundle command and the skill. Nothing expires there, so it has no hook."""

import os
from collections.abc import Iterator
from pathlib import Path

from projector import agents
from projector.agents.opencode.folders import problems, project_at
from projector.agents.protocol import Remount
from projector.base import git
from projector.base.errors import ProjectorError
from projector.install import install
from projector.install.changes import Change, Installation, content_of
from projector.install.findings import Finding
from projector.install.install import Scope
from projector.install.launcher import in_own_shell
from projector.install.skill import CLOSING, LOAD, RECALL, SIGNATURE, recall_text

REMOUNT = Remount()
# The agent runs `load`. A view that the command inlined would attach each @name in it as a file.
_COMMAND = """\
---
{signature}
description: Pick up the work of an earlier session, of any agent.
---

The person asked for: "$ARGUMENTS"

If that is empty, run this, and read all that it prints: `{command} load --max-chars 28000`

If it is not empty, run that command with `--find` and those words, quoted for the shell as one
argument. If its last lines name close runners-up, offer them to the person. To open one, give its
id in place of `--find`.

"""
_NO_REMOUNT = "OpenCode has no hook that could remount; use /loadbundle"


def remounting(view: str, message: str) -> bytes:
    raise ProjectorError(_NO_REMOUNT)


def _scope(user: bool, project: Path | None = None) -> Scope:
    """Its `settings` are the command's file."""
    folder = project_at(Path(os.path.abspath(project or agents.caller().project)))
    top, repository = folder / ".opencode", git.root_of(folder)
    if user:
        configuration = os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config"
        top, repository = Path(configuration, "opencode"), None
    return Scope(top / "commands" / f"{LOAD}.md", top / "skills", repository)


def installing(user: bool, program: str, remount: bool | None, allow: bool) -> Installation:
    if remount:
        raise ProjectorError(_NO_REMOUNT)
    scope, command, changes = _scope(user), in_own_shell(program), []
    if scope.settings.exists() and not install.is_signed(scope.settings):
        problem = f"{scope.settings} is someone else's /{LOAD}"
        raise ProjectorError(f"{problem}; move it away, and run `install` again")
    text = (_COMMAND + CLOSING).format(signature=SIGNATURE, command=command).encode()
    if content_of(scope.settings) != text:
        changes.append(Change(scope.settings, text, f"the /{LOAD} command"))
    changes += install.adding_skill(scope, RECALL, recall_text(command))
    changes += install.excluding(scope)
    before = ("`--allow` writes nothing for OpenCode, whose own rules decide.",) if allow else ()
    return Installation(changes, before, "Start OpenCode again.")


def uninstalling(user: bool) -> list[Change]:
    scope, changes = _scope(user), []
    above = () if user else (scope.skills.parent,)
    if install.is_signed(scope.settings):
        emptied = (scope.settings.parent, *above)
        changes.append(Change(scope.settings, None, f"the /{LOAD} command", emptied))
    return [
        *changes,
        *install.removing_skill(scope, RECALL, above),
        *install.including_again(scope),
    ]


def obstacles(remount: bool | None) -> list[str]:
    return []


def is_installed(project: Path | None = None) -> bool:
    return any(install.is_signed(_scope(user, project).settings) for user in (True, False))


def findings(is_needed: bool) -> Iterator[Finding]:
    for problem in problems():
        fix = (
            "if OpenCode itself still opens it, its format has moved on: upgrade project-transcript"
        )
        yield Finding("opencode", "warning", problem, fix)
    if is_installed():
        yield Finding("opencode", "ok", f"it has /{LOAD}, and needs no hook")


def lifetime() -> None:
    return None
