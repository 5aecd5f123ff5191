"""A settings file's `permissions.allow`, of which we change only our own rules."""

from collections.abc import Callable, Sequence
from copy import deepcopy
from pathlib import Path

from projector.base.errors import ProjectorError
from projector.install.entries import Settings

IsOurs = Callable[[str], bool]


def own_rules(settings: Settings, is_ours: IsOurs) -> list[str]:
    return [rule for rule in _allowed(settings) or [] if isinstance(rule, str) and is_ours(rule)]


def with_rules(path: Path, settings: Settings, rules: Sequence[str], is_ours: IsOurs) -> Settings:
    """These rules, and no others of ours."""
    allowed = _allowed(settings)
    if allowed is None:
        raise ProjectorError(f"{path}: permissions.allow is not a list; it is left untouched")
    outdated = [rule for rule in own_rules(settings, is_ours) if rule not in rules]
    kept = [rule for rule in allowed if rule not in outdated]
    changed = deepcopy(settings)
    missing = [rule for rule in rules if rule not in kept]
    changed.setdefault("permissions", {})["allow"] = kept + missing
    return changed


def without_rules(settings: Settings, is_ours: IsOurs) -> Settings:
    """A list or an object that held only our rules goes with them."""
    ours = own_rules(settings, is_ours)
    if not ours:
        return settings
    changed = deepcopy(settings)
    permissions = changed["permissions"]
    permissions["allow"] = [rule for rule in permissions["allow"] if rule not in ours]
    return without_empty_list(changed)


def without_empty_list(settings: Settings) -> Settings:
    changed = deepcopy(settings)
    if "permissions" in changed and _allowed(changed) == []:
        changed["permissions"].pop("allow", None)
        if not changed["permissions"]:
            del changed["permissions"]
    return changed


def _allowed(settings: Settings) -> list[object] | None:
    """None if the settings have something else in the list's place."""
    permissions = settings.get("permissions", {})
    allowed = permissions.get("allow", []) if isinstance(permissions, dict) else None
    return allowed if isinstance(allowed, list) else None
