"""What a masking rule is, and how one finds its secrets."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from projector.masking.names import Judge, is_telling
from projector.masking.values import SAMPLE, Value, is_literal, is_odd, is_random, value_at


def literal(lead: re.Match[str], value: Value) -> bool:
    return is_literal(value.text)


def odd(lead: re.Match[str], value: Value) -> bool:
    return is_odd(value.text)


def random(lead: re.Match[str], value: Value) -> bool:
    return is_random(value.text)


def always(lead: re.Match[str], value: Value) -> bool:
    return True


def words(names: str) -> tuple[str, ...]:
    """Triggers that must stand alone, between characters that are not ASCII letters. They are found faster."""
    return tuple(f" {name}" for name in names.split())


class Rule(NamedTuple):
    """The secret is the pattern's group `secret` or, without one, the value that follows the match.

    The pattern is compiled only for a text that has a trigger, since compiling them all would double the hook's run.
    To stay linear, a pattern's open-ended runs are possessive and start at a boundary, and its gaps are bounded.
    """

    name: str
    triggers: tuple[str, ...]  # in lower case; one that starts with a space is a whole word
    pattern: str
    example: str  # «» stands for a secret; the tests draw one
    judge: Judge = literal
    part: str = ""  # masks only this much of the value
    also: tuple[str, ...] = ("",)  # one of these must be in the text too
    again: str = ""  # leads on from one match to the next, for a command that takes several secrets

    def spans(self, text: str) -> Iterator[tuple[int, int]]:
        pattern, at = re.compile(self.pattern), 0
        captures, named = "secret" in pattern.groupindex, "name" in pattern.groupindex
        while lead := (at and self.again and re.compile(self.again).match(text, at)) or pattern.search(text, at):
            at = max(lead.end(), lead.start() + 1)
            if named and not is_telling(lead["name"]):
                continue
            value = Value(lead["secret"], lead.start("secret")) if captures else value_at(text, at, SAMPLE)
            if not value.text or not self.judge(lead, value._replace(text=value.text[:SAMPLE])):
                continue
            if not captures:
                value = value_at(text, at, len(text))
            at = max(at, value.end)
            if not self.part:
                yield value.start, value.end
                continue
            for found in re.finditer(self.part, value.text):
                if is_literal(found[1][:SAMPLE]):
                    yield value.start + found.start(1), value.start + found.end(1)
