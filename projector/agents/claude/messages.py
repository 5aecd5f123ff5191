"""The blocks of a message, whatever shape its content came in."""

from typing import Any

from projector.agents.jsonl.fields import mapping, string
from projector.agents.jsonl.parse import Envelope, Record

ENVELOPE = Envelope(
    keys=("type", "sessionId"),
    embedding=("progress", "data", "toolUseResult", "attachment", "input", "snapshot"),
)


def blocks_of(record: Record) -> list[Record] | None:
    """None if the record holds no such thing."""
    message = record.get("message")
    return _blocks(message.get("content") if isinstance(message, dict) else message)


def texts(content: Any) -> list[str]:
    if isinstance(content, str):
        return [content]
    blocks = _blocks(content) or []
    return [string(block.get("text")) for block in blocks if block.get("type") == "text"]


def is_notice(record: Record) -> bool:
    """An assistant record that the client wrote itself, to report an error."""
    return mapping(record.get("message")).get("model") == "<synthetic>"


def _blocks(content: Any) -> list[Record] | None:
    if isinstance(content, str | dict):
        content = [content]
    if not isinstance(content, list):
        return None
    return [
        {"type": "text", "text": block} if isinstance(block, str) else mapping(block)
        for block in content
    ]
