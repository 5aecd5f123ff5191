"""Search a store's bundles. Only the lines that may match are parsed."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from projector.bundle.codec import decode, from_json, to_json
from projector.bundle.model import Header
from projector.bundle.paths import absolute
from projector.bundle.tools import Kind, kind_of
from projector.errors import ProjectorError
from projector.jsonl.fields import whole
from projector.store.store import Store
from projector.system.files import read_if_plain
from projector.text import ELLIPSIS, keep_start, one_line

_SEARCHED = ("title", "objective", "branch", "plan", "pr", "prompt", "target")
# Not a key, and not the value of "type" or "tool", all of which stand on nearly every line.
_NOT_STRUCTURE = rb'(?!\w*"(?::|,"(?:tool|target|ts)":))'
_SNIPPET_CHARS = 100


class Hit(NamedTuple):
    header: Header
    text: str
    line: int = 0
    changed: bool = False


def search_words(store: Store, words: list[str]) -> list[Hit]:
    """The sessions that hold every word, in any case."""
    wanted = [word.lower() for word in words]
    needles = [
        re.compile(re.escape(to_json(word)[1:-1].encode()) + _NOT_STRUCTURE) for word in wanted
    ]

    def search(data: bytes, header: Callable[[], Header]) -> Hit | None:
        lines = _Lines(data, ascii_only=all(word.isascii() for word in wanted))
        if not wanted or not all(needle.search(lines.lowered) for needle in needles):
            return None
        found: list[tuple[str, dict[str, Any]]] = []
        for word, needle in zip(wanted, needles, strict=True):
            if any(word in text.lower() for text, _ in found):
                continue
            texts = (
                (store.gate.mask(text), record)
                for record in lines.matching(needle)
                for text in _texts(record, word)
            )
            first = next((each for each in texts if word in each[0].lower()), None)
            if not first:
                return None
            found.append(first)
        text, record = max(found, key=lambda each: sum(word in each[0].lower() for word in wanted))
        return Hit(header(), _snippet(text, wanted), whole(record.get("line")))

    return _each_bundle(store, search)


def search_file(store: Store, path: str, resolved: str) -> list[Hit]:
    """The sessions that changed a file, or only read it. `path` may be just its last parts."""
    ending = "/" + path.replace("\\", "/").removeprefix("./").lstrip("/")
    needle = re.compile(re.escape(to_json(ending.rpartition("/")[2])[1:].encode().lower()))

    def search(data: bytes, read_header: Callable[[], Header]) -> Hit | None:
        hit, header = None, None
        for record in _Lines(data, ascii_only=True).matching(needle):
            kind, target = kind_of(str(record.get("tool"))), str(record.get("target"))
            if kind not in (Kind.READ, Kind.CHANGE) or record.get("status", "ok") != "ok":
                continue
            header = header or read_header()
            full = "/" + absolute(target, header.cwd).replace("\\", "/").lstrip("/")
            if full.endswith(ending) or full == "/" + resolved.replace("\\", "/").lstrip("/"):
                verb = "read" if kind is Kind.READ else "changed"
                if kind is Kind.CHANGE and record.get("rewound"):
                    verb += ", then rewound"
                if not hit or kind is Kind.CHANGE:
                    hit = Hit(
                        header, f"{verb} {store.gate.mask(target)}", changed=kind is Kind.CHANGE
                    )
                if verb == "changed":
                    break
        return hit

    return _each_bundle(store, search)


def _each_bundle(
    store: Store, search: Callable[[bytes, Callable[[], Header]], Hit | None]
) -> list[Hit]:
    hits = []
    for session in store.files():
        data = read_if_plain(store.path(session))

        def header(data: bytes = data, session: str = session) -> Header:
            found = decode([data[: data.find(b"\n") + 1 or None]], store.gate.mask).header
            found.session = session
            return found

        with suppress(ProjectorError):
            if hit := search(data, header):
                hits.append(hit)
    return hits


class _Lines:
    def __init__(self, data: bytes, ascii_only: bool) -> None:
        self.lowered = (
            data.lower() if ascii_only else data.decode("utf-8", "replace").lower().encode()
        )
        self._data = data

    def matching(self, needle: re.Pattern[bytes]) -> Iterator[dict[str, Any]]:
        at = 0
        while found := needle.search(self.lowered, at):
            start = self.lowered.rfind(b"\n", 0, found.start()) + 1
            at = self.lowered.find(b"\n", found.end()) + 1 or len(self.lowered)
            if len(self.lowered) == len(self._data):
                line = self._data[start:at]
            else:  # a few letters change length with their case
                line = self._data.split(b"\n")[self.lowered.count(b"\n", 0, start)]
            yield from_json(line) or {}


def _texts(record: dict[str, Any], word: str) -> list[str]:
    tasks = record.get("items") if isinstance(record.get("items"), list) else []
    values = [
        *map(record.get, _SEARCHED),
        *(task.get("task") for task in tasks or () if isinstance(task, dict)),
    ]
    return [value for value in values if isinstance(value, str) and word in value.lower()]


def _snippet(text: str, words: list[str]) -> str:
    text = one_line(text)
    first = min((at for word in words if (at := text.lower().find(word)) >= 0), default=0)
    start = max(0, min(first - _SNIPPET_CHARS // 4, len(text) - _SNIPPET_CHARS))
    if start:
        text = ELLIPSIS + text[start:]
    return keep_start(text, _SNIPPET_CHARS)
