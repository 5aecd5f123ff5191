"""Apply every rule to a text, and replace what they find."""

import re
from collections.abc import Iterable, Iterator

from projector.masking import context, programs, prose, providers
from projector.masking.rule import Rule
from projector.masking.values import MASK

RULES = (*context.RULES, *programs.RULES, *prose.RULES, *providers.RULES)


def _by_trigger(rules: Iterable[Rule]) -> dict[str, list[int]]:
    table: dict[str, list[int]] = {}
    for number, rule in enumerate(rules):
        for trigger in rule.triggers:
            table.setdefault(trigger, []).append(number)
    return table


_TRIGGERS = _by_trigger(RULES)


def mask(text: str, patterns: Iterable[re.Pattern[str]] = ()) -> str:
    """Rules all read the original text, so that one's mask can't hide another's context."""
    pieces: list[str] = []
    at = 0
    for start, end in sorted(_spans(text, patterns)):
        if start > at or not pieces:
            pieces += [text[at:start], MASK]
        at = max(at, end)
    return "".join(pieces) + text[at:]


def _spans(text: str, patterns: Iterable[re.Pattern[str]]) -> Iterator[tuple[int, int]]:
    present = filter(text.lower().__contains__, _TRIGGERS)
    for number in {number for trigger in present for number in _TRIGGERS[trigger]}:
        yield from RULES[number].spans(text)
    for pattern in patterns:
        group = pattern.groupindex.get("secret", 0)
        yield from (found.span(group) for found in pattern.finditer(text) if found[group])
