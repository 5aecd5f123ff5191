"""Which of the words and fragments that wake a rule are in a text."""

import re
from collections.abc import Iterable
from functools import cached_property, lru_cache

_ONLY_LETTERS = bytes(code if "a" <= chr(code) <= "z" else ord(" ") for code in range(256))
_REMEMBERED_WORDS = 50_000


class Triggers:
    """Each is a whole word after a space, a fragment, or a pattern for the end of a word.

    Texts share most of their words, so a word is searched only once.
    """

    def __init__(self, triggers: Iterable[str], ending: str) -> None:
        self._ending = ending
        self._whole_words: set[bytes] = set()
        self._in_words: list[str] = []
        self._by_sign: dict[str, list[str]] = {}  # one character is found much faster than two
        for trigger in triggers:
            if trigger.startswith(" "):
                self._whole_words.add(trigger[1:].encode())
            elif signs := trigger.strip("abcdefghijklmnopqrstuvwxyz"):
                self._by_sign.setdefault(signs[0], []).append(trigger)
            else:
                self._in_words.append(trigger)
        self._ascii_signs = [sign for sign in self._by_sign if sign.isascii()]
        self._telling = f"(?x)(?P<ending>{ending})|{'|'.join(self._in_words)}"
        self._dull_words: set[bytes] = set()
        self._in_word = lru_cache(_REMEMBERED_WORDS)(self._search_word)

    def found_in(self, lowered: str) -> set[str]:
        words = lowered.encode().replace(b"\\n", b" ").translate(_ONLY_LETTERS).split()
        found: set[str] = set()
        for word in self._telling_among(set(words)):
            found.update(self._in_word(word))
        signs = self._ascii_signs if lowered.isascii() else self._by_sign
        for sign in filter(lowered.__contains__, signs):
            found.update(filter(lowered.__contains__, self._by_sign[sign]))
        return found

    @cached_property
    def _telling_parts(self) -> re.Pattern[bytes]:
        return re.compile(self._telling.encode())

    def _telling_among(self, words: set[bytes]) -> set[bytes]:
        if len(self._dull_words) > _REMEMBERED_WORDS:
            self._dull_words.clear()
        words = words - self._dull_words
        telling = (words & self._whole_words).union(filter(self._telling_parts.search, words))
        self._dull_words |= words - telling
        return telling

    def _search_word(self, letters: bytes) -> tuple[str, ...]:
        word = letters.decode()
        found = [f" {word}"] if letters in self._whole_words else []
        found += filter(word.__contains__, self._in_words)
        if any(part["ending"] for part in self._telling_parts.finditer(letters)):
            found.append(self._ending)
        return tuple(found)
