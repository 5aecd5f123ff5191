"""A session of either version, from the database or an export, as one kind of JSON Lines.

The first line is the session, and then each text and call has one. A pointer is such a line.
"""

import re
from collections.abc import Generator, Iterable, Iterator
from pathlib import Path

from projector.agents.jsonl.documents import values_in
from projector.agents.jsonl.fields import first_string, flag, mapping, mappings, string, whole
from projector.agents.jsonl.parse import Record
from projector.agents.opencode.database import reading
from projector.agents.places import stem
from projector.agents.reader import attached
from projector.base.errors import ProjectorError
from projector.model.bundle_codec import to_json

OPENING = "opencode.session"
_SHELL_INPUT = "The following tool was executed by the user"
_OF_A_RESULT = (
    "exit", "timeout", "answers", "shellID", "exists", "status", "sessionId", "sessionID",
)  # fmt: skip
_SILENT = frozenset({
    "reasoning", "file", "agent", "patch", "snapshot", "step-start", "step-finish", "retry", "idle",
    "system", "agent-switched", "model-switched", "location-switched", "skill",
})  # fmt: skip


def lines_of(file: Path, session: str) -> Generator[bytes, None, None]:
    """Of that session in a database or, with no `session`, of an export."""
    if not session:
        info = mapping(next(values_in(file, "info"), None))
        if not string(info.get("id")).startswith("ses_"):  # as in a redacted export
            info["id"] = stem(file).removesuffix(".json").replace(".", "-")
        yield from _encoded(info, map(mapping, values_in(file, "messages.item")))
        return
    with reading(file) as database:
        rows = database.sessions(session)
        if not rows:
            raise ProjectorError("the session has been deleted")
        yield from _encoded(database.info(rows[0]), database.messages(rows[0]))


def _encoded(info: Record, messages: Iterable[Record]) -> Iterator[bytes]:
    for record in _records(info, messages):
        yield f"{to_json(record)}\n".encode("utf-8", "replace")


def _records(info: Record, messages: Iterable[Record]) -> Iterator[Record]:
    folder = info.get("directory") or mapping(info.get("location")).get("directory")
    about = {name: info.get(name) for name in ("id", "title", "parentID", "permission")}
    yield {"type": OPENING, **about, "directory": folder}
    first_undone = mapping(info.get("revert")).get("messageID")
    is_undone = False
    follows_a_shell_input = False
    for message in messages:
        head = mapping(message.get("info")) or message
        is_undone = is_undone or (bool(first_undone) and head.get("id") == first_undone)
        tokens, times = mapping(head.get("tokens")), mapping(head.get("time"))
        window = whole(tokens.get("input")) + sum(map(whole, mapping(tokens.get("cache")).values()))
        shared = {"time": times.get("created"), "window": window, "undone": is_undone}
        items = list(_of_version_1(message) if "info" in message else _of_version_2(message))
        for item in items:
            if follows_a_shell_input and item["type"] == "tool":
                command = mapping(item["input"]).get("command")
                item = {"type": "shell", "command": command, "output": item["output"]}
            yield item | shared
        follows_a_shell_input = any(item.get("text") == _SHELL_INPUT for item in items)
        if error := mapping(head.get("error")) if head.get("type") != "idle" else None:
            said = mapping(error.get("data")).get("message") or error.get("message")
            name = first_string(error, "name", "type")
            yield {"type": "error", "name": name, "text": said} | shared


def _of_version_1(message: Record) -> Iterator[Record]:
    info = mapping(message.get("info"))
    speaker = "prompt" if info.get("role") == "user" else "reply"
    if speaker == "reply" and info.get("summary") is True:
        speaker = "summary"
    for part in mappings(message.get("parts")):
        is_injected = flag(part.get("synthetic")) or flag(part.get("ignored"))
        if comment := mapping(mapping(part.get("metadata")).get("opencodeComment")):
            yield {"type": "comment", "text": comment.get("comment"), "path": comment.get("path")}
        elif part.get("type") == "subtask":
            given = re.search(r"(?m)^Input: (.*)", string(part.get("prompt")))
            command, words = part.get("command") or "subtask", given[1] if given else ""
            yield {"type": "command", "text": f"/{command} {words}"}
        else:
            yield from _of_part(part, "synthetic" if is_injected else speaker)
    parts = mappings(message.get("parts"))
    files = [part for part in parts if part.get("type") == "file"]
    if speaker == "prompt" and all(part in files or part.get("synthetic") for part in parts):
        yield from _attached(files)


def _attached(files: list[Record]) -> Iterator[Record]:
    if files:
        names = [first_string(file, "filename", "name", "mime") for file in files]
        yield {"type": "attachment", "text": attached(names).text}


def _of_version_2(message: Record) -> Iterator[Record]:
    kind = string(message.get("type"))
    if kind == "assistant":
        for part in mappings(message.get("content")):
            yield from _of_part(part, "reply")
    elif kind in ("user", "synthetic"):
        about = mapping(message.get("metadata"))
        ended = {name: about.get(name) for name in ("shellID", "exit", "childID", "state")}
        if kind == "user" and not message.get("text"):
            yield from _attached(mappings(message.get("files")))
        yield {"type": "prompt" if kind == "user" else kind, "text": message.get("text"), **ended}
    elif kind == "shell":
        output = mapping(message.get("output")).get("output")
        yield {"type": kind, "output": output, **{n: message.get(n) for n in ("command", "exit")}}
    elif kind == "compaction":
        if message.get("status") == "completed":
            yield from ({"type": kind}, {"type": "summary", "text": message.get("summary")})
    elif kind not in _SILENT:
        yield {"type": "unknown"}


def _of_part(part: Record, speaker: str) -> Iterator[Record]:
    kind, state = string(part.get("type")), mapping(part.get("state"))
    if kind == "text":
        yield {"type": speaker, "text": part.get("text")}
    elif kind == "compaction":
        yield {"type": kind}
    elif kind == "tool":
        about = mapping(state.get("metadata"))
        printed = [string(each.get("text")) for each in mappings(state.get("content"))]
        yield {
            "type": kind,
            "name": first_string(part, "tool", "name"),
            "input": state.get("input"),
            "status": state.get("status"),
            "output": string(state.get("output")) or "".join(printed[:1]),
            "error": string(state.get("error")) or mapping(state.get("error")).get("message"),
            "about": {name: about[name] for name in _OF_A_RESULT if name in about},
        }
    elif kind not in _SILENT:
        yield {"type": "unknown"}
