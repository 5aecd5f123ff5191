"""Recognise our own output in a later transcript, so that a bundle holds a pointer, not a copy."""

import re
from collections.abc import Collection

from projector.agents.skills import READING_COMMANDS
from projector.shell.parts import parts_of

_RECORD_OF = "# Record of "
VIEW_CLOSING = "End of record."
RECALL_OPENING = "# Recalled from the record"
RECALL_CLOSING = "End of what was recalled."

# How each block of a view starts, after its blank line, which is what
# tells a view that was pasted in part from the person's own list or heading after it.
_BLOCK_STARTS = (
    "- First request:", "- Latest request:", "- State:", "- Title:", "- Folder:", "- Branch:",
    "- Dates:", "## Where it stopped", "## Open tasks", "## Since the session", "## Files ",
    "## Edits that did", "## Commands ", "## Subagents and", "## Earlier sessions", "## Checks",
    "## What the person said", "## Other ", "## The plan's text", "## The story", "## Commits",
    "## Perhaps left", "## How things were", "## Looked up", "> About this record:",
)  # fmt: skip
_VIEW = rf"(?m)^{_RECORD_OF}\w+(?: \w+)? session ([\w-]{{1,128}})\r?$"
_MARKED_LINES = r"(?:\n[ ]*(?:\#+|-|>)[ ].*)*+"
_BLOCK = rf"\n\r?\n(?:{'|'.join(map(re.escape, _BLOCK_STARTS))}).*{_MARKED_LINES}"
_WHOLE_VIEW = rf"{_VIEW}{_MARKED_LINES}(?:{_BLOCK})*+(?:\s*\n{re.escape(VIEW_CLOSING)})?"
_RECALLED = (
    rf"(?m)^{RECALL_OPENING}\r?${_MARKED_LINES}(?:\n\r?\n\#\# Session .*{_MARKED_LINES})*+"
    rf"(?:\s*\n{re.escape(RECALL_CLOSING)})?"
)
_BUNDLE_OPENING = '{"type":"session",'
_BUNDLE = (
    rf'(?m)^\{_BUNDLE_OPENING}[^\n]{{0,80}}?"session":"([\w-]{{1,128}})".*'
    r'(?:\n\{"type":"(?:prompt|action|compact|tasks)".*)*'
)


def view_opening(agent: str) -> str:
    """A view's first line, up to the session's id."""
    return f"{_RECORD_OF}{agent} session "


def sessions_quoted_in(text: str) -> list[str]:
    """The sessions whose view or bundle stands in `text`."""
    sessions: list[str] = []
    if _RECORD_OF in text:
        sessions += re.findall(_VIEW, text)
    if _BUNDLE_OPENING in text:
        sessions += re.findall(_BUNDLE, text)
    return sessions


def without_our_output(text: str) -> str:
    """What the person wrote around a view or a bundle that they pasted."""
    if _RECORD_OF in text:
        text = re.sub(_WHOLE_VIEW, "", text)
    if RECALL_OPENING in text:
        text = re.sub(_RECALLED, "", text)
    if _BUNDLE_OPENING in text:
        text = re.sub(_BUNDLE, "", text)
    return text


def runs_us(command: str, names: Collection[str] = READING_COMMANDS) -> bool:
    """Whether a shell command runs one of these commands of ours."""
    if "project-transcript" not in command:
        return False
    runs = (part.words for part in parts_of(command))
    return any(
        words[0] == "project-transcript" and any(word in names for word in words[1:4])
        for words in runs
    )
