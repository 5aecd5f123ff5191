"""Apply every rule to a text, and replace what they find."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from projector.base.text import inert
from projector.masking import context, markup, programs, prose, providers, sentences
from projector.masking.names import FRAGMENTS
from projector.masking.rule import Rule
from projector.masking.values import MASK

RULES = (*context.RULES, *programs.RULES, *prose.RULES, *sentences.RULES, *providers.RULES)
# A mask can bring the next value within a rule's reach. The bound is for a user's pattern that
# matches the mask itself.
MOST_PASSES = 32
_SHORT = 500  # characters

Patterns = tuple[re.Pattern[str], ...]


def _rules_by_trigger() -> dict[str, list[int]]:
    numbers: dict[str, list[int]] = {}
    for number, rule in enumerate(RULES):
        for trigger in rule.triggers:
            numbers.setdefault(trigger, []).append(number)
    return numbers


_BY_TRIGGER = _rules_by_trigger()
_TRIGGERS = {*_BY_TRIGGER, *markup.LABELS, *FRAGMENTS}
_WHOLE_WORDS = {trigger[1:] for trigger in _TRIGGERS if trigger.startswith(" ")}
_SUBSTRINGS = [trigger for trigger in _TRIGGERS if not trigger.startswith(" ")]


class Masked(NamedTuple):
    text: str
    secrets: tuple[str, ...]


def mask(text: str, patterns: Patterns = ()) -> Masked:
    """The text made inert, with `***` in place of each secret."""
    return _mask_a_short_one(text, patterns) if len(text) <= _SHORT else _mask(text, patterns)


def _mask(text: str, patterns: Patterns) -> Masked:
    text = inert(text)
    secrets: list[str] = []
    for _ in range(MOST_PASSES):
        masked = _mask_once(text, patterns)
        if masked.text == text:
            break
        text = masked.text
        secrets += masked.secrets
    return Masked(text, tuple(secrets))


# Tools' names, paths and commands recur, within a session and from one to the next.
_mask_a_short_one = lru_cache(16_384)(_mask)


def secrets_in(text: str) -> tuple[str, ...]:
    return mask(text).secrets


def _mask_once(text: str, patterns: Patterns) -> Masked:
    """Rules all read the same text, so that one's mask can't hide another's context."""
    triggers = triggers_in(text)
    if not (triggers or patterns or "<" in text or " / " in text):
        return Masked(text, ())
    spans = list({*_by_rules(text, triggers), *markup.spans(text, triggers, _in_plain_text)})
    spans += _private_spans(text)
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


def without_private(text: str) -> str:
    """For a text that may be cut before it is masked, and so lose a tag."""
    for start, end in reversed(list(_private_spans(text))):
        text = text[:start] + MASK + text[end:]
    return text


def _private_spans(text: str) -> Iterator[markup.Span]:
    """What the person has marked. A tag that is never closed hides all that follows."""
    depth = start = 0
    for tag in re.finditer(r"(?i)<(/?)private>(?!`)", text):
        if not tag[1]:
            start, depth = start if depth else tag.end(), depth + 1
        elif depth:
            depth -= 1
            yield from [] if depth else [(start, tag.start())]
    if depth and start < len(text):
        yield start, len(text)


def _by_rules(text: str, triggers: set[str]) -> list[markup.Span]:
    return [span for rule in triggered(text, triggers) for span in rule.spans(text)]


def _in_plain_text(text: str) -> list[markup.Span]:
    """For a text whose markup was taken out, which may have other triggers than before."""
    return _by_rules(text, triggers_in(text))


def triggers_in(text: str) -> set[str]:
    """The words and parts of words in this text that wake a rule."""
    lowered = text.lower()
    words = set(re.findall(r"[a-z]+", lowered.replace("\\n", " ")))
    found = {f" {word}" for word in words & _WHOLE_WORDS}
    found.update(filter(lowered.__contains__, _SUBSTRINGS))
    if re.search(f"(?x){markup.TYPO}", "\n".join(words)):
        found.add(markup.TYPO)
    return found


def triggered(text: str, triggers: set[str]) -> list[Rule]:
    """The rules that could match. Nearly every text triggers none."""
    numbers = {number for trigger in triggers for number in _BY_TRIGGER.get(trigger, ())}
    rules = [RULES[number] for number in numbers]
    if triggers.isdisjoint(FRAGMENTS):
        rules = [rule for rule in rules if not rule.needs_a_name]
    lowered = text.lower()
    return [rule for rule in rules if any(needed in lowered for needed in rule.also)]
