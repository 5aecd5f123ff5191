"""How long a text may be."""

from typing import NamedTuple

from projector.base.text import utf16_length
from projector.base.tokens import TokenCounter

_MOST_CHARS_A_TOKEN = 20


class Budget(NamedTuple):
    tokens: int = 4000
    chars: int | None = None  # UTF-16 units
    utf8_bytes: int | None = None

    def holds(self, text: str, counter: TokenCounter) -> bool:
        if len(text) > self.tokens * _MOST_CHARS_A_TOKEN:
            return False
        if self.chars is not None and utf16_length(text) > self.chars:
            return False
        if self.utf8_bytes is not None and len(text.encode()) > self.utf8_bytes:
            return False
        return counter.at_most(text, self.tokens)
