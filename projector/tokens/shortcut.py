"""Count a few small texts without having tiktoken build its tables for all 100,000 tokens.

That takes 0.3 s. But byte-pair encoding looks up nothing but substrings of the pieces that it
splits a text into. So an encoder that has only those tokens, with their true ranks, gives the very
same result.
"""

import io
import re
from binascii import b2a_base64
from itertools import islice

# Each piece lies within one of these: a word with the byte before it, a number, or signs and
# spaces. A byte that is not ASCII could be part of any.
_SPANS = (rb"[^A-Za-z]?[A-Za-z\x80-\xff]+", rb"[0-9\x80-\xff]+", rb"[^A-Za-z0-9]+")
_WORTH_A_PASS = 150  # substrings; of fewer, only a handful need a search of the vocabulary
_MOST_BYTES = 200_000
_MOST_SUBSTRINGS = 300_000


class NeededTokens:
    """The tokens that the texts so far may need."""

    def __init__(self, vocabulary: bytes) -> None:
        self.ranks: dict[bytes, int] = {}
        self._vocabulary = b"\n" + vocabulary
        self._tried: set[bytes] = set()
        self._spent = 0

    def add(self, text: str) -> bool:
        """False once finding the tokens would take longer than loading all."""
        if len(text) > _MOST_BYTES:
            return False
        spans = {b" "}  # tiktoken refuses an empty table
        data = text.encode()
        for pattern in _SPANS:
            spans.update(re.findall(pattern, data))
        spans -= self._tried
        self._spent += sum(len(span) ** 2 for span in spans) // 2
        if self._spent > _MOST_SUBSTRINGS:
            return False
        # Every substring is a prefix of a suffix. Shortening them all in step visits each once.
        runs = {span[start:] for span in spans for start in range(len(span))} - self._tried
        new: set[bytes] = set()
        while runs:
            new |= runs
            runs = {run[:-1] for run in runs} - new - self._tried
        self._tried |= new
        self._look_up(new - {b""})
        return True

    def _look_up(self, runs: set[bytes]) -> None:
        """Each line of the vocabulary is a token in base64 and its rank, which is the line's
        number.
        """
        if len(runs) < _WORTH_A_PASS:
            for run in sorted(runs, key=len):
                self._look_up_one(run)
            return
        by_line = dict(zip(map(b2a_base64, runs), runs, strict=True))
        # Streaming the lines spares 100,000 objects.
        lines = io.BytesIO(self._vocabulary.replace(b" ", b"\n"))
        tokens = map(by_line.get, islice(lines, 1, None, 2))
        self.ranks.update({token: rank for rank, token in enumerate(tokens) if token})

    def _look_up_one(self, run: bytes) -> None:
        """Every token longer than a byte was made by joining two others."""
        halves = ((run[:at], run[at:]) for at in range(1, len(run)))
        if len(run) > 1 and not any(a in self.ranks and b in self.ranks for a, b in halves):
            return
        opening = b"\n%b " % b2a_base64(run, newline=False)
        at = self._vocabulary.find(opening)
        if at >= 0:
            start = at + len(opening)
            self.ranks[run] = int(self._vocabulary[start : self._vocabulary.index(b"\n", start)])
