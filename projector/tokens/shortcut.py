"""Count one text without having tiktoken build tables for all 100,000 tokens, which would double
the hook's run.

Byte-pair encoding looks up nothing but substrings of the pieces that it splits a text into. So an
encoder that has only those tokens, with their true ranks, gives the very same result.
"""

import io
import re
from binascii import b2a_base64
from itertools import islice

# Each piece lies within one of these: a word with the byte before it, a number, or signs and
# spaces. A byte that is not ASCII could be part of any.
_SPANS = (rb"[^A-Za-z]?[A-Za-z\x80-\xff]+", rb"[0-9\x80-\xff]+", rb"[^A-Za-z0-9]+")
_MOST_BYTES = 200_000
_MOST_SUBSTRINGS = 250_000


def ranks_for(text: bytes, vocabulary: bytes) -> dict[bytes, int] | None:
    """The tokens that `text` may need, or None if finding them takes longer than loading all."""
    if len(text) > _MOST_BYTES:
        return None
    spans = {span for pattern in _SPANS for span in re.findall(pattern, text)}
    if sum(len(span) ** 2 for span in spans) > 2 * _MOST_SUBSTRINGS:
        return None
    # Every substring is a prefix of a suffix. Shortening them all in step visits each only once.
    suffixes = {span[start:] for span in spans for start in range(len(span))}
    wanted = {b" "}  # tiktoken refuses an empty table
    while suffixes:
        wanted |= suffixes
        suffixes = {run[:-1] for run in suffixes} - wanted
    by_line = dict(zip(map(b2a_base64, wanted), wanted, strict=True))
    # Each line is a token in base64 and its rank, which is the line's number. Streaming them spares
    # 100,000 objects.
    tokens = map(by_line.get, islice(io.BytesIO(vocabulary.replace(b" ", b"\n")), 0, None, 2))
    return {token: rank for rank, token in enumerate(tokens) if token}
