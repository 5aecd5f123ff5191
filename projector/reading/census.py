"""Sort all that a conversation put in the window by kind, for `stats`. Unlike events, this carries the payload."""

import json
from collections.abc import Iterator

from projector.reading import tools
from projector.reading.claude import nobody_typed
from projector.reading.events import Call, Kind
from projector.reading.parse import Record
from projector.reading.shapes import blocks_of, flag, mapping, string, texts
from projector.reading.typed import words_in


def pieces(record: Record) -> Iterator[tuple[Kind, str]]:
    """Copies that the client keeps for itself, such as `toolUseResult` and progress records, are not in the window."""
    attachment = mapping(record.get("attachment"))
    if attachment.get("type") == "queued_command":
        found = _written(texts(attachment.get("prompt")), attachment)
    elif record.get("type") in ("user", "assistant"):
        found = _message(record)
    else:
        return
    inside = flag(record.get("isSidechain"))
    yield from ((Kind.SUBAGENT if inside else kind, text) for kind, text in found)


def _message(record: Record) -> Iterator[tuple[Kind, str]]:
    blocks = blocks_of(record) or []
    for block in blocks:
        if block.get("type") == "tool_use":
            yield from _call(block)
        elif block.get("type") == "tool_result":
            said = tools.rejection_words(block, record)
            yield Kind.PROMPT, said
            yield Kind.RESULT, tools.result_text(block).replace(said, "", 1)
        elif block.get("type") == "thinking":
            yield Kind.REPLY, string(block.get("thinking"))
    if record["type"] == "assistant":
        yield Kind.REPLY, "\n".join(texts(blocks))
    else:
        yield from _written(texts(blocks), record)


def _written(written: list[str], record: Record) -> Iterator[tuple[Kind, str]]:
    for text in written:
        if flag(record.get("isCompactSummary")):
            yield Kind.SUMMARY, text
        elif nobody_typed(record) or not (words := words_in([text])):
            yield Kind.MACHINE, text
        else:
            yield Kind.HOUSEKEEPING if words.housekeeping else Kind.PROMPT, text


def _call(block: Record) -> Iterator[tuple[Kind, str]]:
    call, given = tools.read_call(block), mapping(block.get("input"))
    kind = call.kind if isinstance(call, Call) else Kind.TASKS
    if isinstance(call, Call) and kind is Kind.CHANGE:
        yield kind, call.intent
        kind, given = Kind.CONTENT, {name: value for name, value in given.items() if value != call.intent}
    yield kind, "\n".join(v if isinstance(v, str) else json.dumps(v, ensure_ascii=False) for v in given.values())
