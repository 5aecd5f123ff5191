"""Count a few small texts without having tiktoken build its tables for all 100,000 tokens.

That takes over 0.1 s. But byte-pair encoding looks up nothing but substrings of the pieces that it
splits a text into. So an encoder that has only those tokens, with their true ranks, gives the very
same result.
"""

import io
import re
from binascii import b2a_base64
from collections.abc import Iterator
from functools import cached_property
from itertools import compress, count, islice

# Each piece lies within one of these: a word with the byte before it, a number, or signs and
# spaces. A byte that is not ASCII could be part of any.
_SPANS = (rb"[^A-Za-z]?[A-Za-z\x80-\xff]+", rb"[0-9\x80-\xff]+", rb"[^A-Za-z0-9]+")
_MOST_BYTES = 200_000
_MOST_SUBSTRINGS = 300_000
_A_SEARCH = 10_000  # takes about as long as this many substrings


class NeededTokens:
    """The tokens that the texts so far may need."""

    def __init__(self, vocabulary: bytes) -> None:
        self.ranks: dict[bytes, int] = {}
        self._vocabulary = vocabulary
        self._tried: set[bytes] = set()
        self._spent = 0

    @cached_property
    def _tokens(self) -> list[bytes]:
        """Each line of the vocabulary is a token in base64 and its rank, which is its number."""
        fields = io.BytesIO(self._vocabulary.replace(b" ", b"\n"))
        return list(islice(fields, 0, None, 2))

    def add(self, text: str) -> bool:
        """False once finding the tokens would take longer than loading all."""
        if len(text) > _MOST_BYTES:
            return False
        spans = {b" "}  # tiktoken refuses an empty table
        data = text.encode()
        for pattern in _SPANS:
            spans.update(re.findall(pattern, data))
        spans -= self._tried
        if not spans:
            return True
        self._spent += _A_SEARCH + sum(len(span) ** 2 for span in spans) // 2
        if self._spent > _MOST_SUBSTRINGS:
            return False
        # Every substring is a prefix of a suffix. Shortening them all in step visits each once.
        runs = {span[start:] for span in spans for start in range(len(span))} - self._tried
        new: set[bytes] = set()
        while runs:
            new |= runs
            runs = {run[:-1] for run in runs} - new - self._tried
        self._tried |= new
        self._search(new)
        return True

    def _search(self, runs: set[bytes]) -> None:
        """A few passes over the tokens cost less than a table of them all."""
        wanted = dict(zip(map(b2a_base64, runs), runs, strict=True))
        ranks: Iterator[int] = compress(count(), map(wanted.__contains__, self._tokens))
        if self.ranks:  # a later text adds few, if any, and they are counted faster than placed
            ranks = islice(ranks, len(set(wanted).intersection(self._tokens)))
        for rank in ranks:
            self.ranks[wanted[self._tokens[rank]]] = rank
