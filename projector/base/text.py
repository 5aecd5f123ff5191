"""Make text fit to print: harmless to a terminal, on one line, and short."""

import re
from collections.abc import Callable, Iterable

ELLIPSIS = "…"

_ESCAPE_SEQUENCE = r"""(?x)
    (?:\x1b\[|\x9b) [0-?]{0,40} [\ -/]{0,4} [@-~]    # a colour, or a move of the cursor
  | \x1b\] [^\x07\x1b\n]{0,2000} (?:\x07|\x1b\\)     # a window title, or a link
  | \x1b[()]\w                                       # a change of character set
"""
_LINE_BREAK = r"\r\n?|[\x0b\x0c\x85\u2028\u2029]"
# Controls, surrogates, and the invisible characters that hide text or reorder it.
_UNPRINTABLE = (
    r"[\x00-\x08\x0e-\x1f\x7f-\x9f\ud800-\udfff"
    r"\u200b\u202a-\u202e\u2060-\u2064\u2066-\u2069\ufeff\U000e0000-\U000e007f]"
)
_LONG_BLOCK = 100

Cut = Callable[[str, int], str]
Progress = Callable[[list[str]], Iterable[str]]  # gives the names back, and may show how far it is


def inert(text: str) -> str:
    """Text that cannot act on a terminal. Newlines and tabs stay."""
    if text.isprintable() or text.replace("\n", "").replace("\t", "").isprintable():
        return text
    text = re.sub(_ESCAPE_SEQUENCE, "", text)
    text = re.sub(_LINE_BREAK, "\n", text)
    return re.sub(_UNPRINTABLE, "", text)


def one_line(text: str) -> str:
    return " ".join(text.split())


def keep_start(text: str, limit: int) -> str:
    if len(text) <= limit:
        return text
    return text[: limit - 1].rstrip() + ELLIPSIS


def keep_end(text: str, limit: int) -> str:
    if len(text) <= limit:
        return text
    return ELLIPSIS + text[len(text) - limit + 1 :].lstrip()


def keep_ends(text: str, limit: int) -> str:
    """The request often follows the paste. Layout goes before words do."""
    if len(text) > limit:
        lines = map(one_line, text.split("\n"))
        text = joined("\n", *lines)
    if len(text) <= limit:
        return text
    end = limit * 2 // 5
    return f"{text[: limit - end - 3].rstrip()} {ELLIPSIS} {text[-end:].lstrip()}"


def split_preamble(prompt: str) -> tuple[str, str]:
    """The long tagged blocks that open a prompt, and the words after them, if it has both."""
    end = 0
    while opening := re.compile(r"\s*<([\w:-]+)(?: [^<>]*)?>").match(prompt, end):
        closing = prompt.find(f"</{opening[1]}>", opening.end())
        if closing < 0:
            break
        end = closing + len(f"</{opening[1]}>")
    preamble, words = prompt[:end], prompt[end:].strip()
    is_long = len(preamble) >= _LONG_BLOCK or ELLIPSIS in preamble
    if is_long and words and not words.startswith("</"):
        return preamble, words
    return "", prompt


def joined(separator: str, *parts: str) -> str:
    """Join the parts that are not empty."""
    return separator.join(filter(None, parts))


def title_of(plan: str) -> str:
    first_line = plan.strip().partition("\n")[0]
    return first_line.lstrip("# ")


def plural(count: int, noun: str) -> str:
    ending = "" if count == 1 else "s"
    return f"{count:,} {noun}{ending}"


def utf16_length(text: str) -> int:
    return len(text.encode("utf-16-le")) // 2
