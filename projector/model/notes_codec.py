"""Notes to and from JSON Lines. docs/notes.md is the specification."""

from dataclasses import MISSING, fields
from enum import StrEnum
from typing import Any, NamedTuple, TypeVar

from projector.base.errors import ProjectorError
from projector.model.bundle_codec import from_json, member_of, to_json
from projector.model.notes import Message, Notes, Speaker, Step

VERSION = 1
_HEADER_FIELDS = ("end", "first_line", "last_call", "cwd", "damaged", "lacks_steps", "lacks_end")
_LAST_LINE = 1 << 40

Record = TypeVar("Record", Message, Step, Notes)


class NewerNotes(ProjectorError):
    """A later release wrote them."""


class Kept(NamedTuple):
    notes: Notes
    stamp: str  # of the transcript that they were taken from


def _defaults(cls: type[Message | Step | Notes]) -> dict[str, Any]:
    """A field that has none gets an empty one of its type."""
    empty = {"line": 0, "speaker": "", "text": "", "tool": "", "target": ""}
    known = {field.name: empty.get(field.name, field.default) for field in fields(cls)}
    return {name: default for name, default in known.items() if default is not MISSING}


_DEFAULTS: dict[type, dict[str, Any]] = {cls: _defaults(cls) for cls in (Message, Step)}
_DEFAULTS[Notes] = {name: _defaults(Notes)[name] for name in _HEADER_FIELDS}


def encode(kept: Kept, session: str, home: str) -> bytes:
    """`home` is the session's folder, which most commands ran in."""
    notes = kept.notes
    parts: list[Message | Step] = [*notes.messages, *notes.steps]
    header = {"type": "notes", "v": VERSION, "session": session, "stamp": kept.stamp}
    counts = {"messages": len(notes.messages), "steps": len(notes.steps)}
    records = []
    for part in sorted(parts, key=lambda part: part.line):
        record = {"type": "message" if isinstance(part, Message) else "step", **_record(part)}
        if isinstance(part, Step) and part.folder == home:
            record.pop("folder", None)
        record.pop("cwd", None)
        records.append(to_json(record).encode("utf-8", "replace"))
    header |= counts | {"home": home} | _record(notes)
    return b"\n".join([to_json(header).encode("utf-8", "replace"), *records, b""])


def _record(part: Message | Step | Notes) -> dict[str, Any]:
    values = ((name, getattr(part, name), empty) for name, empty in _DEFAULTS[type(part)].items())
    return {name: value for name, value, empty in values if value != empty}


def decode(lines: list[bytes]) -> Kept | None:
    """Not yet masked. None if nothing of them can be read."""
    header: dict[str, Any] = {}
    messages: list[Message] = []
    steps: list[Step] = []
    unread = unread_since_a_reply = 0
    for line in filter(bytes.strip, lines):
        record = from_json(line) or {}
        try:
            match record.get("type"):
                case "notes":
                    header = header or checked(record)
                case "message":
                    known = _known(Message, record)
                    known["speaker"] = Speaker(known["speaker"])
                    messages.append(Message(**known))
                    if known["speaker"] is Speaker.AGENT:
                        unread_since_a_reply = 0
                case "step":
                    steps.append(Step(**_known(Step, record)))
                case None:
                    raise ValueError("no record")
        except ValueError:
            unread, unread_since_a_reply = unread + 1, unread_since_a_reply + 1
    if not messages and not steps:
        return None
    home = str(header.get("home", ""))
    for step in steps:
        step.folder = step.folder or home
        step.cwd = home if step.folder == home else ""
    notes = Notes(messages, steps, **_known(Notes, header))
    # The counts also tell of a file that was cut between two lines.
    lost_messages = _missing(header, "messages", len(messages))
    lost_steps = _missing(header, "steps", len(steps))
    notes.damaged += max(unread, lost_messages + lost_steps)
    notes.lacks_steps |= lost_steps > 0
    notes.lacks_end |= unread_since_a_reply > 0 or lost_messages + lost_steps > unread
    stamp = "" if notes.damaged else str(header.get("stamp", ""))
    return Kept(notes, stamp)


def _missing(header: dict[str, Any], name: str, found: int) -> int:
    promised = header.get(name)
    return max(0, promised - found) if isinstance(promised, int) else 0


def checked(header: dict[str, Any]) -> dict[str, Any]:
    version = header.get("v")
    if type(version) is int and version > VERSION:
        raise NewerNotes(
            f"notes in a newer format than version {VERSION}; upgrade project-transcript"
        )
    return header


def _known(cls: type[Record], record: dict[str, Any]) -> dict[str, Any]:
    known = {
        name: record[name] if type(record.get(name)) is type(default) else default
        for name, default in _DEFAULTS[cls].items()
    }
    for name, default in _DEFAULTS[cls].items():
        if isinstance(default, StrEnum):
            known[name] = member_of(type(default), str(record.get(name, "")))
    if abs(known.get("line", 0)) > _LAST_LINE:
        raise ValueError("no line of a transcript")
    return known
