"""Recognise our own output in a later transcript, so that a bundle holds a pointer and never a copy."""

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


def injected_sessions(text: str) -> list[str]:
    """The sessions whose view or bundle stands in `text`."""
    views = re.findall(_VIEW, text) if VIEW_OPENING in text else []
    if views and re.search(rf'\n{ASKED_FOR}"(?!"\r?\n)', text):  # set aside for the session that they named
        return []
    return views + (re.findall(_BUNDLE, text) if _BUNDLE_OPENING in text else [])


def without_injected(text: str) -> str:
    """What the person wrote around a view or a bundle that they pasted."""
    if VIEW_OPENING in text:
        # Every line of a view is blank or starts with a mark, so a paste that was cut short ends plainly too.
        text = re.sub(rf"{_VIEW}(?:\n(?:(?:#+|-|>) .*|\r?$))*+(?:\n{re.escape(VIEW_CLOSING)})?", "", text)
    return re.sub(_BUNDLE, "", text) if _BUNDLE_OPENING in text else text
