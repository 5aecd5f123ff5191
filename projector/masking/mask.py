"""Apply every rule to a text, and replace what they find."""

import re
from functools import lru_cache
from typing import NamedTuple

from projector.base.text import inert
from projector.masking import context, markup, programs, prose, providers
from projector.masking.names import FRAGMENTS
from projector.masking.rule import Rule
from projector.masking.triggers import Triggers
from projector.masking.values import MASK

RULES = (*context.RULES, *programs.RULES, *prose.RULES, *providers.RULES)
# A mask can bring the next value within a rule's reach. The bound is for a user's pattern that
# matches the mask itself.
MOST_PASSES = 32
_SHORT = 250  # characters: paths and short commands recur from session to session
_WORTH_REMEMBERING = 3000  # characters: a command passes for the bundle, and again for the notes

Patterns = tuple[re.Pattern[str], ...]


def _rules_by_trigger() -> dict[str, list[int]]:
    numbers: dict[str, list[int]] = {}
    for number, rule in enumerate(RULES):
        for trigger in rule.triggers:
            numbers.setdefault(trigger, []).append(number)
    return numbers


_BY_TRIGGER = _rules_by_trigger()
_TRIGGERS = Triggers({*_BY_TRIGGER, *markup.LABELS, *FRAGMENTS}, markup.TYPO)


class Masked(NamedTuple):
    text: str
    secrets: tuple[str, ...]


def mask(text: str, patterns: Patterns = ()) -> Masked:
    """The text made inert, with `***` in place of each secret."""
    if len(text) <= _SHORT:
        return _remembered_short(text, patterns)
    if len(text) <= _WORTH_REMEMBERING:
        return _remembered(text, patterns)
    return _mask_until_settled(text, patterns)


def secrets_in(text: str) -> tuple[str, ...]:
    return mask(text).secrets


def _mask_until_settled(text: str, patterns: Patterns) -> Masked:
    text = inert(text)
    secrets: list[str] = []
    for _ in range(MOST_PASSES):
        masked = _mask_once(text, patterns)
        if masked.text == text:
            break
        text = masked.text
        secrets += masked.secrets
    return Masked(text, tuple(secrets))


_remembered = lru_cache(2048)(_mask_until_settled)
_remembered_short = lru_cache(16_384)(_mask_until_settled)


def _mask_once(text: str, patterns: Patterns) -> Masked:
    """Rules all read the same text, so that one's mask can't hide another's context."""
    triggers = _triggers_in(text.lower())
    spans = list({*_by_rules(text), *markup.spans(text, triggers, _by_rules)})
    for pattern in patterns:
        group = pattern.groupindex.get("secret", 0)
        spans += [found.span(group) for found in pattern.finditer(text) if found[group]]
    pieces: list[str] = []
    at = 0
    for start, end in sorted(spans):
        if start > at or not pieces:
            pieces += [text[at:start], MASK]
        at = max(at, end)
    secrets = tuple(text[start:end] for start, end in sorted(spans))
    return Masked("".join(pieces) + text[at:], secrets)


def _by_rules(text: str) -> list[markup.Span]:
    return [span for rule in triggered(text.lower()) for span in rule.spans(text)]


def triggered(lowered: str) -> list[Rule]:
    """The rules that could match. Nearly every text triggers none."""
    triggers = _triggers_in(lowered)
    numbers = {number for trigger in triggers for number in _BY_TRIGGER.get(trigger, ())}
    rules = [RULES[number] for number in numbers]
    if triggers.isdisjoint(FRAGMENTS):
        rules = [rule for rule in rules if not rule.needs_a_name]
    return [rule for rule in rules if any(map(lowered.__contains__, rule.also))]


_triggers_in = lru_cache(1)(_TRIGGERS.found_in)
