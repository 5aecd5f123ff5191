"""Carry the fields and lines that a later release wrote through a rewrite by this one."""

from collections.abc import Iterable, Iterator
from typing import Any

from projector.model.bundle_codec import KEYS, Mask, from_json, masked_value, to_json

Record = dict[str, Any]
Place = tuple[object, ...]


def with_unknown(stored: bytes, rewritten: bytes, mask: Mask) -> bytes:
    """`rewritten`, with what `stored` held that this release does not know."""
    fields: dict[Place, Record] = {}
    lines = []
    for place, record in _placed(map(from_json, stored.splitlines())):
        kind = str(place[0])
        if kind == "session" and "v" not in record:
            return rewritten  # a shell hook's, whose other fields are known, and are dropped
        if kind not in KEYS:
            if "type" in record and "session" not in record:
                lines.append(masked_value(record, mask))
        elif not record.keys() <= KEYS[kind]:
            unknown = {key: value for key, value in record.items() if key not in KEYS[kind]}
            fields[place] = masked_value(unknown, mask)
    if not fields and not lines:
        return rewritten
    records = [record for record in map(from_json, rewritten.splitlines()) if record]
    for place, record in _placed(records):
        record.update(fields.get(place, {}))
    text = "".join(f"{to_json(record)}\n" for record in (*records, *lines))
    return text.encode("utf-8", "replace")


def _placed(records: Iterable[Record | None]) -> Iterator[tuple[Place, Record]]:
    """Each record and each task, with what tells it from the others."""
    turn = ""
    for record in filter(None, records):
        kind = str(record.get("type"))
        if kind == "prompt":
            turn = str(record.get("ts"))
        if kind == "action":
            yield (kind, turn, str(record.get("tool")), str(record.get("target"))), record
        elif kind in ("prompt", "compact"):
            yield (kind, str(record.get("ts"))), record
        else:
            yield (kind,), record
        if kind == "tasks" and isinstance(record.get("items"), list):
            for item in record["items"]:
                if isinstance(item, dict):
                    yield ("task", str(item.get("task"))), item
