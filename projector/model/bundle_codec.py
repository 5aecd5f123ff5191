"""Bundles to and from JSON Lines. docs/bundle-format.md is the specification.

People and agents read the file itself, so it is compact, and leaves out a field at its default.
"""

import json
from collections.abc import Callable, Iterable, Iterator
from dataclasses import fields
from enum import StrEnum
from typing import Any, TypeVar

from projector.base.errors import ProjectorError
from projector.model.bundle import Action, Bundle, Compaction, Entry, Header, Prompt, Task
from projector.shell.verdicts import Status

VERSION = 1

_TYPES: dict[type[Entry], str] = {Prompt: "prompt", Action: "action", Compaction: "compact"}
_CLASSES = {name: cls for cls, name in _TYPES.items()}
_DEFAULTS: dict[type, dict[str, Any]] = {
    cls: {f.name: f.default for f in fields(cls)}
    for cls in (Header, Prompt, Action, Compaction, Task)
}
_KINDS = {
    cls: {name: type(default) for name, default in defaults.items()}
    for cls, defaults in _DEFAULTS.items()
}
KEYS = {
    "session": {"type", "v", *_DEFAULTS[Header]},
    "tasks": {"type", "items"},
    "task": set(_DEFAULTS[Task]),
    **{name: {"type", *_DEFAULTS[cls]} for cls, name in _TYPES.items()},
}
_ALWAYS_WRITTEN = ("target", "prompt", "objective")
# Ours or checked, so they hold no secret, and a pattern that matched one would break the bundle.
_STRUCTURAL = frozenset({
    "type", "session", "loaded", "remounted", "ts", "tasks_ts", "end", "via", "source", "encoding",
    "commit", "commits", "head", "verdict",
})  # fmt: skip
_TEXTS = {
    cls: [name for name, kind in kinds.items() if kind in (str, tuple) and name not in _STRUCTURAL]
    for cls, kinds in _KINDS.items()
}

Record = TypeVar("Record", bound=Header | Entry | Task)
Mask = Callable[[str], str]

to_json = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode
_first_value = json.JSONDecoder().raw_decode  # which takes half as long as `loads` for a short line


class NotABundle(ProjectorError):
    """The file has no bundle's header."""


def encode(bundle: Bundle) -> bytes:
    encoded = bytearray()
    for record in to_records(bundle):
        encoded += f"{to_json(record)}\n".encode()
    return bytes(encoded)


def to_records(bundle: Bundle) -> Iterator[dict[str, Any]]:
    yield _record(bundle.header, {"type": "session", "v": VERSION})
    for entry in bundle.entries:
        yield _record(entry, {"type": _TYPES[type(entry)]})
    if bundle.tasks:
        yield {"type": "tasks", "items": [_record(task, {}) for task in bundle.tasks]}


def _record(each: Header | Entry | Task, record: dict[str, Any]) -> dict[str, Any]:
    for name, default in _DEFAULTS[type(each)].items():
        value = getattr(each, name)
        if value != default or name in _ALWAYS_WRITTEN:
            record[name] = value
    return record


def from_json(line: bytes) -> dict[str, Any] | None:
    text = line.decode("utf-8", "replace").strip("\ufeff \t\r\n")
    try:
        record, end = _first_value(text)
    except (ValueError, RecursionError):
        return None
    return record if isinstance(record, dict) and end == len(text) else None


def decode(lines: Iterable[bytes], mask: Mask, headless: bool = False) -> Bundle:
    """Pass over unknown fields and types, count damaged lines, and mask every text again.

    With `headless`, what is left of a bundle that lost its header is accepted too.
    """
    bundle = Bundle(header=Header())
    has_header = has_foreign = False
    damaged = 0
    for line in lines:
        record = from_json(line)
        if record is None:
            damaged += bool(line.strip())
            continue
        kind = str(record.get("type"))
        if kind in _CLASSES:
            bundle.entries.append(decoded(_CLASSES[kind], record, mask))
        elif is_header(record):
            if not has_header:  # a shell hook writes another on each resume
                bundle.version = checked_version(record)
                bundle.header = decoded(Header, record, mask)
            has_header = True
        elif kind == "tasks" and isinstance(record.get("items"), list):
            items = [item for item in record["items"] if isinstance(item, dict)]
            bundle.tasks = [decoded(Task, item, mask) for item in items]
        else:
            has_foreign = True
    is_ours = bool(bundle.entries or bundle.tasks) or not has_foreign
    if not has_header and not (headless and is_ours):
        raise NotABundle("not a bundle: it has no session header")
    bundle.header.damaged += damaged
    return bundle


def is_header(record: dict[str, Any]) -> bool:
    """Other programs' files start with a record of this type too."""
    if record.get("type") != "session":
        return False
    return isinstance(record.get("session"), str) or "v" in record or "objective" in record


def checked_version(header: dict[str, Any]) -> int:
    version = header.get("v", 0)
    if type(version) is not int:
        return VERSION  # damaged: a later release would write a number
    if version > VERSION:
        raise ProjectorError(
            f"written in a newer bundle format than version {VERSION}; upgrade project-transcript"
        )
    return version


def decoded(cls: type[Record], record: dict[str, Any], mask: Mask) -> Record:
    known: dict[str, Any] = {}
    kinds = _KINDS[cls]
    for name, value in record.items():
        kind = kinds.get(name)
        if kind is None:
            continue
        if kind is str and type(value) is str:
            known[name] = value if name in _STRUCTURAL and value.isprintable() else mask(value)
        elif kind is type(value):
            known[name] = value
        elif issubclass(kind, StrEnum) and type(value) is str:
            known[name] = member_of(kind, value)
        elif kind is tuple and type(value) is list:
            texts = [each for each in value if type(each) is str]
            checked = filter(str.isprintable, texts) if name in _STRUCTURAL else map(mask, texts)
            known[name] = tuple(checked)
    return cls(**known)


def member_of(kind: type[StrEnum], value: str) -> StrEnum:
    """A later release may know more of them. A shell hook wrote "ok" for a success."""
    try:
        return kind(value)
    except ValueError:
        return kind("unknown" if kind is Status and value != "ok" else "")


def change_texts(bundle: Bundle, change: Mask) -> None:
    """Put every text of the bundle through `change`."""
    for each in (bundle.header, *bundle.entries, *bundle.tasks):
        for name in _TEXTS[type(each)]:
            if value := getattr(each, name):
                changed = change(value) if isinstance(value, str) else tuple(map(change, value))
                setattr(each, name, changed)


def masked_again(stored: bytes, mask: Mask) -> bytes:
    """Mask every string of a stored file, also where `decode` would pass over it."""
    lines = []
    for line in stored.split(b"\n"):
        record = from_json(line)
        if record is None:
            lines.append(mask(line.decode("utf-8", "replace")).encode())
            continue
        if record.get("type") == "session":
            checked_version(record)
        masked = masked_value(record, mask)
        if masked != record:
            line = to_json(masked).encode("utf-8", "replace")
        lines.append(line)
    return b"\n".join(lines)


def masked_value(value: Any, mask: Mask) -> Any:
    if isinstance(value, dict):
        return {
            key: each if key in _STRUCTURAL else masked_value(each, mask)
            for key, each in value.items()
        }
    if isinstance(value, list):
        return [masked_value(each, mask) for each in value]
    return mask(value) if isinstance(value, str) else value
