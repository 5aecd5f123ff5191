"""How we fit into Claude Code."""

import os
import sys
from collections.abc import Iterable
from pathlib import Path

from projector.agents.claude import skill
from projector.agents.claude.places import claude_folder
from projector.agents.claude.settings import SettingsFiles, has_a_bad_retention, plugin_in
from projector.agents.client import (
    Caller,
    Client,
    Fields,
    Finding,
    Lifetime,
    OwnFile,
    Remount,
    Scope,
)
from projector.agents.skills import LOAD, RECALL, recall_text
from projector.base import git
from projector.base.checkouts import is_bare, main_checkout, root_of
from projector.base.launcher import in_powershell, in_shell

_LIFETIME_DAYS = 30


class ClaudeClient(Client):
    title = "Claude Code"
    start = ("claude",)
    resume = ("claude", "--resume")
    variables = Caller("CLAUDE_CODE_SESSION_ID", "CLAUDE_PROJECT_DIR", "CLAUDE_PID")
    remount = Remount(chars=10_000)  # past which it silently swaps the text for a preview
    after_install = "Start Claude Code again, and each session leaves a bundle."

    def scope(self, folder: Path | None) -> Scope:
        """It reads local settings at the repository's root, if it trusts that root."""
        if folder is None:
            own = claude_folder()
            return Scope(own / "settings.json", own / "skills", own)
        start = _starting_folder(folder)
        root = root_of(start)
        top = root if root and _is_trusted(root) else start
        return Scope(top / ".claude" / "settings.local.json", top / ".claude" / "skills", top, root)

    def files(self, scope: Scope, program: str, allow: bool) -> list[OwnFile]:
        command, powershell = _command(program)
        return [
            self.skill(scope, LOAD, skill.skill_text(command, powershell)),
            self.skill(scope, RECALL, recall_text(command)),
        ]

    def hook_entry(self, program: str, event: str) -> dict[str, object]:
        return hook_entry(program)

    def rules(self, program: str) -> list[str]:
        """With no `program`, the plugin has it."""
        return skill.rules_for(*_command(program)) if program else [skill.PLUGIN_RULE]

    def is_our_rule(self, rule: str) -> bool:
        return skill.is_our_rule(rule)

    def plugin(self, folder: Path) -> Path | None:
        return plugin_in(self._settings(folder).accepted)

    def findings(self, folder: Path) -> Iterable[Finding]:
        return self._settings(folder).findings()

    def hook_files(self, folder: Path) -> list[Scope]:
        settings, user, local = self._settings(folder), self.scope(None), self.scope(folder)
        paths = [*settings.accepted, *settings.broken]
        return [user if path == user.hooks else local._replace(hooks=path) for path in paths]

    def lifetime(self, folder: Path) -> Lifetime | None:
        settings = self._settings(folder)
        if any(map(has_a_bad_retention, settings.parsed.values())):
            return None  # it then deletes nothing
        days = _LIFETIME_DAYS
        for each in settings.accepted.values():
            days = int(each.get("cleanupPeriodDays", days))
        cure = (
            f'set "cleanupPeriodDays": 3650 in {self.scope(None).hooks} (never 0, which turns that '
            "file off; a lower number in any project deletes those of all)"
        )
        return Lifetime(days, cure)

    def has_sent(self, fields: Fields) -> bool:
        return True

    def _settings(self, folder: Path) -> SettingsFiles:
        local = self.scope(folder).hooks
        shared = [
            each / "settings.json" for each in (local.parent, _starting_folder(folder) / ".claude")
        ]
        return SettingsFiles([self.scope(None).hooks, *shared, local])


def _starting_folder(folder: Path) -> Path:
    """In a linked worktree, it is the same folder of the main checkout, if there is one."""
    root = root_of(folder)
    main = main_checkout(root) if root else None
    if not root or not main or not (main / ".git").is_dir() or is_bare(main / ".git"):
        return folder
    inside = main / folder.relative_to(root)
    return inside if inside.is_dir() else main


def _is_trusted(root: Path) -> bool:
    if sys.platform == "win32":
        return False
    return root.resolve() != Path.home().resolve() and root.stat().st_uid == os.getuid()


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
