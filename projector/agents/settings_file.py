"""The clients' JSON settings, of which we change only our own hook entries and permission rules."""

import json
import re
from collections.abc import Callable, Collection, Iterator, Sequence
from copy import deepcopy
from pathlib import Path
from typing import Any

from projector.base.errors import ProjectorError
from projector.base.files import content_of
from projector.base.launcher import program_in

CAPTURE_EVENTS = ("SessionEnd", "PreCompact")
REMOUNT_EVENT = "SessionStart"

Parsed = dict[str, Any]
IsOurs = Callable[[str], bool]


def parse(path: Path, data: bytes | None) -> Parsed:
    try:
        text = (data or b"").decode("utf-8-sig")
        settings = json.loads(text, parse_constant=_refuse) if text.strip() else {}
    except (ValueError, RecursionError) as error:
        problem = f"{path}: invalid JSON"
        if isinstance(error, json.JSONDecodeError):
            problem += f" at line {error.lineno}, column {error.colno}"
        raise ProjectorError(f"{problem}; it is left untouched, so mend it and try again") from None
    hooks = settings.get("hooks", {}) if isinstance(settings, dict) else None
    events = (*CAPTURE_EVENTS, REMOUNT_EVENT)
    lists = [hooks.get(event, []) for event in events] if isinstance(hooks, dict) else [None]
    if not all(isinstance(each, list) for each in lists):
        problem = f"{path}: not settings with a list of hooks for each event"
        raise ProjectorError(f"{problem}; it is left untouched")
    return dict(settings)


def _refuse(constant: str) -> None:
    raise ValueError(constant)


def serialise(settings: Parsed, like: bytes | None) -> bytes:
    """With the indentation and line ends of the file as it was."""
    indent = re.search(rb'\n([ \t]+)"', like or b"")
    text = json.dumps(settings, indent=indent[1].decode() if indent else 2, ensure_ascii=False)
    line_end = "\r\n" if b"\r\n" in (like or b"") else "\n"
    return f"{text}\n".replace("\n", line_end).encode("utf-8", "backslashreplace")


def registered(settings: Parsed) -> Iterator[tuple[str, dict[str, Any]]]:
    """Our entries, each with its event."""
    for event, groups in settings.get("hooks", {}).items():
        for group in groups if isinstance(groups, list) else ():
            yield from ((event, entry) for entry in _entries(group) if program_in(entry))


def with_hook(settings: Parsed, event: str, entry: dict[str, object]) -> Parsed:
    """One entry of ours on this event."""
    if [each for name, each in registered(settings) if name == event] == [entry]:
        return settings
    changed = deepcopy(settings)
    hooks = changed.setdefault("hooks", {})
    for group in hooks.get(event, []):
        # In place, since a client may tie the person's trust in each entry to its position.
        own = [n for n, each in enumerate(_entries(group)) if program_in(each)]
        if own and sum(name == event for name, _ in registered(settings)) == 1:
            group["hooks"][own[0]] = entry
            return changed
    matcher = {"matcher": "clear|compact"} if event == REMOUNT_EVENT else {}
    hooks[event] = [*_without_ours(hooks.get(event, [])), {**matcher, "hooks": [entry]}]
    return changed


def without_hooks(settings: Parsed, but: Collection[str] = ()) -> Parsed:
    """A list or an object that held only our entries goes with them."""
    changed = deepcopy(settings)
    for event in dict(registered(settings)).keys() - set(but):
        changed["hooks"][event] = _without_ours(changed["hooks"][event])
        if not changed["hooks"][event]:
            del changed["hooks"][event]
        if not changed["hooks"]:
            del changed["hooks"]
    return changed


def _without_ours(groups: list[Any]) -> list[Any]:
    kept = []
    for group in groups:
        others = [entry for entry in _entries(group) if not program_in(entry)]
        if len(others) == len(_entries(group)):
            kept.append(group)
        elif others:
            kept.append({**group, "hooks": others})
    return kept


def _entries(group: object) -> list[Any]:
    entries = group.get("hooks") if isinstance(group, dict) else None
    return entries if isinstance(entries, list) else []


def own_rules(settings: Parsed, is_ours: IsOurs) -> list[str]:
    return [rule for rule in _allowed(settings) or [] if isinstance(rule, str) and is_ours(rule)]


def with_rules(path: Path, settings: Parsed, rules: Sequence[str], is_ours: IsOurs) -> Parsed:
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


def without_rules(settings: Parsed, is_ours: IsOurs) -> Parsed:
    """A list or an object that held only our rules goes with them."""
    ours = own_rules(settings, is_ours)
    if not ours:
        return settings
    changed = deepcopy(settings)
    permissions = changed["permissions"]
    permissions["allow"] = [rule for rule in permissions["allow"] if rule not in ours]
    return without_empty_list(changed)


def without_empty_list(settings: Parsed) -> Parsed:
    changed = deepcopy(settings)
    if "permissions" in changed and _allowed(changed) == []:
        changed["permissions"].pop("allow", None)
        if not changed["permissions"]:
            del changed["permissions"]
    return changed


def _allowed(settings: Parsed) -> list[object] | None:
    """None if the settings have something else in the list's place."""
    permissions = settings.get("permissions", {})
    allowed = permissions.get("allow", []) if isinstance(permissions, dict) else None
    return allowed if isinstance(allowed, list) else None


def read(path: Path) -> Parsed:
    return parse(path, content_of(path))
