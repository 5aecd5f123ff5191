"""The files in which Claude Code looks for hooks and skills."""

import os
import sys
from pathlib import Path

from projector import agents
from projector.agents.claude.folders import claude_folder
from projector.agents.claude.rules import is_our_rule
from projector.base import git
from projector.base.checkouts import main_checkout
from projector.base.errors import ProjectorError
from projector.base.files import NAME
from projector.install import entries
from projector.install.changes import content_of
from projector.install.install import Scope

_MANAGED = {
    "darwin": "/Library/Application Support/ClaudeCode",
    "win32": "C:/Program Files/ClaudeCode",
}


def user_scope() -> Scope:
    own = claude_folder()
    return Scope(own / "settings.json", own / "skills", is_our_rule=is_our_rule)


def project_scope(project: Path | None = None) -> Scope:
    """Claude Code reads local settings at the repository's root, if it trusts that root."""
    start = _starting_folder(project)
    root = git.root_of(start)
    return _scope_in(root if root and _is_trusted(root) else start)


def project_scopes() -> list[Scope]:
    """That one, and those where an earlier release may have written."""
    start = _starting_folder()
    others = map(_scope_in, (start, git.root_of(start) or start))
    return list(dict.fromkeys([project_scope(), *others]))


def _scope_in(folder: Path) -> Scope:
    own = folder / ".claude"
    return Scope(
        own / "settings.local.json", own / "skills", git.root_of(folder), is_our_rule=is_our_rule
    )


def _starting_folder(project: Path | None = None) -> Path:
    here = Path(os.path.abspath(project or agents.caller().project))
    root = git.root_of(here)
    shared = git.shared_folder(root) if root else None
    return here if shared and git.is_bare(shared) else main_checkout(here)


def _is_trusted(root: Path) -> bool:
    if sys.platform == "win32":
        return False
    return root.resolve() != Path.home().resolve() and root.stat().st_uid == os.getuid()


def managed_settings() -> Path:
    return Path(_MANAGED.get(sys.platform, "/etc/claude-code"), "managed-settings.json")


def read_settings(project: Path | None = None) -> tuple[dict[Path, entries.Settings], list[str]]:
    """Each scope's settings, the weakest first, and what is wrong with any that are broken."""
    local = project_scope(project).settings
    folders = (local.parent, _starting_folder(project) / ".claude")
    shared = [folder / "settings.json" for folder in folders]
    scopes, problems = {}, []
    for path in dict.fromkeys((user_scope().settings, *shared, local, managed_settings())):
        try:
            scopes[path] = entries.parse(path, content_of(path))
        except (ProjectorError, OSError) as error:
            problems.append(str(error).partition(";")[0])
    return scopes, problems


def has_a_bad_retention(settings: entries.Settings) -> bool:
    days = settings.get("cleanupPeriodDays", 1)
    return type(days) not in (int, float) or days < 1 or days % 1 != 0


def has_a_bad_matcher(settings: entries.Settings) -> bool:
    lists = [groups for groups in settings.get("hooks", {}).values() if isinstance(groups, list)]
    groups = [group for each in lists for group in each if isinstance(group, dict)]
    return any(isinstance(group.get("matcher"), list | dict) for group in groups)


def accepted(scopes: dict[Path, entries.Settings]) -> dict[Path, entries.Settings]:
    """For one invalid value, Claude Code skips a whole file."""
    return {
        path: each
        for path, each in scopes.items()
        if not has_a_bad_retention(each) and not has_a_bad_matcher(each)
    }


def has_our_hook(scopes: dict[Path, entries.Settings]) -> bool:
    return bool(plugin_in(scopes)) or any(any(entries.registered(s)) for s in scopes.values())


def plugin_in(scopes: dict[Path, entries.Settings]) -> Path | None:
    """The settings that turn our plugin on, unless stronger ones turn it off."""
    deciding: dict[str, Path | None] = {}
    for path, settings in scopes.items():
        plugins = settings.get("enabledPlugins")
        for name, is_on in plugins.items() if isinstance(plugins, dict) else ():
            if name.partition("@")[0] == NAME:
                deciding[name] = path if is_on else None
    return next(filter(None, deciding.values()), None)
