"""Rank passages and sessions against what was asked, which is never read as query syntax."""

import math
import re
import string
from collections import Counter
from collections.abc import Collection, Iterator
from itertools import pairwise
from typing import NamedTuple

from projector.base.words import COMMON, joined_words, unmarked, without_ending, words_of
from projector.projects.selection import Selection
from projector.searching.index import A_SESSION, A_TEXT, Index
from projector.searching.texts import Text, passages_of

_MOST_WORDS = 48
_MOST_PASSAGES = 300
_EARLIEST = 0.45  # what a session's first text counts for, against its last
_BESIDE = 0.35  # of the score of the messages next to it
_COVERAGE = 2  # what it counts for a session to have all the rarer words
_SHORTEST_TYPO, _LONGEST_TYPO = 4, 24
_PHRASE = r'["“„«「]([^"“”„«»「」]+)["”“»」]'
_SPELLINGS = (("our", "or"), ("is", "iz"), ("ys", "yz"), ("tre", "ter"), ("ence", "ense"))
_ENDING = r"(?<=\w{4})(?:ations?|ing|ed|ies|es|er|ly|[sey])$"
# Words with which people ask for a session, rather than describe it.
_ASKING = {"session", "conversation", "chat", "time", "remember", "ago", "thing"}


class Term(NamedTuple):
    word: str  # as it was asked
    forms: list[str]  # to look for, in FTS5's syntax
    stem: str  # to show a match by
    sessions: set[int]  # that have it as it was asked
    is_absent: bool  # in every form


class Passage(NamedTuple):
    score: float
    id: int
    text: Text  # that it is a part of

    @property
    def words(self) -> str:
        return passages_of(self.text.text)[self.id % A_TEXT]


class Query:
    def __init__(self, index: Index, asked: str, among: Collection[int] | None) -> None:
        """`among` has the numbers of the sessions to look in, if not all."""
        self._index, self._among, asked = index, among, unmarked(asked)
        self.words = self._words(asked)
        self.terms = [self._term(word) for word in dict.fromkeys(self.words)]
        phrases = [words_of(each) for each in re.findall(_PHRASE, asked)[:_MOST_WORDS]]
        self._phrases = [_quoted(*words) for words in phrases if len(words) > 1]
        self._any = " OR ".join(form for term in self.terms for form in term.forms)

    def passages(self) -> list[Passage]:
        """The best first. One counts with its message and its turn, and by whose it is."""
        if not self._any:
            return []
        own, messages, turns = (
            self._index.matching(table, self._any, _MOST_PASSAGES, self._among)
            for table in ("passages", "messages", "turns")
        )
        is_of_one_session = len(self._among or ()) == 1
        scores = Counter(own)
        if is_of_one_session:
            whole = {id: score for id, score in own.items() if not id % A_TEXT}
            for id, score in (whole | messages).items():  # what a command gave is told next to it
                scores.update({id - A_TEXT: _BESIDE * score, id + A_TEXT: _BESIDE * score})
        last = max(scores, default=0) % A_SESSION + 1
        found = []
        for id, score in scores.items():
            start = id - id % A_TEXT
            for text in self._index.texts(start, start + 1).values():
                turn = turns.get(id - id % A_SESSION + text.turn, 0)
                score += turn + (messages.get(start, 0) if text.is_said else own.get(id, 0))
                if is_of_one_session:  # whose later words are about how things stand
                    score *= _EARLIEST + (1 - _EARLIEST) * (id % A_SESSION) / last
                found.append(Passage(score * text.weight, id, text))
        return sorted(found, key=lambda each: (each.score, each.id), reverse=True)

    def sessions(self) -> dict[int, float]:
        """By their numbers. One that lacks a phrase counts for little."""
        if not self._any:
            return {}
        pairs = dict.fromkeys(_quoted(*pair) for pair in pairwise(self.words))
        wholes = self._index.matching("wholes", " OR ".join([self._any, *pairs]), among=self._among)
        scores = {id // A_SESSION: score for id, score in wholes.items()}
        total = len(self._index.numbers())
        rarities = {
            each.word: math.log(1 + total / (1 + len(each.sessions))) for each in self.terms
        }
        phrases = [self._index.sessions_with(phrase) for phrase in self._phrases]
        for number in scores:
            own = [rarities[term.word] for term in self.terms if number in term.sessions]
            scores[number] += _COVERAGE * sum(own) / (sum(rarities.values()) or 1)
            if any(number not in sessions for sessions in phrases):
                scores[number] /= 10
        return scores

    def exact_sessions(self) -> set[int]:
        """Those that have every word and phrase as it was asked."""
        having = [term.sessions for term in self.terms]
        having += map(self._index.sessions_with, self._phrases)
        return set.intersection(*having) if having else set()

    def _words(self, asked: str) -> list[str]:
        """An identifier stays whole if any session has it so."""
        for word in dict.fromkeys(re.findall(r"[A-Za-z\d]+", asked)):
            if joined_words(word) and self._sessions_with(_quoted(word.lower())):
                asked = asked.replace(word, word.lower())
        words = words_of(asked)
        telling = [word for word in words if word not in COMMON and word not in _ASKING]
        return (telling or words)[:_MOST_WORDS]

    def _term(self, word: str) -> Term:
        sessions, shown = self._sessions_with(_quoted(word)), word
        forms = [_quoted(each) for each in (word, *_other_spellings(word))]
        is_short = len(word.encode()) < 3
        if not is_short and (not sessions or not word.isascii()):  # or its ending may differ
            forms.append(f"{_quoted(without_ending(word))}*")
        forms = list(filter(self._sessions_with, forms))
        if not forms and word.isalpha() and _SHORTEST_TYPO <= len(word) <= _LONGEST_TYPO:
            near = _one_slip_from(word)
            count, shown = max((len(self._sessions_with(_quoted(each))), each) for each in near)
            forms = [_quoted(shown)] if count else []
        return Term(word, forms, _stem_of(shown if forms else word), sessions, not forms)

    def _sessions_with(self, form: str) -> set[int]:
        found = self._index.sessions_with(form)
        return found if self._among is None else found.intersection(self._among)


def _quoted(*words: str) -> str:
    """They hold only letters and digits, so between quotes they are no syntax."""
    return f'"{" ".join(words)}"'


def phrase_of(text: str) -> str:
    """Its words side by side, as the index has them."""
    return _quoted(*re.findall(r"[^\W_]+", unmarked(text)))


def _other_spellings(word: str) -> Iterator[str]:
    """British for American, and the other way round."""
    for pair in _SPELLINGS:
        for one, other in (pair, pair[::-1]):
            pattern = rf"(?<=\w{{3}}){one}(?=(?:e|es|ed|ing|ation|s|ite|able)?$)"
            if re.search(pattern, word):
                yield re.sub(pattern, other, word)


def _stem_of(word: str) -> str:
    """A start that the word's other forms share."""
    stem = re.sub(_ENDING, "", without_ending(word))
    return re.sub(r"(?<=\w{2})(\w)\1$", r"\1", stem) if stem != word else word


def _one_slip_from(word: str) -> set[str]:
    """A letter missed, added, wrong, or swapped with the next."""
    letters = set(string.ascii_lowercase + word)
    near = set()
    for at in range(len(word) + 1):
        head, tail = word[:at], word[at:]
        near |= {head + tail[1:], head + tail[1:2] + tail[:1] + tail[2:]}
        near |= {head + letter + rest for letter in letters for rest in (tail, tail[1:])}
    return near


def admitted(index: Index, selection: Selection, session: str = "") -> list[int] | None:
    """The numbers of the sessions that are asked about. None stands for all."""
    if selection._replace(most=None) == Selection() and not session:
        return None
    numbers = index.numbers()
    headers = index.project.headers(selection._replace(most=None))
    wanted = [header.session for header in headers if session in ("", header.session)]
    return [numbers[each] for each in wanted if each in numbers]
