"""What a masking rule is, and how one finds its secrets."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from typing import NamedTuple

from projector.masking.names import Judge, is_telling
from projector.masking.values import SAMPLE, Value, is_literal, is_odd, is_random, value_at

_compiled = cache(re.compile)  # faster than the cache inside `re`


def literal(lead: re.Match[str], value: Value) -> bool:
    return is_literal(value.text)


def odd(lead: re.Match[str], value: Value) -> bool:
    return is_odd(value.text)


def random(lead: re.Match[str], value: Value) -> bool:
    return is_random(value.text)


def always(lead: re.Match[str], value: Value) -> bool:
    return True


def words(names: str) -> tuple[str, ...]:
    """Triggers that must stand alone, between characters that are not ASCII letters.

    They are found faster.
    """
    return tuple(f" {name}" for name in names.split())


class Rule(NamedTuple):
    """The secret is the pattern's group `secret` or, without one, the value that follows the match.

    The pattern is compiled only for a text that has a trigger, since compiling them all takes
    over 30 ms. To stay linear, a pattern's open-ended runs are possessive and start at a
    boundary, and its gaps are bounded.
    """

    name: str
    triggers: tuple[str, ...]  # in lower case; one that starts with a space is a whole word
    pattern: str
    example: str  # «» stands for a secret; the tests draw one
    judge: Judge = literal
    portion: str = ""  # masks only this much of the value
    also: tuple[str, ...] = ("",)  # one of these must be in the text too
    again: str = ""  # leads on from one match to the next, as in a list of secrets
    starts: Callable[[str], Iterable[int]] | None = None  # the only places to try, in order

    @property
    def needs_a_name(self) -> bool:
        return "(?P<name>" in self.pattern

    def spans(self, text: str) -> Iterator[tuple[int, int]]:
        places = iter(self.starts(text)) if self.starts else None
        at = 0
        cleared = set()  # long values that were no secret: a run of `key=` repeats one endlessly
        while lead := self._next_lead(text, at, places):
            at = max(lead.end(), lead.start() + 1)
            if "name" in lead.re.groupindex and not is_telling(lead["name"]):
                continue
            has_secret = "secret" in lead.re.groupindex
            if has_secret:
                value = Value(lead["secret"], lead.start("secret"))
            else:
                value = value_at(text, at, SAMPLE)
            sample = value._replace(text=value.text[:SAMPLE])
            if not value.text or (lead[0], sample.text) in cleared:
                continue
            if not self.judge(lead, sample):
                if len(sample.text) > SAMPLE // 2:
                    cleared.add((lead[0], sample.text))
                continue
            if not has_secret:
                value = value_at(text, at, len(text))
            at = max(at, value.end)
            yield from self._portions(value)

    def _next_lead(self, text: str, at: int, places: Iterator[int] | None) -> re.Match[str] | None:
        if at and self.again and (lead := re.compile(self.again).match(text, at)):
            return lead
        if places is None:
            return _compiled(self.pattern).search(text, at)
        for place in places:
            if place >= at and (lead := _compiled(self.pattern).match(text, place)):
                return lead
        return None

    def _portions(self, value: Value) -> Iterator[tuple[int, int]]:
        if not self.portion:
            yield value.start, value.end
            return
        for found in re.finditer(self.portion, value.text):
            if is_literal(found[1][:SAMPLE]):
                yield value.start + found.start(1), value.start + found.end(1)
