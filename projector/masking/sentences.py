"""The general rule: a value that looks generated, in a sentence that speaks of a secret."""

import re

from projector.masking.prose import PASSWORD_WORDS, TOKEN_WORDS, triggers_of
from projector.masking.rule import Rule
from projector.masking.starts import after_phrases
from projector.masking.values import Value, is_jargon, is_literal, is_random, is_strong

_REACH = 120  # characters, on each side of the word
_WORDS = (*PASSWORD_WORDS, *TOKEN_WORDS, "sign in", "signing in", "log in", "login", "logging in")
_SENTENCE_END = re.compile(r"[.!?;]\s|[\n。]")
_CANDIDATE = re.compile(r"(?<![!-~])[!-~]{8,400}+")
_AROUND = "\"'`*()[]{}<>,.:;?"
# What a value is called right before it, if it is no secret.
_ANOTHER_THING = r"""(?ix)
    \b(?: commits? | sha\d* | hash(?:es)? | ids? | digest | checksum | fingerprint | session
      | request | branch | version | tag
      | (?:public|primary|foreign|cache|sort|idempotency|host|gpg)\ keys? )
    \b \W* (?: (?:is|was|of)\ \W* )? $
"""
_COMMIT_ID = r"[\da-f]{7,16}|[\da-f]{40}|[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}"
_SYNTAX = r"[()\[\]{<>/\\\"'`|,]|::|\.\.|^-|=[^=]|\w\.[a-z]"
_MADE_UP = r"(?=.{10})[A-Z][a-z]{4,}+(?!(?:19|20)\d\d$|25519|256$|512$)\d{3,}+\w{0,3}[!@#$%&*]?"
_IN_GROUPS = r"[A-Z\d]{5}(?:-[A-Z\d]{5}){3,}"  # as a licence key is
_NAME_PART = r"[A-Z][a-z]{2,}|[a-z]{3,}|[A-Z]{3,}(?![a-z])"


def _looks_generated(text: str) -> bool:
    """By a machine, or by a person who was asked for a password."""
    if re.fullmatch(_COMMIT_ID, text) or re.search(_SYNTAX, text):
        return False
    if is_jargon(text) or not is_literal(text):
        return False
    if re.fullmatch(_MADE_UP, text) or is_strong(text):
        return True
    if re.fullmatch(_IN_GROUPS, text):
        return re.search(r"\d[A-Z]", text) is not None
    longest = max(re.split(r"[-_:.]", text), key=len)
    return is_random(longest) and not _is_a_name(longest)


def _is_a_name(text: str) -> bool:
    """Most of a name in code is words, which have vowels."""
    parts = re.findall(_NAME_PART, text)
    in_words = sum(len(part) for part in parts if re.search("(?i)[aeiouy]", part))
    return in_words > 0.6 * len(text) and not re.fullmatch(r"[\da-f]+|[A-Z\d]+", text)


def _places(text: str) -> list[int]:
    """The start of each candidate that shares a sentence with one of the words."""
    places = set()
    for word_end in after_phrases(_WORDS, text):
        start, end = max(0, word_end - _REACH), word_end + _REACH
        for boundary in _SENTENCE_END.finditer(text, start, end):
            if boundary.start() >= word_end:
                end = boundary.start()
                break
            start = boundary.end()
        for found in _CANDIDATE.finditer(text, start, end + _REACH):
            places.update([found.start()] if found.start() < end else [])
    return sorted(places)


def _is_a_secret(lead: re.Match[str], value: Value) -> bool:
    before = lead.string[max(0, lead.start() - 40) : lead.start()]
    return _looks_generated(value.text) and not re.search(_ANOTHER_THING, before)


RULES = (
    Rule(
        "a generated value beside a word for a secret",
        triggers_of(_WORDS),
        rf"[{re.escape(_AROUND)}]*+(?P<secret>[!-~]{{8,400}}?)[{re.escape(_AROUND)}]*+(?![!-~])",
        "Login fails because the password (`«»`) has expired.",
        _is_a_secret,
        starts=_places,
    ),
)
