"""Bundles to and from JSON Lines. docs/bundle-format.md is the specification.

People and agents read the file itself, so it is compact and a field at its default is left out.
"""

import json
from collections.abc import Callable, Iterable, Iterator
from dataclasses import fields
from typing import Any, TypeVar

from projector.bundle.model import Action, Bundle, Compaction, Entry, Header, Prompt, Task
from projector.errors import ProjectorError

VERSION = 1

_TYPES: dict[type[Entry], str] = {Prompt: "prompt", Action: "action", Compaction: "compact"}
_CLASSES = {name: cls for cls, name in _TYPES.items()}
_DEFAULTS: dict[type, dict[str, Any]] = {
    cls: {f.name: f.default for f in fields(cls)} for cls in (Header, Prompt, Action, Compaction, Task)
}
_ALWAYS_WRITTEN = ("target", "prompt", "objective")
# Ours or checked, so they hold no secret, and a pattern that matched one would break the bundle.
_STRUCTURAL = frozenset({"type", "session", "loaded", "ts", "end", "via", "source", "encoding"})

Part = TypeVar("Part", bound=Header | Entry | Task)
Mask = Callable[[str], str]

to_json = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode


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


def _record(part: Header | Entry | Task, record: dict[str, Any]) -> dict[str, Any]:
    for name, default in _DEFAULTS[type(part)].items():
        if (value := getattr(part, name)) != default or name in _ALWAYS_WRITTEN:
            record[name] = value
    return record


def from_json(line: bytes) -> dict[str, Any] | None:
    try:
        record = json.loads(line.decode("utf-8", "replace").lstrip("\ufeff"))
    except (ValueError, RecursionError):
        return None
    return record if isinstance(record, dict) else None


def decode(lines: Iterable[bytes], mask: Mask, headless: bool = False) -> Bundle:
    """Pass over unknown fields and types, count damaged lines, and mask every text again.

    With `headless`, what is left of a bundle that lost its header is accepted too.
    """
    bundle, headers, damaged, foreign = Bundle(header=Header()), 0, 0, 0
    for line in lines:
        if (record := from_json(line)) is None:
            damaged += bool(line.strip())
        elif (kind := str(record.get("type"))) == "session":
            if not headers:  # a shell hook writes another on each resume
                bundle.version, bundle.header = checked_version(record), _part(Header, record, mask)
            headers += 1
        elif kind in _CLASSES:
            bundle.entries.append(_part(_CLASSES[kind], record, mask))
        elif kind == "tasks" and isinstance(items := record.get("items"), list):
            bundle.tasks = [_part(Task, item, mask) for item in items if isinstance(item, dict)]
        else:
            foreign += 1
    if not headers and (foreign or not headless):
        raise NotABundle("not a bundle: it has no session header")
    bundle.header.damaged += damaged
    return bundle


def checked_version(header: dict[str, Any]) -> int:
    version = header.get("v", 0)
    if type(version) is not int or version > VERSION:
        raise ProjectorError(f"written in a newer bundle format than version {VERSION}; upgrade project-transcript")
    return version


def _part(cls: type[Part], record: dict[str, Any], mask: Mask) -> Part:
    known: dict[str, Any] = {}
    for name, default in _DEFAULTS[cls].items():
        if (value := record.get(name)) is None:
            continue
        if isinstance(default, tuple) and isinstance(value, list):
            known[name] = tuple(each for each in value if isinstance(each, str) and each.isprintable())
        elif isinstance(value, str) and isinstance(default, str):
            known[name] = value if name in _STRUCTURAL and value.isprintable() else mask(value)
        elif type(value) is type(default):
            known[name] = value
    if known.get("status") == "ok":
        del known["status"]
    return cls(**known)


def masked_again(stored: bytes, mask: Mask) -> bytes:
    """Every string of a stored file masked, in fields and lines that `decode` would pass over too."""
    lines = []
    for line in stored.split(b"\n"):
        if (record := from_json(line)) is None:
            lines.append(mask(line.decode("utf-8", "replace")).encode())
            continue
        if record.get("type") == "session":
            checked_version(record)
        masked = _masked(record, mask)
        lines.append(line if masked == record else to_json(masked).encode("utf-8", "replace"))
    return b"\n".join(lines)


def _masked(value: Any, mask: Mask) -> Any:
    if isinstance(value, dict):
        return {key: each if key in _STRUCTURAL else _masked(each, mask) for key, each in value.items()}
    if isinstance(value, list):
        return [_masked(each, mask) for each in value]
    return mask(value) if isinstance(value, str) else value
