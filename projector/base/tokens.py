"""Count tokens with tiktoken, or estimate them and say so."""

import io
import re
from binascii import a2b_base64, b2a_base64
from collections.abc import Iterator
from functools import cached_property, lru_cache
from itertools import compress, count, islice
from typing import TYPE_CHECKING

from projector.base import vocabulary

if TYPE_CHECKING:
    import tiktoken

ESTIMATE = "estimate"
# How cl100k_base splits text. It is part of the encoding's definition, which tiktoken gives out
# only by downloading.
SPLIT = (
    r"""'(?i:[sdmt]|ll|ve|re)|[^\r\n\p{L}\p{N}]?+\p{L}++|\p{N}{1,3}+| ?[^\s\p{L}\p{N}]++[\r\n]*+"""
    r"""|\s++$|\s*[\r\n]|\s+(?!\S)|\s"""
)
_BYTES_A_TOKEN = 3.4  # in bundles
_SAFETY = 1.6
_MOST_SHORTCUTS = 8
_LINE = r"[^\n]*+(?:\s*[\r\n])?"  # with the blank ones after it; no token spans two of these
_AT_LEAST_A_TOKEN = r"[^\w\r\n]?[^\W\d_]+|\d{1,3}| [!-/:-@]+"
_CHUNK = 256 << 10
_MOST_SPACES = 20_000
_MANY_SPACES = rf"(?<!\s)\s{{{_MOST_SPACES}}}"
# Each piece lies within one of these: a word with the byte before it, a number, or signs and
# spaces. A byte that is not ASCII could be part of any.
_SPANS = (rb"[^A-Za-z]?[A-Za-z\x80-\xff]+", rb"[0-9\x80-\xff]+", rb"[^A-Za-z0-9]+")
_MOST_BYTES = 200_000
_MOST_SUBSTRINGS = 300_000
_A_SEARCH = 10_000  # takes about as long as this many substrings


class NeededTokens:
    """The tokens that the texts so far may need, for counting a few small texts quickly.

    tiktoken takes over 0.1 s to build its tables for all 100,000 tokens. But byte-pair encoding
    looks up nothing but substrings of the pieces that it splits a text into. So an encoder that
    has only those tokens, with their true ranks, gives the very same result.
    """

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


class TokenCounter:
    """Loads the vocabulary when first asked."""

    def __init__(self) -> None:
        self._shortcuts_left = _MOST_SHORTCUTS
        self._lines: dict[str, int] = {}
        self._small: tuple[int, tiktoken.Encoding] | None = None  # with its number of tokens

    @cached_property
    def _vocabulary(self) -> bytes | None:
        return vocabulary.find()

    @property
    def is_exact(self) -> bool:
        return self._vocabulary is not None

    @property
    def encoding(self) -> str:
        return vocabulary.ENCODING if self.is_exact else ESTIMATE

    @cached_property
    def _encoder(self) -> "tiktoken.Encoding":
        assert self._vocabulary
        tokens = self._vocabulary.split()[::2]
        return encoder({a2b_base64(token): rank for rank, token in enumerate(tokens)})

    @cached_property
    def _needed(self) -> NeededTokens:
        assert self._vocabulary
        return NeededTokens(self._vocabulary)

    def _encoder_for(self, text: str) -> "tiktoken.Encoding":
        """A process that keeps meeting new tokens is better off with all of them."""
        if not self._shortcuts_left or not self._needed.add(text):
            self._shortcuts_left = 0
            return self._encoder
        ranks = self._needed.ranks
        if self._small is None or self._small[0] != len(ranks):
            self._shortcuts_left -= 1
            self._small = len(ranks), encoder(dict(ranks))
        return self._small[1]

    def text(self, text: str) -> int:
        if not self.is_exact:
            return round(len(text.encode()) / _BYTES_A_TOKEN)
        # tiktoken's splitter overflows its stack on a very long run of spaces.
        pieces = [text]
        if len(text) > _MOST_SPACES and re.search(_MANY_SPACES, text):
            pieces = [text[at : at + _MOST_SPACES] for at in range(0, len(text), _MOST_SPACES)]
        return sum(len(self._encoder_for(piece).encode_ordinary(piece)) for piece in pieces)

    def at_most(self, text: str, budget: int) -> bool:
        """For drafts of one text, so each line is counted once. An estimate errs high here."""
        if not self.is_exact:
            return self.text(text) * _SAFETY <= budget
        lines = re.findall(_LINE, text)
        least = 0
        for line in lines:
            least += self._lines.get(line) or _least_tokens(line)
            if least > budget:
                return False
        new = [line for line in dict.fromkeys(lines) if line not in self._lines]
        if new:
            encode = self._encoder_for("".join(new)).encode_ordinary
            self._lines.update({line: len(encode(line)) for line in new})
        return sum(self._lines[line] for line in lines) <= budget

    def bundle(self, data: bytes) -> int:
        return sum(self.text(chunk.decode("utf-8", "replace")) for chunk in _chunks(data))


@lru_cache(1024)
def _least_tokens(line: str) -> int:
    return len(re.findall(_AT_LEAST_A_TOKEN, line))


def encoder(ranks: dict[bytes, int]) -> "tiktoken.Encoding":
    import tiktoken

    return tiktoken.Encoding(
        vocabulary.ENCODING, pat_str=SPLIT, mergeable_ranks=ranks, special_tokens={}
    )


def _chunks(data: bytes) -> Iterator[bytes]:
    """Cut between records, where no token can span, so that a huge bundle never becomes one list of
    tokens.
    """
    start = 0
    while (end := data.find(b"}\n{", start + _CHUNK)) >= 0:
        yield data[start : end + 2]
        start = end + 2
    yield data[start:]
