"""The clients' settings files, of which we change only our own hook entries."""

import json
import re
from collections.abc import Collection, Iterator
from copy import deepcopy
from pathlib import Path
from typing import Any

from projector.base.errors import ProjectorError
from projector.install.launcher import program_in

CAPTURE_EVENTS = ("SessionEnd", "PreCompact")
REMOUNT_EVENT = "SessionStart"

Settings = dict[str, Any]


def parse(path: Path, data: bytes | None) -> Settings:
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
    if not isinstance(hooks, dict) or not all(
        isinstance(hooks.get(event, []), list) for event in events
    ):
        raise ProjectorError(
            f"{path}: not settings with a list of hooks for each event; it is left untouched"
        )
    return dict(settings)


def remounting(view: str, message: str) -> bytes:
    """What a hook of this shape prints to give the agent a text, and the person a line."""
    context = {"hookEventName": REMOUNT_EVENT, "additionalContext": view}
    return json.dumps({"hookSpecificOutput": context, "systemMessage": message}).encode() + b"\n"


def _refuse(constant: str) -> None:
    raise ValueError(constant)


def serialise(settings: Settings, like: bytes | None) -> bytes:
    """With the indentation and line ends of the file as it was."""
    indent = re.search(rb'\n([ \t]+)"', like or b"")
    text = json.dumps(settings, indent=indent[1].decode() if indent else 2, ensure_ascii=False)
    line_end = "\r\n" if b"\r\n" in (like or b"") else "\n"
    return f"{text}\n".replace("\n", line_end).encode("utf-8", "backslashreplace")


def registered(settings: Settings) -> Iterator[tuple[str, dict[str, Any]]]:
    """Our entries, each with its event."""
    for event, groups in settings.get("hooks", {}).items():
        for group in groups if isinstance(groups, list) else ():
            yield from ((event, entry) for entry in _entries(group) if program_in(entry))


def with_hook(settings: Settings, event: str, entry: dict[str, object]) -> Settings:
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


def without_hooks(settings: Settings, but: Collection[str] = ()) -> Settings:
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
    return (
        group["hooks"] if isinstance(group, dict) and isinstance(group.get("hooks"), list) else []
    )
