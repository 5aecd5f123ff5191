"""Score a store's sessions against what a person typed, which is never read as query syntax."""

import math
import re
import string
from collections import Counter, defaultdict
from collections.abc import Set
from itertools import pairwise
from typing import NamedTuple

from projector.base.words import COMMON, joined_words, without_ending, words_of
from projector.searching.cache import QUOTED, STORED, Cache

# Of the cache's columns. The person's words weigh most.
_WEIGHTS = {STORED: "4, 3, 1, 0.4", QUOTED: "0, 1, 0.6, 0.15"}
_SATURATION = 2.2  # what BM25 gives a word at the most, as SQLite computes it
_QUOTED_SHARE = 0.6
_GUESSED = 0.8  # a repaired or completed word, against one that was typed
_COMPLETED = 0.6  # a longer word, as "demonstrate" is to "demo"
_MOST_TO_COMPLETE = 200  # a word that more sessions have needs no help
_SHORTEST_START = 3  # bytes, so one Chinese character is enough
_SIDE_BY_SIDE = 0.4
_WITHOUT_THE_PHRASE = 0.1
_MOST_TERMS = 24
_SHORTEST_TYPO = 4
_LONGEST_TYPO = 24
_PHRASE = r'["“„«「]([^"“”„«»「」]+)["”“»」]'
# Words with which people ask for a session, rather than describe it.
_ASKING = {"session", "conversation", "chat", "time", "remember", "ago", "thing"}


class Term(NamedTuple):
    text: str  # a word, or the words of a phrase
    rarity: float
    strengths: dict[int, float]  # by session
    guessed: Set[int] = frozenset()  # the sessions that only have a word like it


class Score(NamedTuple):
    value: float
    is_near: bool  # a word is missing, or was guessed


class Ranking:
    def __init__(self, cache: Cache, query: str) -> None:
        self._db = cache.db
        self._sizes = {
            shelf: cache.db.execute(f"SELECT count(*) FROM {shelf}_words_docsize").fetchone()[0]
            for shelf in (STORED, QUOTED)
        }
        phrases = [" ".join(words_of(each)) for each in re.findall(_PHRASE, query)]
        words = self._words(query)
        self._phrases = [self._term(phrase) for phrase in phrases[:_MOST_TERMS] if " " in phrase]
        self.words = list(dict.fromkeys(words))
        self.terms = [self._word(word) for word in self.words]
        pairs = dict.fromkeys(f"{one} {other}" for one, other in pairwise(words))
        self._pairs = [self._term(pair) for pair in pairs]

    def scores(self) -> dict[int, Score]:
        values: defaultdict[int, float] = defaultdict(float)
        covered: defaultdict[int, float] = defaultdict(float)
        typed: Counter[int] = Counter()
        required = [*self.terms, *self._phrases]
        for term in required:
            for session, strength in term.strengths.items():
                values[session] += term.rarity * strength
                covered[session] += term.rarity
                typed[session] += session not in term.guessed
        for pair in self._pairs:
            for session, strength in pair.strengths.items():
                values[session] += _SIDE_BY_SIDE * pair.rarity * strength
        whole = sum(term.rarity for term in required if term.strengths)
        scores = {}
        for session, share in covered.items():
            value = values[session] * math.sqrt(share / whole)
            if any(session not in phrase.strengths for phrase in self._phrases):
                value *= _WITHOUT_THE_PHRASE
            # Rounded, so that the latest wins among sessions that differ only by a hair.
            scores[session] = Score(float(f"{value:.2g}"), typed[session] < len(required))
        return scores

    def _words(self, query: str) -> list[str]:
        """An identifier stays whole if any session has it so."""
        for word in dict.fromkeys(re.findall(r"[A-Za-z\d]+", query)):
            if joined_words(word) and self._count(word.lower()):
                query = query.replace(word, word.lower())
        words = words_of(query)
        telling = [word for word in words if word not in COMMON and word not in _ASKING]
        return (telling or words)[:_MOST_TERMS]

    def _word(self, word: str) -> Term:
        term = self._term(word)
        completed = term
        if len(word.encode()) >= _SHORTEST_START and len(term.strengths) < _MOST_TO_COMPLETE:
            completed = self._term(without_ending(word), is_prefix=True)
        if term.strengths:
            longer = {session: _COMPLETED * value for session, value in completed.strengths.items()}
            return term._replace(
                strengths=longer | term.strengths, guessed=longer.keys() - term.strengths
            )
        may_be_a_slip = word.isalpha() and _SHORTEST_TYPO <= len(word) <= _LONGEST_TYPO
        if may_be_a_slip and not completed.strengths:
            count, repaired = max((self._count(each), each) for each in _one_slip_from(word))
            completed = self._term(repaired) if count else term
        return completed._replace(
            rarity=completed.rarity * _GUESSED, guessed=completed.strengths.keys()
        )

    def _count(self, word: str) -> int:
        query = "SELECT count(*) FROM {0}_words WHERE {0}_words MATCH ?"
        rows = (self._db.execute(query.format(shelf), [f'"{word}"']) for shelf in self._sizes)
        return sum(row.fetchone()[0] for row in rows)

    def _term(self, text: str, is_prefix: bool = False) -> Term:
        """`text` holds only letters, digits and spaces, so between quotes it is no syntax."""
        strengths: dict[int, float] = {}
        for shelf, size in self._sizes.items():
            table = f"{shelf}_words"
            query = (
                f"SELECT rowid, bm25({table}, {_WEIGHTS[shelf]}) FROM {table} WHERE {table} MATCH ?"
            )
            rows = self._db.execute(query, [f'"{text}"*' if is_prefix else f'"{text}"']).fetchall()
            # SQLite's own rarity is nil for a word that half of a small store has, so it is
            # divided out here, and a gentler one takes its place.
            own_rarity = math.log((size - len(rows) + 0.5) / (len(rows) + 0.5))
            scale = -1 / (own_rarity if own_rarity > 0 else 1e-6) / _SATURATION
            share = _QUOTED_SHARE if shelf == QUOTED else 1
            for session, bm25 in rows:
                strengths[session] = strengths.get(session, 0) + share * scale * bm25
        found = len(strengths)
        return Term(
            text, math.log(1 + (self._sizes[STORED] - found + 0.5) / (found + 0.5)), strengths
        )


def _one_slip_from(word: str) -> set[str]:
    """A letter missed, added, wrong, or swapped with the next."""
    letters = set(string.ascii_lowercase + word)
    near = set()
    for at in range(len(word) + 1):
        head, tail = word[:at], word[at:]
        near |= {head + tail[1:], head + tail[1:2] + tail[:1] + tail[2:]}
        near |= {head + letter + rest for letter in letters for rest in (tail, tail[1:])}
    return near
