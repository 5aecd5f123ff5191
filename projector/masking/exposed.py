"""Secrets that are given away outside any text that we keep, or by the question before them."""

import re
from itertools import islice

from projector.masking.mask import secrets_in
from projector.masking.prose import PASSWORD_WORDS, TOKEN_WORDS
from projector.masking.values import MASK, is_jargon, is_odd, is_random

_QUESTION_CHARS = 1500
_REQUEST = r"""(?ix)
    [?？:：]
  | \b(?:paste|send|provide|enter|give|share|tell|type|need|supply|know|have|requires?)\b
"""
# As in "Which commit broke the password reset?"
_ASKS_FOR_ANOTHER_THING = r"""(?ix)
    \b(?:which|what) \ (?:\w+\ )?
    (?:branch|commit|file|folder|model|port|version|table|column|ticket|issue|page|host|url)s?\b
"""
# A value alone, after a few words such as "here you go:", or after a user's name.
_ANSWER = r"""(?ix)
    (?: (?:(?:sure|ok|oh|sorry|yes|here|it|it's|its|is|you|go|try|use)[,:.!]?\s+){1,5}
      | (?P<user> [\w.@+-]{1,60} (?:\ /\ |\ and\ |,?\s+) ) )?
    [`'"]* (?P<value>\S+?) [`'"]* \.?
"""
_PASSWORD_FIELD = r"(?i)pass(?:word|wd|code|phrase)|\bpwd?\b|\bpin\b|secret|token|api.?key"
# It starts with the sign, which the engine finds quickly: this runs over whole transcripts.
_VARIABLE = re.compile(
    rb"=(?<=[DSTNY]=)(?:(?<=PASSWORD=)|(?<=PASS=)|(?<=SECRET=)|(?<=TOKEN=)|(?<=KEY=))"
    rb"""(?:\\?["'])?([^\s"'\\]{7,200}+)"""
)
_IN_A_URL = re.compile(rb"""://[\w.%-]{0,64}+:[^\s/"'@\\]{7,128}+@\w""")
_LIKE_A_KEY = r"(?<![\w-])(?=[A-Za-z_-]*+\d)[\w-]{16}"
_MOST_MASKS = 3
_COMPARED_CHARS = 4000
_MOST_VARIABLES = 100  # on one line


def given_in_answer(question: str, answer: str) -> list[str]:
    """The answer's value, if it is a lone one and a password, key or token was asked for."""
    given = re.fullmatch(_ANSWER, answer.strip()) if len(answer) < _QUESTION_CHARS else None
    if not given:
        return []
    value, asked = given["value"], question[-_QUESTION_CHARS:]
    if not is_odd(value) and not (value.isdigit() and len(value) >= 4):
        return []
    if value in asked or is_jargon(value):
        return []
    if given["user"] and not re.search(r"(?i)user|login|email|credentials|creds", asked):
        return []
    sentences = re.split(r"(?<=[.!。])\s+|\n\n", asked)
    requests = [each for each in sentences if re.search(_REQUEST, each)]
    if any(re.search(_ASKS_FOR_ANOTHER_THING, each) for each in requests[-1:]):
        return []
    # "The password was rejected. Can you check it?" names it only beside the request.
    for sentence in sentences[-3:] + requests if _is_unmistakable(value) else requests:
        if _mentions(sentence, (*PASSWORD_WORDS, "pin", "pw")):
            return [value]
        if _mentions(sentence, TOKEN_WORDS) and (is_random(value) or _is_mixed(value)):
            return [value]
    return []


def _is_unmistakable(value: str) -> bool:
    """No number, commit, branch or identifier."""
    return len(value) >= 8 and not re.fullmatch(r"[\da-f]+|[a-z\d]+(?:[-_/.][a-z\d]+)+", value)


def _mentions(sentence: str, names: tuple[str, ...]) -> bool:
    return re.search(rf"(?i)(?<![a-z])(?:{'|'.join(names)})(?![a-z])", sentence) is not None


def _is_mixed(value: str) -> bool:
    """Long enough for a key, and no name such as `user_id2`."""
    return len(value) >= 8 and not re.fullmatch(r"[a-z_.-]+\d{0,2}|[A-Z_]+\d{0,2}", value)


def typed_into(field: str, value: str) -> list[str]:
    """What a browser tool types, if the field's description says that it takes a secret."""
    return [value] if value and re.search(_PASSWORD_FIELD, field) else []


def in_reply(reply: str) -> list[str]:
    """An agent may make up a password or a key, tell it, and then use it bare."""
    secrets: list[str] = []
    for line in re.split(r"\n(?<!\|\n)", reply):  # a table stays whole
        lower = line.lower()
        names_a_key = "key" in lower or "token" in lower or "secret" in lower
        if "password" in lower or (names_a_key and re.search(_LIKE_A_KEY, line)):
            secrets += secrets_in(line)
    return secrets


def behind_masks(masked: str, text: str) -> list[str]:
    """What `text` has where `masked`, which was made from it when more was known, has masks."""
    if masked.count(MASK) > _MOST_MASKS:
        return []
    pattern = r"(\S{1,200})".join(map(re.escape, masked.split(MASK)))
    found = re.search(rf"(?<!\S){pattern}", text[:_COMPARED_CHARS])
    return list(found.groups()) if found else []


def in_variables(line: bytes) -> list[str]:
    """From `DB_PASSWORD=…` or a URL anywhere in a raw record, as when `.env` is read or written."""
    values: list[str] = []
    for found in islice(_IN_A_URL.finditer(line) if b"@" in line else (), _MOST_VARIABLES):
        values += secrets_in(f"db{found[0].decode('utf-8', 'replace')}")
    for found in islice(_VARIABLE.finditer(line), _MOST_VARIABLES):
        before = line[max(0, found.start() - 60) : found.start()]
        name = re.split(rb"[^A-Z\d_]", before)[-1]
        values += secrets_in(f"{name.decode()}={found[1].decode('utf-8', 'replace')}")
    return values
