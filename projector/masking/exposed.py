"""Secrets that are given away outside any text that we keep, or by the question before them."""

import re
from itertools import islice

from projector.masking.mask import secrets_in
from projector.masking.prose import PASSWORD_WORDS, TOKEN_WORDS
from projector.masking.values import is_jargon, is_odd, is_random

_QUESTION_CHARS = 400
_REQUEST = r"""(?ix)
    [?？:：]
  | \b(?:paste|send|provide|enter|give|share|tell|type|need|supply)\b
"""
_PASSWORD_FIELD = r"(?i)pass(?:word|wd|code|phrase)|\bpwd?\b|\bpin\b|secret|token|api.?key"
# It starts with the sign, which the engine finds quickly: this runs over whole transcripts.
_VARIABLE = re.compile(
    rb"=(?<=[DSTNY]=)(?:(?<=PASSWORD=)|(?<=PASS=)|(?<=SECRET=)|(?<=TOKEN=)|(?<=KEY=))"
    rb"""(?:\\?["'])?([^\s"'\\]{7,200}+)"""
)
_MOST_VARIABLES = 100  # on one line


def given_in_answer(question: str, answer: str) -> list[str]:
    """The answer, if it is a lone value and the question asked for a password, key or token."""
    value = answer.strip().strip("`'\"").removesuffix(".")
    if len(value.split()) != 1 or is_jargon(value):
        return []
    asked = question[-_QUESTION_CHARS:]
    if value in asked or not (is_odd(value) or (value.isdigit() and len(value) >= 4)):
        return []
    for sentence in re.split(r"(?<=[.!。])\s+|\n\n", asked):
        if not re.search(_REQUEST, sentence):
            continue
        if _mentions(sentence, (*PASSWORD_WORDS, "pin", "pw")):
            return [value]
        if _mentions(sentence, TOKEN_WORDS) and (is_random(value) or _is_mixed(value)):
            return [value]
    return []


def _mentions(sentence: str, names: tuple[str, ...]) -> bool:
    return re.search(rf"(?i)(?<![a-z])(?:{'|'.join(names)})(?![a-z])", sentence) is not None


def _is_mixed(value: str) -> bool:
    """Long enough for a key, and no name such as `user_id2`."""
    return len(value) >= 8 and not re.fullmatch(r"[a-z_.-]+\d{0,2}|[A-Z_]+\d{0,2}", value)


def typed_into(field: str, value: str) -> list[str]:
    """What a browser tool types, if the field's description says that it takes a secret."""
    return [value] if value and re.search(_PASSWORD_FIELD, field) else []


def in_reply(reply: str) -> list[str]:
    """An agent may make up a password, tell it, and then use it bare."""
    if "assword" not in reply:
        return []
    return [value for line in reply.split("\n") if "assword" in line for value in secrets_in(line)]


def in_variables(line: bytes) -> list[str]:
    """From `DB_PASSWORD=…` anywhere in a raw record, as when a `.env` file is read or written."""
    values: list[str] = []
    for found in islice(_VARIABLE.finditer(line), _MOST_VARIABLES):
        before = line[max(0, found.start() - 60) : found.start()]
        name = re.split(rb"[^A-Z\d_]", before)[-1]
        values += secrets_in(f"{name.decode()}={found[1].decode('utf-8', 'replace')}")
    return values
