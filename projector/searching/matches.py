"""The lines that show why a session was found."""

import re
import unicodedata
from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

from projector.base.text import ELLIPSIS, keep_start
from projector.base.words import folded, without_ending
from projector.searching.documents import Line, Source, unpacked

_MOST_PLACES = 12  # for each word
_WORTH: dict[str, float] = {
    Source.PERSON: 1.0,
    Source.REMARK: 1.0,
    Source.COMMAND: 0.71,
    Source.AGENT: 0.75,
    Source.ABOUT: 0.72,
}
_OTHER_WORTH = 0.7
_ENDING = r"(?<=\w{4})(?:ations?|ing|ed|ies|es|er|ly|[sey])$"
LABELS = {
    Source.ABOUT: "about",
    Source.PERSON: "person",
    Source.REMARK: "person",
    Source.TASK: "task",
    Source.CALL: "call",
    Source.READ: "read",
    Source.CHANGED: "changed",
    Source.REWOUND: "changed, then rewound",
    Source.COMMIT: "commit",
    Source.COMMAND: "command",
    Source.AGENT: "agent",
    Source.PLAN: "plan",
    Source.REPORT: "subagent",
    Source.EDIT: "edit",
}


class Needle(NamedTuple):
    text: str
    weight: float = 1


def stem_of(word: str) -> str:
    """A start that the word's other forms share."""
    stem = re.sub(_ENDING, "", without_ending(word))
    return re.sub(r"(?<=\w{2})(\w)\1$", r"\1", stem) if stem != word else word


def best_lines(document: str, needles: Sequence[Needle], most: int) -> list[Line]:
    rows, lowered = document.split("\n"), folded(document).split("\n")
    weights: dict[int, float] = {}
    for needle in needles:
        holding = (number for number, row in enumerate(lowered) if needle.text in row)
        for number in islice(holding, _MOST_PLACES * most):
            weights[number] = weights.get(number, 0) + needle.weight
    worth = {
        number: weight * _WORTH.get(rows[number][0], _OTHER_WORTH)
        for number, weight in weights.items()
    }
    lines: dict[str, Line] = {}
    for number in sorted(worth, key=lambda number: (-worth[number], number)):
        line = unpacked(rows[number])
        lines.setdefault(line.text[:40], line)  # a text may be there both cut and whole
        if len(lines) == most:
            break
    return list(lines.values())


def snippet(text: str, needles: Sequence[Needle], width: int) -> str:
    """The part of `text` around its rarest match."""
    text = unicodedata.normalize("NFC", text)
    lowered = folded(text)  # about as long
    found = [needle for needle in needles if needle.text in lowered]
    if len(text) <= width or not found:
        return keep_start(text, width)
    at = lowered.find(max(found, key=lambda needle: needle.weight).text)
    start = max(0, min(at - width // 4, len(text) - width + 1))
    return keep_start(ELLIPSIS + text[start:] if start else text, width)
