"""Split a session's lines into passages, and score each against a question."""

import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from projector.base.words import folded
from projector.searching.documents import Line, Source, lines_in

# Up to a sentence's end if one is near, else up to a space, else wherever it must.
_PASSAGE = re.compile(r".{1,380}\Z|.{150,330}?(?:[.!?] |[。！？])|.{150,300} |.{1,300}")
_WORTH = {
    Source.PERSON: 1.0,
    Source.REMARK: 1.0,
    Source.AGENT: 1.0,
    Source.PLAN: 0.6,
    Source.REPORT: 0.55,
    Source.COMMAND: 0.8,
    Source.EDIT: 0.8,
    Source.TASK: 0.8,
    Source.CALL: 0.7,
    Source.CHANGED: 0.6,
}
_PASTE_PASSAGES = 3  # of the person's text, past which it was likely pasted
_PASTED = 0.6
_NEIGHBOURS = 0.35  # the share that a passage gets of the score of those beside it
_EARLIEST = 0.3  # what a session's first passage counts for, against its last
_USUAL_CHARS = 250
_LENGTH = 0.15  # how much a passage's length counts against it
_SHORT_STEM = 3  # letters, up to which only the whole word matches


@dataclass(slots=True, eq=False)
class Passage:
    line: Line
    start: int  # in the line's text
    end: int
    worth: float
    terms: set[str] = field(default_factory=set)  # those of the question that it has
    score: float = 0

    @property
    def text(self) -> str:
        return self.line.text[self.start : self.end].strip()


def passages_of(stored: str, quoted: str) -> list[Passage]:
    """In the order said."""
    found = []
    for line in _in_order(lines_in(stored), lines_in(quoted)):
        spans = [piece.span() for piece in _PASSAGE.finditer(line.text)]
        for number, (start, end) in enumerate(spans):
            is_inner = 0 < number < len(spans) - 1 and len(spans) > _PASTE_PASSAGES
            is_pasted = is_inner and line.source in (Source.PERSON, Source.COMMAND)
            worth = _WORTH[line.source] * (_PASTED if is_pasted else 1)
            found.append(Passage(line, start, end, worth))
    return found


def _in_order(stored: list[Line], quoted: list[Line]) -> Iterator[Line]:
    """A bundle's call has no pointer, and stands after its turn's prompt."""
    whole = {line.pointer for line in quoted if line.source in (Source.PERSON, Source.PLAN)} - {0}
    commands = [line.text for line in quoted if line.source is Source.COMMAND]
    placed, turn = [(line.pointer, line) for line in quoted], 0
    for line in stored:
        turn = line.pointer or turn
        is_quoted = line.pointer in whole or (line.source is Source.CALL and commands)
        if line.source in _WORTH and not is_quoted:
            placed.append((1 << 40 if line.source is Source.TASK else turn, line))
    placed.sort(key=lambda each: each[0])
    return (line for _, line in placed)


def score(sessions: Sequence[list[Passage]], stems: Sequence[str]) -> None:
    """BM25 over all these passages, in which a word counts once."""
    patterns = {stem: _pattern(stem) for stem in stems}
    every = [passage for passages in sessions for passage in passages]
    for passage in every:
        text = passage.text
        lowered = folded(text)
        for stem, pattern in patterns.items():
            if stem in lowered and (not text.isascii() or pattern.search(text)):
                passage.terms.add(stem)
    counts = Counter(term for passage in every for term in passage.terms)
    rarity = {term: math.log(1 + (len(every) - n + 0.5) / (n + 0.5)) for term, n in counts.items()}
    for passages in sessions:
        own = [_own_score(passage, rarity) for passage in passages]
        for place, passage in enumerate(passages):
            beside = sum(own[max(0, place - 1) : place + 2]) - own[place]
            lateness = _EARLIEST + (1 - _EARLIEST) * (place + 1) / len(passages)
            passage.score = (own[place] + _NEIGHBOURS * beside) * passage.worth * lateness


def _own_score(passage: Passage, rarity: dict[str, float]) -> float:
    if not passage.terms:
        return 0
    length = 1 - _LENGTH + _LENGTH * (passage.end - passage.start) / _USUAL_CHARS
    return math.fsum(rarity[term] for term in passage.terms) / length


def _pattern(stem: str) -> re.Pattern[str]:
    """At the start of a word, or of a part of a name."""
    ending = "s?(?![a-z])" if len(stem) <= _SHORT_STEM else ""
    return re.compile(rf"(?:(?<![A-Za-z])|(?=[A-Z]))(?i:{re.escape(stem)}){ending}")
