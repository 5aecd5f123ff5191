"""Put the agent's sentences in the order in which a successor needs them.

A sentence is worth what its speaker and its place in the session promise, times what it adds to
the sentences before it. Words of cause and outcome only adjust that, so any language is ranked.
"""

import heapq
import math
import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import chain

from projector.base.words import terms_in, terms_of, words_of
from projector.model.notes import Message, Speaker
from projector.view.sentences import Sentence, Shape, sentences_of

_BARE_LEAD = 40
_BARE_INTENT = 50  # characters, within which an announcement names nothing
_UNDER_WAY = 3  # of the last messages, whose announcements tell what is being done
_FRESH = 10  # and whose offers may still be open
_MOST_SENTENCES = 4000  # the latest ones
_NARRATION = re.compile(
    r"""(?x)
    (?: ^ | [.!,—-]\ ) (?: (?:now|next|first|then|so|ok|okay),?\ )?
    (?: let\ me\ (?!know) | let['’]s\ | i['’]ll\ | i\ will\ | now\ i\ (?:need|can|have)
      | i['’]m\ (?:also\ |now\ )?\w+ing\b
      | i\ (?:now\ )?have\ (?:\w+\ ){1,2}(?:picture|understanding|context) )
    """
)
_OFFER = (
    r"(?i)(?:do you |would you )?(?:want|like) me to |(?:should|shall) i |let me know |if you want"
)
# As in "Now the tests pass", and unlike "Now update the tests".
_NOW_IT_IS = re.compile(r"Now,? (?:the|it|all|both|they|this|that|there|we|I|only|\d+)\b")
_CAUSE = frozenset("""
    because since cause caused reason due means why but instead however rather only never cannot t
    issue problem bug fixed found decided dropped reverted deliberately intentional
    intentionally recommend confirmed fail fails failed failing pass passes passed
    actually wait wrong correction mistake
    ため ので 原因 しか 因为 但是
""".split())  # fmt: skip  # noqa: SIM905 ("t" is what is left of "can't")
_SPEAKERS = {Speaker.AGENT: 1.0, Speaker.SUBAGENT: 0.5, Speaker.SUMMARY: 0.6, Speaker.TASK: 1.0}
# What a sentence's promise is multiplied by.
_OLDEST = 0.28  # at the very start of the session
_INTENT = 0.35  # it says what the agent is about to do
_CUED = 1.5  # it has a word of cause or outcome
_FOCUSED = 20

_REPEATED = 0.7  # what is left of a word's weight each time that it is quoted
_OVERHEAD = 30  # bytes that any quote costs
_LEAST_SHARE = 0.3  # of the best sentences' worth; the rest would be filler
_NEAR_REPEAT = 0.7  # of its words are in one sentence that is quoted already


@dataclass(slots=True, eq=False)
class Quote:
    message: Message
    place: int
    text: str
    terms: set[str]
    promise: float
    lead: "Quote | None"
    needs_lead: bool  # without it, this would seem to be about something else
    is_focused: bool
    block: int | None  # the place at which its item or row starts, in a list or a table


def quotes_of(messages: list[Message], focus: set[str]) -> list[Quote]:
    """The sentences of the latest messages, in the order said."""
    by_message: list[list[Quote]] = []
    count = 0
    for age, message in enumerate(reversed(messages)):
        recency = 1 - (1 - _OLDEST) * math.sqrt(age / len(messages))
        sentences = sentences_of(message.text)
        quotes: list[Quote] = []
        for place, sentence in enumerate(sentences):
            words = words_of(sentence.text)
            terms = terms_in(words)
            promise = recency * _promise(sentence, words, message, place, len(sentences), age)
            promise *= _FOCUSED ** (len(terms & focus) / (len(focus) or 1))
            lead = None if sentence.lead is None else quotes[sentence.lead]
            block = None
            if sentence.shape in (Shape.ITEM, Shape.COLUMNS, Shape.ROW):
                block = place if sentence.opens_block else quotes[-1].block
            needs_lead = not sentence.opens_block or block is not None
            about = (lead, needs_lead, not terms.isdisjoint(focus), block)
            quotes.append(Quote(message, place, sentence.text, terms, promise, *about))
        by_message.append(quotes)
        count += len(quotes)
        if count > _MOST_SENTENCES:
            break
    return [quote for quotes in reversed(by_message) for quote in quotes]


def _promise(
    sentence: Sentence, words: list[str], message: Message, place: int, count: int, age: int
) -> float:
    text = sentence.text
    promise = _SPEAKERS[message.speaker]
    is_mid_turn = message.speaker is Speaker.AGENT and not message.ends_turn
    leads_on = text.endswith((":", "："))
    if sentence.shape in (Shape.HEADING, Shape.COLUMNS) or (leads_on and len(text) < _BARE_LEAD):
        return 0  # it comes only with what it leads to
    # What an agent says last before a call is what it is about to do.
    is_narration = None if {"let", "i"}.isdisjoint(words) else _NARRATION.search(text.lower())
    moves_on = leads_on or (words[:1] == ["now"] and not _NOW_IT_IS.match(text))
    gives_a_reason = not _CAUSE.isdisjoint(words)
    if is_narration or (is_mid_turn and place == count - 1 and moves_on):
        only_announces = is_narration.start() < _BARE_LEAD if is_narration else True
        is_stale = age >= _UNDER_WAY or len(text) < _BARE_INTENT
        return 0 if only_announces and is_stale and not gives_a_reason else promise * _INTENT
    if age >= _FRESH and re.match(_OFFER, text):
        return 0  # the person has answered it since, and a short answer brings it along
    return promise * _CUED if gives_a_reason else promise


def in_order_of_need(
    quotes: list[Quote], shown: list[str], is_filler: Callable[[Quote], bool]
) -> Iterator[Quote]:
    """`shown` holds what the view quotes anyway, the agent's last words first."""
    weights = _weights(quotes)
    for term in terms_of(shown[0]) & weights.keys():
        weights[term] *= _REPEATED
    quoted_in: dict[str, list[int]] = {}
    for number, text in enumerate(shown, 1):
        for term in terms_of(text):
            quoted_in.setdefault(term, []).append(number)

    def worth(quote: Quote) -> float:
        new = math.fsum(map(weights.__getitem__, quote.terms))
        return quote.promise * new / _cost(quote)

    # Worth only falls, so a sentence that is still ahead when weighed again is the best.
    waiting = sorted((-worth(quote), -number) for number, quote in enumerate(quotes))
    plain = [-value for value, number in waiting if not quotes[-number].is_focused]
    least = _LEAST_SHARE * plain[len(plain) // 10] if plain else 0
    while waiting:
        _, number = heapq.heappop(waiting)
        quote = quotes[-number]
        value = worth(quote)
        if value <= least or (is_filler(quote) and not quote.is_focused):
            continue
        if waiting and value < -waiting[0][0]:
            heapq.heappush(waiting, (-value, number))
            continue
        repeats = Counter(chain.from_iterable(quoted_in.get(term, ()) for term in quote.terms))
        if max(repeats.values(), default=0) >= _NEAR_REPEAT * max(len(quote.terms), 3):
            continue
        yield quote
        for term in quote.terms:
            weights[term] *= _REPEATED
            quoted_in.setdefault(term, []).append(number)


def _cost(quote: Quote) -> int:
    """In bytes, with the line that it can't be shown without."""
    lead = quote.lead.text if quote.lead and quote.needs_lead else ""
    return len((lead + quote.text).encode()) + _OVERHEAD


def _weights(quotes: list[Quote]) -> dict[str, float]:
    """The rarer a word is, the more it tells."""
    counts = Counter(chain.from_iterable(quote.terms for quote in quotes))
    return {term: math.log(1 + len(quotes) / count) for term, count in counts.items()}
