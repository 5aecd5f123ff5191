"""The one gate for every string that is stored or shown: masked first, and only then cut."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from projector.base.settings import LONGEST_LIMIT
from projector.base.text import ELLIPSIS, Cut, keep_ends, keep_start, one_line
from projector.masking.mask import MOST_PASSES, mask
from projector.masking.values import MASK, is_jargon, is_literal, is_odd

# Characters at each end of a long text: what a cut can keep, and the context around that.
_CONTEXT = 2 * LONGEST_LIMIT
_SHORTEST = 7
_SHORTEST_NUMBER = 9
_SHORTEST_PLAIN = 16  # longer than the words of a language
_SHORTEST_REMNANT = 4
_FEW = 64  # up to here, looking for each value is faster than looking up each place in the text
_MOST_CUT = 1000


class KnownSecrets:
    """Those that one session has given away. They are held in memory only."""

    def __init__(self) -> None:
        self._seen: dict[str, None] = {}
        self._by_start: dict[str, list[str]] = {}  # those that spread

    def __bool__(self) -> bool:
        return bool(self._seen)

    def learn(self, values: Iterable[str]) -> None:
        for value in values:
            if value not in self._seen:
                self._seen[value] = None
                if spreads(value):
                    self._by_start.setdefault(value[:_SHORTEST], []).append(value)

    def hide(self, text: str) -> str:
        if not self._by_start:
            return text
        if len(self._by_start) <= _FEW:
            starts = list(filter(text.__contains__, self._by_start))
        else:
            places = (text[at : at + _SHORTEST] for at in range(len(text)))
            starts = [start for start in places if start in self._by_start]
        if not starts:
            return text
        values = {value for start in starts for value in self._by_start[start]}
        for value in sorted(values, key=lambda value: (-len(value), value)):
            text = text.replace(value, MASK)
        return text

    def hide_with_remnants(self, text: str) -> str:
        """For a text that was cut before a secret was known, and may hold a piece of it."""
        if ELLIPSIS not in text:
            return self.hide(text)
        pieces = self.hide(text).split(ELLIPSIS)
        for position in range(len(pieces) - 1):
            for value in list(self._seen)[-_MOST_CUT:]:
                pieces[position] = _without_opening(pieces[position], value)
                mirrored = _without_opening(pieces[position + 1][::-1], value[::-1])
                pieces[position + 1] = mirrored[::-1]
        return ELLIPSIS.join(pieces)


class Gate(NamedTuple):
    """The built-in rules, with the user's own patterns."""

    patterns: tuple[re.Pattern[str], ...] = ()
    known: KnownSecrets | None = None

    def for_session(self) -> "Gate":
        """A gate that remembers each secret that passes it, and hides it from then on."""
        return self._replace(known=KnownSecrets())

    def learn(self, secrets: Iterable[str]) -> None:
        if self.known is not None:
            self.known.learn(secrets)

    def secrets_in(self, text: str) -> tuple[str, ...]:
        """Without learning them."""
        return mask(text, self.patterns).secrets

    def without_learning(self, text: str) -> str:
        masked = mask(text, self.patterns).text
        return self.known.hide(masked) if self.known else masked

    def hide_known(self, text: str) -> str:
        """For a text that passed before all of the session's secrets were known."""
        return self.known.hide_with_remnants(text) if text and self.known else text

    def mask(self, text: str) -> str:
        """A text that has passed once passes unchanged, so stored text can be masked again."""
        masked, secrets = mask(text, self.patterns)
        if self.known is None:
            return masked
        if secrets:
            self.known.learn(secrets)
        return self.known.hide(masked)

    def line(self, text: str, limit: int, cut: Cut = keep_start) -> str:
        return self.text(text, limit, lambda masked, room: cut(one_line(masked), room))

    def text(self, text: str, limit: int, cut: Cut = keep_ends) -> str:
        if len(text) > 2 * _CONTEXT:
            text = f"{text[:_CONTEXT]} {ELLIPSIS} {text[-_CONTEXT:]}"
        masked = self.mask(text)
        for _ in range(MOST_PASSES):
            short = cut(masked.strip(), limit)
            if short == masked:
                break
            # A cut or a joined line can put a word beside a name, which makes it a secret.
            masked = self.mask(short)
            if masked == short:
                break
        return short


def spreads(value: str) -> bool:
    """A short or ordinary word would hide every innocent use of itself."""
    if len(value) < _SHORTEST or MASK in value or not is_literal(value) or is_jargon(value):
        return False
    if value.isdigit():
        return len(value) >= _SHORTEST_NUMBER
    return is_odd(value) or (len(value) >= _SHORTEST_PLAIN and "_" not in value)


def _without_opening(text: str, value: str) -> str:
    """Mask the opening of `value`, if `text` ends with it."""
    bare = text.rstrip()
    start = bare.find(value[:_SHORTEST_REMNANT], max(0, len(bare) - len(value) + 1))
    while start >= 0 and len(value) > _SHORTEST_REMNANT:
        is_inside_a_word = re.fullmatch(r"[a-zA-Z]{2}", bare[start - 1 : start + 1])
        if value.startswith(bare[start:]) and (not is_inside_a_word or spreads(value)):
            return bare[:start] + MASK + text[len(bare) :]
        start = bare.find(value[:_SHORTEST_REMNANT], start + 1)
    return text
