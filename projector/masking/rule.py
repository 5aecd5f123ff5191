"""What a masking rule is, and how one finds its secrets."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from projector.masking.names import Judge
from projector.masking.values import SAMPLE, Value, is_literal, is_odd, is_random, value_at


def literal(lead: re.Match[str], value: Value) -> bool:
    return is_literal(value.text)


def odd(lead: re.Match[str], value: Value) -> bool:
    return is_odd(value.text)


def random(lead: re.Match[str], value: Value) -> bool:
    return is_random(value.text)


def always(lead: re.Match[str], value: Value) -> bool:
    return True


class Rule(NamedTuple):
    """The secret is the pattern's group `secret` or, without one, the value that follows the match.

    To stay linear, a pattern's open-ended runs are possessive and start at a boundary, and its gaps are bounded.
    """

    name: str
    triggers: tuple[str, ...]  # the pattern is compiled only for a text that has one of these, in lower case
    pattern: str
    example: str  # «» stands for a secret; the tests draw one
    judge: Judge = literal
    part: str = ""  # masks only this much of the value

    def spans(self, text: str) -> Iterator[tuple[int, int]]:
        pattern, at = re.compile(self.pattern), 0
        captures = "secret" in pattern.groupindex
        while lead := pattern.search(text, at):
            at = max(lead.end(), lead.start() + 1)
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
