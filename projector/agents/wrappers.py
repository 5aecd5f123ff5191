"""Take off what a client, an editor or a host such as Conductor puts around the typed words."""

import re

CONTEXT_TAGS = (
    "system-reminder", "ide_opened_file", "ide_selection", "ide_diagnostics", "system_instruction",
    "system-instruction",
)  # fmt: skip


def without_wrappers(text: str) -> str:
    """They are whole elements, before or after the typed words."""
    if "</" not in text:
        return text
    names = "|".join(CONTEXT_TAGS)
    text = re.sub(rf"(?s)\A(?:<({names})(?: [^<>]*)?>.*?</\1>\s*)+", "", text)
    end = len(text)
    while True:
        closed = [tag for tag in CONTEXT_TAGS if text.endswith(f"</{tag}>", 0, end)]
        start = text.rfind(f"\n<{closed[0]}>", 0, end) if closed else -1
        if start < 0:
            return text[:end]
        end = start
        while end and text[end - 1].isspace():
            end -= 1
