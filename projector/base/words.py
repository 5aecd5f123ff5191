"""A text's words, in any script, for comparing one text with another."""

import re
import unicodedata
from functools import lru_cache
from itertools import filterfalse

# Scripts that put no spaces between words: Thai, Lao, Burmese, Khmer, kana and Han. Korean has
# spaces, but joins its endings to words.
UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_RUN = f"[{UNSPACED}]+"
_VOICING = "\u3099\u309a"  # of kana, which nobody leaves out
_NOT_ASCII = r"[^\0-\x7f][^\0-\x7f]*"  # which is found much faster than with a plus
_WORD = re.compile(r"[^\W_]+")
_ASCII_WORD = re.compile("[a-z0-9]+")  # the same in lower case, and twice as fast
# A capital that starts a part of a name. It leads the pattern, so that the engine skips to it.
_HUMP = re.compile(r"[A-Z](?:(?<=[a-z].)|(?<=[A-Z].)(?=[a-z]{2}))")

COMMON = frozenset("""
    a about after again all also am an and any are as at be because been before being both but by
    can could d did do does doing don each for from had has have here how i if in into is it its
    just let ll m me more my no not now of on one only or our out re s should so some still t than
    that the their them then there these they this those to too up us ve very was we were what when
    where which while who why will with would you your
""".split())  # fmt: skip  # noqa: SIM905


def words_of(text: str) -> list[str]:
    """In lower case, with identifiers in their parts, and unspaced scripts in pairs of letters."""
    if not text.isascii() and _may_be_unspaced(text) and re.search(_RUN, text):
        text = re.sub(_RUN, _in_pairs, text)
        return [word for piece in text.split() for word in _words(piece)]
    return _parts(text)


def _may_be_unspaced(text: str) -> bool:
    """Most texts that are not ASCII only have dashes and arrows, and `_RUN` is slow to compile."""
    signs = filterfalse(str.isascii, set(text))
    return any("\u0e00" <= sign < "\u1800" or "\u3040" <= sign <= "\ud7af" for sign in signs)


def _words(piece: str) -> list[str]:
    if re.fullmatch(_RUN, piece):  # whose vowel marks are no letters to a regular expression
        return [piece]
    return _parts(piece)


def _parts(text: str) -> list[str]:
    word = _ASCII_WORD if text.isascii() else _WORD
    return word.findall(_HUMP.sub(lambda capital: f" {capital[0]}", text).lower())


def _in_pairs(run: re.Match[str]) -> str:
    pairs = [run[0][at : at + 2] for at in range(max(1, len(run[0]) - 1))]
    return f" {' '.join(pairs)} "


def terms_in(words: list[str]) -> set[str]:
    """The telling words, each cut to its first letters, which does for a stem in most languages."""
    return {word[:6].removesuffix("s") for word in set(words) - COMMON}


def terms_of(text: str) -> set[str]:
    return terms_in(words_of(text))


def without_ending(word: str) -> str:
    """SQLite has stems only for English. In Russian or Greek, the last letters are the ending."""
    is_another_alphabet = word.isalpha() and "\u0370" <= word[-1] <= "\u052f"
    return word[: max(4, len(word) - 2)] if is_another_alphabet else word


def joined_words(text: str) -> list[str]:
    """The names that `words_of` splits, whole, since people also type "GitHub" as "github"."""
    mixed = [word for word in dict.fromkeys(_WORD.findall(text)) if not word.islower()]
    return [word.lower() for word in mixed if _HUMP.search(word)]


def unmarked(text: str) -> str:
    """One spelling for all of a word's code points, without the marks that people leave out."""
    text = text.replace("…", "...")  # which leaves most of a bundle's texts ASCII
    return text if text.isascii() else re.sub(_NOT_ASCII, lambda run: _without_marks(run[0]), text)


@lru_cache(1024)
def _without_marks(run: str) -> str:
    signs = unicodedata.normalize("NFKD", run)
    kept = (sign for sign in signs if not unicodedata.combining(sign) or sign in _VOICING)
    return unicodedata.normalize("NFC", "".join(kept))


def folded(text: str) -> str:
    return unmarked(text).lower()


def for_an_index(text: str) -> str:
    """One line, and then the words in it that a split at spaces and signs does not give."""
    text = unmarked(text)
    if text.isascii():
        odd = _pieces_with_humps(text)
    else:
        odd = [piece for piece in text.split() if not (piece.islower() and piece.isascii())]
    return " ".join([text, *filter(None, map(_hidden_words, odd))])


def _pieces_with_humps(text: str) -> list[str]:
    """Few have one, so going from hump to hump is faster than looking at each piece."""
    humps = re.finditer(f"{_HUMP.pattern}[^ ]*", text)
    return [text[text.rfind(" ", 0, hump.start()) + 1 : hump.end()] for hump in humps]


@lru_cache(4096)
def _hidden_words(piece: str) -> str:
    has_some = _HUMP.search(piece) or (not piece.isascii() and re.search(_RUN, piece))
    return " ".join(words_of(piece)) if has_some else ""
