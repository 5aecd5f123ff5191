"""Recognise our own output in a later transcript, so that a bundle holds a pointer, not a copy."""

import re

VIEW_OPENING = "# Record of Claude Code session "
VIEW_CLOSING = "End of record."
ASKED_FOR = "The person asked for: "  # in the skill, after the view that it always inlines

_BUNDLE_OPENING = '{"type":"session",'
_VIEW = rf"(?m)^{VIEW_OPENING}([\w-]{{1,128}})\r?$"
_BUNDLE = (
    rf'(?m)^\{_BUNDLE_OPENING}[^\n]{{0,80}}?"session":"([\w-]{{1,128}})".*'
    r'(?:\n\{"type":"(?:prompt|action|compact|tasks)".*)*'
)
_VIEW_LINES = r"(?:\n(?:(?:#+|-|>) .*|\r?$))*+"  # each is blank, or starts with a mark


def injected_sessions(text: str) -> list[str]:
    """The sessions whose view or bundle stands in `text`."""
    sessions: list[str] = []
    if VIEW_OPENING in text:
        sessions += re.findall(_VIEW, text)
    if sessions and re.search(rf'\n{ASKED_FOR}"(?!"\r?\n)', text):
        return []  # it was set aside for the session that they named
    if _BUNDLE_OPENING in text:
        sessions += re.findall(_BUNDLE, text)
    return sessions


def without_injected(text: str) -> str:
    """What the person wrote around a view or a bundle that they pasted."""
    if VIEW_OPENING in text:
        text = re.sub(rf"{_VIEW}{_VIEW_LINES}(?:\n{re.escape(VIEW_CLOSING)})?", "", text)
    if _BUNDLE_OPENING in text:
        text = re.sub(_BUNDLE, "", text)
    return text
