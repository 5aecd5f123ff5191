"""Register the hook and the skills with Claude Code, and give it a view."""

import os
import sys
from collections.abc import Iterator
from pathlib import Path

from projector.agents.claude import checks, settings
from projector.agents.claude.rules import PLUGIN_RULE, rules_for
from projector.agents.claude.skill import skill_text
from projector.agents.protocol import Lifetime, Remount
from projector.base import git
from projector.base.files import shown
from projector.install import entries, install
from projector.install.changes import Change, Installation
from projector.install.findings import Finding
from projector.install.launcher import in_powershell, in_shell
from projector.install.skill import LOAD, RECALL, recall_text

REMOUNT = Remount(chars=10_000)  # past which it silently swaps the text for a preview
_LIFETIME_DAYS = 30

remounting = entries.remounting


def installing(user: bool, program: str, remount: bool | None, allow: bool) -> Installation:
    plugin = settings.plugin_in(settings.read_settings()[0])
    before: list[str] = []
    if plugin:
        before.append(f"The plugin is on in {shown(plugin)}, and has the hook and the skills.")
    if plugin and user and plugin != settings.user_scope().settings:
        before.append(
            "That is this project only. For the others, install the plugin in the user scope."
        )
    scope = settings.user_scope() if user else settings.project_scope()
    if plugin:
        skills, rules = {}, [PLUGIN_RULE]
    else:
        command, powershell = _command(program)
        skills = {LOAD: skill_text(command, powershell), RECALL: recall_text(command)}
        rules = rules_for(command, powershell)
    changes = install.installing(
        scope, lambda _: hook_entry(program), skills, remount, rules if allow else ()
    )
    after = "Start Claude Code again, and each session leaves a bundle."
    return Installation(list(changes), tuple(before), after)


def _command(program: str) -> tuple[str, bool]:
    """And whether it is for PowerShell. On Windows a skill runs in Git Bash, if there is one."""
    has_git_bash = os.environ.get("CLAUDE_CODE_GIT_BASH_PATH") or git.program()
    if sys.platform == "win32" and not has_git_bash:
        return in_powershell(program), True
    return in_shell(program), False


def hook_entry(program: str, windows: bool = sys.platform == "win32") -> dict[str, object]:
    arguments = ["hook", "--wait", "1"]
    # An older client ignores `args`, so they are used only where the shell can't be known.
    if windows:
        return {"type": "command", "command": program, "args": arguments, "timeout": 30}
    command = " ".join([in_shell(program, windows), *arguments])
    return {"type": "command", "command": command, "timeout": 30}


def uninstalling(user: bool) -> list[Change]:
    if user:
        return list(install.uninstalling(settings.user_scope(), folders=()))
    changes: list[Change] = []
    for scope in settings.project_scopes():
        changes += install.uninstalling(scope, (scope.skills.parent,))
    return list(dict.fromkeys(changes))


def obstacles(remount: bool | None) -> list[str]:
    scopes, _ = settings.read_settings()
    causes = [*checks.check_rejections(scopes), *checks.check_switches(settings.accepted(scopes))]
    found = [f"the hook is {each.detail}; {each.fix}" for each in causes if each.check == "hook"]
    for path, each in scopes.items():
        if remount is False and entries.REMOUNT_EVENT in dict(entries.registered(each)):
            found.append(f"{shown(path)} still remounts; use --no-remount in that scope too")
    return found


def is_installed(project: Path | None = None) -> bool:
    scopes = settings.accepted(settings.read_settings(project)[0])
    return settings.has_our_hook(scopes) and not any(checks.check_switches(scopes))


def findings(is_needed: bool) -> Iterator[Finding]:
    scopes, problems = settings.read_settings()
    for problem in problems:
        yield Finding("settings", "problem", problem, "mend the file")
    yield from checks.check_hook(scopes, is_needed)
    yield from checks.check_skill(scopes)


def lifetime() -> Lifetime | None:
    scopes, _ = settings.read_settings()
    if any(map(settings.has_a_bad_retention, scopes.values())):
        return None  # it then deletes nothing
    days = _LIFETIME_DAYS
    for scope in settings.accepted(scopes).values():
        days = int(scope.get("cleanupPeriodDays", days))
    cure = (
        f'set "cleanupPeriodDays": 3650 in {settings.user_scope().settings} '
        "(never 0, which turns that file off; a lower number in any project deletes those of all)"
    )
    return Lifetime(days, cure)
