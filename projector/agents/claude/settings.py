"""Claude Code's settings files, and what in them keeps our hook from running."""

import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

from projector.agents import settings_file
from projector.agents.client import INSTALL, Finding
from projector.agents.settings_file import Parsed
from projector.base.errors import ProjectorError
from projector.base.files import NAME

_MANAGED = {
    "darwin": "/Library/Application Support/ClaudeCode",
    "win32": "C:/Program Files/ClaudeCode",
}
MANAGED = Path(_MANAGED.get(sys.platform, "/etc/claude-code"), "managed-settings.json")


class SettingsFiles:
    def __init__(self, paths: Iterable[Path]) -> None:
        """The weakest comes first. One that is no JSON is left to the caller."""
        self.parsed: dict[Path, Parsed] = {}
        self.broken: list[Path] = []
        for path in dict.fromkeys((*paths, MANAGED)):
            try:
                self.parsed[path] = settings_file.read(path)
            except (ProjectorError, OSError):
                self.broken.append(path)
        # For one invalid value, Claude Code skips a whole file.
        self.accepted = {path: each for path, each in self.parsed.items() if not _faults(each)}

    def findings(self) -> Iterator[Finding]:
        for path, each in self.parsed.items():
            for cause, fix in _faults(each).items():
                detail = f"{cause} has {path} rejected"
                if _has_our_hook({path: each}) and not _has_our_hook(self.accepted):
                    yield Finding("hook", "problem", f"turned off, since {detail}", fix)
                else:
                    yield Finding("settings", "warning", detail, fix)
        deciding = [path for path, each in self.accepted.items() if "disableAllHooks" in each]
        if deciding and self.accepted[deciding[-1]]["disableAllHooks"]:
            detail = f"turned off by disableAllHooks in {deciding[-1]}"
            yield Finding("hook", "problem", detail, "remove that setting")
        # This one counts only in managed settings, and spares what those register.
        managed = self.accepted.get(MANAGED, {})
        if managed.get("allowManagedHooksOnly") and not _has_our_hook({MANAGED: managed}):
            detail = f"turned off by allowManagedHooksOnly in {MANAGED}"
            yield Finding("hook", "problem", detail, "ask its owner to register the hook there")
        for each in self.accepted.values():
            ending = dict(settings_file.registered(each)).get("SessionEnd")
            if ending and not ending.get("timeout"):
                detail = "has no timeout, so it is killed after 1.5 s"
                yield Finding("timeout", "problem", detail, INSTALL)


def has_a_bad_retention(settings: Parsed) -> bool:
    days = settings.get("cleanupPeriodDays", 1)
    return type(days) not in (int, float) or days < 1 or days % 1 != 0


def _faults(settings: Parsed) -> dict[str, str]:
    """Each with its fix."""
    faults = {}
    if has_a_bad_retention(settings):
        fix = "set it to a whole number above 0, such as 3650 to keep transcripts"
        faults["an invalid cleanupPeriodDays"] = fix
    lists = [groups for groups in settings.get("hooks", {}).values() if isinstance(groups, list)]
    groups = [group for each in lists for group in each if isinstance(group, dict)]
    if any(isinstance(group.get("matcher"), list | dict) for group in groups):
        faults["a matcher that is no string"] = 'write that matcher as in "Edit|Write"'
    return faults


def _has_our_hook(files: dict[Path, Parsed]) -> bool:
    return bool(plugin_in(files)) or any(any(settings_file.registered(f)) for f in files.values())


def plugin_in(files: dict[Path, Parsed]) -> Path | None:
    """The settings that turn our plugin on, unless stronger ones turn it off."""
    deciding: dict[str, Path | None] = {}
    for path, settings in files.items():
        plugins = settings.get("enabledPlugins")
        for name, is_on in plugins.items() if isinstance(plugins, dict) else ():
            if name.partition("@")[0] == NAME:
                deciding[name] = path if is_on else None
    return next(filter(None, deciding.values()), None)
