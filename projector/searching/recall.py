"""The passages that answer a question, from the sessions that fit it best."""

from collections.abc import Sequence
from typing import NamedTuple

from projector.base.text import Progress
from projector.base.times import parse_time
from projector.base.words import COMMON, unmarked
from projector.model.bundle import Header
from projector.projects.project import Project
from projector.projects.selection import Selection
from projector.searching.cache import QUOTED, STORED, Cache
from projector.searching.cachefile import consult
from projector.searching.matches import stem_of
from projector.searching.passages import Passage, passages_of, score
from projector.searching.ranking import Ranking
from projector.store.store import Store

_MOST_SESSIONS = 6
_MOST_PASSAGES = 400
_LEAST_SHARE = 0.12  # of the best passage's score; the rest would be filler
_WORST_SESSION = 0.6  # what a passage counts for in a session that barely fits


class Question(NamedTuple):
    words: str
    selection: Selection = Selection()
    session: str = ""


class Source(NamedTuple):
    store: Store
    header: Header
    label: str
    fit: float
    passages: list[Passage]


class Answer(NamedTuple):
    sources: list[Source]
    best: list[Passage]  # the best first
    absent: list[str]  # the question's words that are in no session


class _Found(NamedTuple):
    sources: list[Source]
    words: dict[str, str]  # each that was asked, with the one that was found for it, if any


def answer(stores: Sequence[Project], question: Question, progress: Progress = iter) -> Answer:
    sources: list[Source] = []
    words: dict[str, str] = {}
    for project in stores:
        found = consult(project, lambda cache: _look_up(cache, question), progress)
        sources += found.sources
        words |= {asked: words.get(asked) or word for asked, word in found.words.items()}
    sources.sort(key=lambda each: (each.fit, each.header.end), reverse=True)
    del sources[question.selection.most or _MOST_SESSIONS :]
    stems = list(dict.fromkeys(stem_of(word) for word in words.values() if word))
    absent = [asked for asked, word in words.items() if not word]
    score([each.passages for each in sources], stems)
    for source in sources:
        weight = _WORST_SESSION + (1 - _WORST_SESSION) * source.fit / (sources[0].fit or 1)
        for passage in source.passages:
            passage.score *= weight
    if not _fits(sources, len(stems), len(absent)):
        return Answer([], [], absent)
    return Answer(sources, _best(sources), absent)


def _look_up(cache: Cache, question: Question) -> _Found:
    ranking = Ranking(cache, unmarked(question.words))
    scores, admits = ranking.scores(), question.selection.admits
    entries = [
        entry
        for entry in cache.entries()
        if entry.id in scores
        and question.session in ("", entry.session)
        and admits(parse_time(entry.start), parse_time(entry.end), entry.branch, entry.agent)
    ]
    entries.sort(key=lambda entry: (scores[entry.id].value, entry.end), reverse=True)
    sources = []
    for entry in entries[: question.selection.most or _MOST_SESSIONS]:
        passages = passages_of(cache.document(STORED, entry.id), cache.document(QUOTED, entry.id))
        sources.append(Source(cache.store, *cache.about(entry), scores[entry.id].value, passages))
    admitted = {entry.id for entry in entries}
    words = {
        asked: term.text if admitted.intersection(term.strengths) else ""
        for asked, term in zip(ranking.words, ranking.terms, strict=True)
        if asked not in COMMON
    }
    return _Found(sources, words)


def _fits(sources: list[Source], present: int, absent: int) -> bool:
    """Over a third of the question's words must be on record, and several in one place."""
    together = 0
    for source in sources:
        passages = source.passages
        for place, passage in enumerate(passages):
            if passage.terms:
                nearby = passages[place : place + 2]
                together = max(together, len(set().union(*(each.terms for each in nearby))))
    enough = 2 if len(sources) == 1 else 3  # in many sessions, any two words meet by chance
    return together >= min(present, enough, (present + absent) // 2 + 1) and present > absent / 2


def _best(sources: list[Source]) -> list[Passage]:
    """Of passages that say the same, the latest."""
    scored = [passage for source in sources for passage in source.passages if passage.score]
    scored.sort(key=lambda passage: passage.score, reverse=True)
    distinct: dict[str, Passage] = {}
    for passage in scored[:_MOST_PASSAGES]:
        if passage.score >= _LEAST_SHARE * scored[0].score:
            distinct.setdefault(passage.text, passage)
    return list(distinct.values())
