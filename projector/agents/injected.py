"""Recognise our own output in a later transcript, so that a bundle holds a pointer, not a copy."""

import re

_RECORD_OF = "# Record of "
VIEW_CLOSING = "End of record."
RECALL_OPENING = "# Recalled from the record"
RECALL_CLOSING = "End of what was recalled."
_ASKED_FOR = "The person asked for: "  # after the view that the skill of 0.2 always inlines

# How each block of a view starts, after its blank line, in this release and in earlier ones. This
# is what tells a view that was pasted in part from the person's own list or heading after it.
_BLOCK_STARTS = (
    "- Objective:", "- Original objective:", "- Title:", "- Folder:", "- Branch:", "- Dates:",
    "## Where it stopped", "## Open tasks", "## Since the session", "## Files changed",
    "## Files worth", "## Edits that did", "## Last commands", "## Commands ", "## Subagents and",
    "## Earlier sessions", "## What the person said", "## Checks", "## Other uncommitted",
    "## The plan's text", "## The story, in order", "> About this record:",
    "> Files changed by", "> Left out:", "> Shortened:", "> `project-transcript show",
    "## Perhaps left", "## How things were", "## Other commands", "## Looked up",
    "## Other changes", "## Other files changed", "## The story of session", "- Sessions:",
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


def injected_sessions(text: str) -> list[str]:
    """The sessions whose view or bundle stands in `text`."""
    sessions: list[str] = []
    if _RECORD_OF in text:
        sessions += re.findall(_VIEW, text)
    if sessions and re.search(rf'\n{_ASKED_FOR}"(?!"\r?\n)', text):
        return []  # it was set aside for the session that they named
    if _BUNDLE_OPENING in text:
        sessions += re.findall(_BUNDLE, text)
    return sessions


def without_injected(text: str) -> str:
    """What the person wrote around a view or a bundle that they pasted."""
    if _RECORD_OF in text:
        text = re.sub(_WHOLE_VIEW, "", text)
    if RECALL_OPENING in text:
        text = re.sub(_RECALLED, "", text)
    if _BUNDLE_OPENING in text:
        text = re.sub(_BUNDLE, "", text)
    return text


def is_load(command: str) -> bool:
    """Whether a shell command runs `load`. Any other only shows a view, as `cat` may."""
    return "load" in command and _runs(command, {"load"})


def is_a_question(command: str) -> bool:
    """Whether a shell command asks us about earlier sessions."""
    return _runs(command, {"load", "recall", "search", "show", "list", "why", "log"})


def _runs(command: str, names: set[str]) -> bool:
    if "project-transcript" not in command:
        return False
    from projector.shell.parts import parts_of

    runs = (part.words for part in parts_of(command))
    return any(
        words[0] == "project-transcript" and names.intersection(words[1:4]) for words in runs
    )
