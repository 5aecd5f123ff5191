"""Apply every rule to a text, and replace what they find."""

import re
from collections.abc import Iterable

from projector.masking import context, programs, prose, providers
from projector.masking.rule import Rule
from projector.masking.values import MASK

RULES = (*context.RULES, *programs.RULES, *prose.RULES, *providers.RULES)


_BY_TRIGGER: dict[str, list[int]] = {}
for _number, _rule in enumerate(RULES):
    for _trigger in _rule.triggers:
        _BY_TRIGGER.setdefault(_trigger, []).append(_number)
_WORDS = {trigger[1:].encode(): trigger for trigger in _BY_TRIGGER if trigger.startswith(" ")}
_FRAGMENTS = [trigger for trigger in _BY_TRIGGER if not trigger.startswith(" ")]
_ASCII_FRAGMENTS = list(filter(str.isascii, _FRAGMENTS))
_ONLY_LETTERS = bytes(code if "a" <= chr(code) <= "z" else ord(" ") for code in range(256))


def mask(text: str, patterns: Iterable[re.Pattern[str]] = ()) -> str:
    """Rules all read the original text, so that one's mask can't hide another's context."""
    spans = [span for rule in triggered(text.lower()) for span in rule.spans(text)]
    for pattern in patterns:
        group = pattern.groupindex.get("secret", 0)
        spans += [found.span(group) for found in pattern.finditer(text) if found[group]]
    pieces: list[str] = []
    at = 0
    for start, end in sorted(spans):
        if start > at or not pieces:
            pieces += [text[at:start], MASK]
        at = max(at, end)
    return "".join(pieces) + text[at:]


def triggered(lowered: str) -> list[Rule]:
    found = [fragment for fragment in (_ASCII_FRAGMENTS if lowered.isascii() else _FRAGMENTS) if fragment in lowered]
    letters = lowered.encode().replace(b"\\n", b" ").translate(_ONLY_LETTERS)
    found += map(_WORDS.__getitem__, _WORDS.keys() & letters.split())
    if not found:
        return []
    rules = [RULES[number] for number in {number for trigger in found for number in _BY_TRIGGER[trigger]}]
    return [rule for rule in rules if any(map(lowered.__contains__, rule.also))]
