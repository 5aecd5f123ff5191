"""The one gate for every string that is stored or shown: made inert, masked, and only then cut."""

import re
from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

from projector.masking.mask import mask

ELLIPSIS = "…"
LONGEST_LIMIT = 4000
_CONTEXT = 8000  # characters at each end of a long text: what a cut can keep, and the context around that
# A mask can bring the next value within a rule's reach. The bound is for a user's pattern that matches the mask itself.
_MOST_PASSES = 32
_SHORT = 200

_ESCAPE_SEQUENCE = r"(?:\x1b\[|\x9b)[0-?]{0,40}[ -/]{0,4}[@-~]|\x1b\][^\x07\x1b\n]{0,2000}(?:\x07|\x1b\\)|\x1b[()]\w"
_LINE_BREAK = r"\r\n?|[\x0b\x0c\x85\u2028\u2029]"
# Controls, surrogates, and the invisible characters that hide text or reorder it.
_UNPRINTABLE = r"[\x00-\x08\x0e-\x1f\x7f-\x9f\u200b\u202a-\u202e\u2066-\u2069\ufeff\ud800-\udfff]"

Cut = Callable[[str, int], str]


def inert(text: str) -> str:
    """Text that cannot act on a terminal. Newlines and tabs stay."""
    if text.isprintable() or text.replace("\n", "").replace("\t", "").isprintable():
        return text
    return re.sub(_UNPRINTABLE, "", re.sub(_LINE_BREAK, "\n", re.sub(_ESCAPE_SEQUENCE, "", text)))


def one_line(text: str) -> str:
    return " ".join(text.split())


def keep_start(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 1].rstrip() + ELLIPSIS


def keep_end(text: str, limit: int) -> str:
    return text if len(text) <= limit else ELLIPSIS + text[len(text) - limit + 1 :].lstrip()


def keep_ends(text: str, limit: int) -> str:
    """The request often follows the paste. Layout goes before words do."""
    if len(text) > limit:
        text = "\n".join(filter(None, map(one_line, text.split("\n"))))
    if len(text) <= limit:
        return text
    end = limit * 2 // 5
    return f"{text[: limit - end - 3].rstrip()} {ELLIPSIS} {text[-end:].lstrip()}"


def _settled(text: str, patterns: tuple[re.Pattern[str], ...]) -> str:
    text = inert(text)
    for _ in range(_MOST_PASSES):
        if (masked := mask(text, patterns)) == text:
            break
        text = masked
    return text


_remembered = lru_cache(4096)(_settled)  # paths, branches and commands come again and again


class Gate(NamedTuple):
    """The built-in rules, with the user's own patterns and limits."""

    patterns: tuple[re.Pattern[str], ...] = ()
    prompt_chars: int = 500
    command_chars: int = 200

    def mask(self, text: str) -> str:
        """A text that has passed once passes unchanged, so stored text can always be masked again."""
        return (_remembered if len(text) <= _SHORT else _settled)(text, self.patterns)

    def line(self, text: str, limit: int, cut: Cut = keep_start) -> str:
        return self.text(text, limit, lambda masked, room: cut(one_line(masked), room))

    def text(self, text: str, limit: int, cut: Cut = keep_ends) -> str:
        if len(text) > 2 * _CONTEXT:
            text = f"{text[:_CONTEXT]} {ELLIPSIS} {text[-_CONTEXT:]}"
        masked = self.mask(text)
        for _ in range(_MOST_PASSES):
            # A cut or a joined line can put a word beside a name, which a later pass would then mask.
            if (short := cut(masked.strip(), limit)) == masked or (masked := self.mask(short)) == short:
                break
        return short
