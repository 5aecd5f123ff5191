"""What a variable's, field's or flag's name says about its value."""

import re
from collections.abc import Callable
from functools import lru_cache

from projector.masking.values import (
    Value,
    is_code,
    is_jargon,
    is_literal,
    is_odd,
    is_random,
    is_type,
)

# A name that means anything below holds one of these.
STEMS = (
    "pass", "pw", "secret", "token", "key", "cred", "auth", "sess", "jwt", "salt", "phrase",
    "signature", "cookie", " psk", " pat", " pin", " bearer", " pepper", " mnemonic", " contrase",
    " senha", " kennwort",
)  # fmt: skip
FRAGMENTS = tuple(map(str.strip, STEMS))
_STEM = "|".join(FRAGMENTS)

# These read a name as words: "DB_PASSWORD" and "dbPassword" are both "db password".
_PASSWORD = r"""(?x)
    (?: pass(?:w(?:or)?d|wort|phrase|code) | pwd | \bpsk | \w\ pin
      | \b(?:db|store|key|ssh|root|admin|user)?(?:pass|pw)
      | requirepass | masterauth | rediscli\ auth
      | contraseña | senha | kennwort | mnemonic | (?:seed|recovery)\ phrase
    )$
"""
# As in "github token" and "stripe api key".
_TOKEN = r"""(?x)
    (?: token | secret | \bcred(?:ential)?s? | \w\ pat | secret\ key\ base | secret\ id | key\ data
      | (?: api|secret|private|priv|access|encryption|signing|master|licen[cs]e|auth|app|client
          | account|subscription|service|admin|deploy|hmac|jwt|shared|consumer|role )\ ?keys?
    )$
"""
# Only a random value makes these a secret, as in "maps key" and "token for ci".
_PERHAPS = r"""(?x)
    (?: \bkeys? | auth | authorization | signature | sess(?:ion)?\ ?id | session | jwt | bearer
      | salt | pepper | cookie
    )$
  | \b(?:token|secret|api\ key)s?\b
"""
# The name is about a secret, or a key of another sort, as in "token file" and "sort key".
_NOT_ITSELF = r"""(?x)
    \b(?: file|path|dir|name|id|ids|url|uri|type|length|len|ttl|count|size|field|header|env|var
        | hash|sha|arn|stdin|prompt|policy|ref|expiry|expires|at|seconds|version|endpoint|prefix
        | format|mode|method )$
  | \w\ (?:[jt]sx?|py|go|rs|rb|java|php|vue|md)$
  | \b(?: public|pub|primary|foreign|sort|cache|partition|idempotency|object|host|recv|project
        | issue )\ keys?$
  | ^(?:no|ask|with|is|has|use|show|skip)[ ]
  | ^session$
"""
# What may follow a name without changing its sense, as in "api key prod 2".
_QUALIFIERS = r"""(?x)
    (?: \ (?: \d+|v|prod|production|dev|staging|test|live|local|old|new|value|string|raw|b|base
            | hex ) )+$
"""
# As in "password: str".
_TYPES = r"""(?ix)
    (?:str|string|int|bool|boolean|bytes|text|any|number|varchar|required|optional|secretstr)\W*$
"""
# The name under which a vault keeps a secret, as in `--secret=db-url-v2`.
_STORED_AS = r"(?:[A-Z]+|[a-z]+)\d?(?:[-_/.](?:[A-Za-z]+\d{0,2}|\d{1,4}))+(?:[:,].*)?|[A-Z]+|[a-z]+"
_PROSE = r"flag|option|argument|and|for|the|with|from|when|was|should"

Judge = Callable[[re.Match[str], Value], bool]


@lru_cache(1024)
def is_telling(name: str) -> bool:
    return re.search(_STEM, name.lower()) is not None


@lru_cache(1024)
def names_a_secret(name: str) -> bool:
    words = _words(name)
    return any(re.search(kind, words) for kind in (_PASSWORD, _TOKEN, r"\bkey$"))


def assigned(lead: re.Match[str], value: Value) -> bool:
    """Whether `name<separator>value` gives a secret away.

    The plainer the context, the less the value must show.
    """
    words = _words(lead["name"])
    sign = lead.groupdict().get("sign") or "="
    password = re.search(_PASSWORD, words) is not None
    if not password and not re.search(_TOKEN, words):
        if re.search(_NOT_ITSELF, words) and not re.search(r"sess(?:ion)? id$", words):
            return False
        if re.search(r"\bpass(?:word|wd|phrase)\b", words):
            return is_odd(value.text) and not value.text.isdigit()
        return (
            re.search(_PERHAPS, words) is not None
            and is_random(value.text)
            and not _is_id(words, value)
        )
    if (
        not is_literal(value.text)
        or re.search(_NOT_ITSELF, words.removesuffix("secret id"))
        or _names_one(value)
    ):
        return False
    if lead["name"] == "--secret" and re.fullmatch(_STORED_AS, value.text):
        return False
    if not value.quoted and sign != "=" and is_type(value.text):
        return False
    if lead["name"].lower() == "pass" and ":" in sign and not is_odd(value.text):
        return False  # as in "all checks pass: lint"
    if ":" in sign and not value.quoted and lead["name"].isalpha() and _is_talk(lead, value):
        return False
    if ":" in sign and not password and not value.quoted and is_jargon(value.text):
        return False
    if value.quoted:
        return password or " " not in value.text or is_odd(value.text.split()[-1])
    if sign == "=":
        return (lead["name"].isupper() and "env" not in value.text) or not is_code(value.text)
    if lead["name"] == "PASS":  # a test runner's verdict
        return False
    if is_odd(value.text) and (password or len(value.text) >= 8):
        return True
    ends_line = not lead.string[value.end : value.end + 2].partition("\n")[0].strip()
    in_config = password or lead["name"].isupper() or len(value.text) >= 16
    return ends_line and in_config and not is_code(value.text) and not re.match(_TYPES, value.text)


def _is_talk(lead: re.Match[str], value: Value) -> bool:
    """As in "tests pass: 42/42" and "forgot password: SHOP-12"."""
    in_a_sentence = re.search(r"\w $", lead.string[max(0, lead.start() - 2) : lead.start()])
    return bool(in_a_sentence or lead["name"].lower() == "pass") and is_jargon(value.text)


def flagged(lead: re.Match[str], value: Value) -> bool:
    """After `--token ` may come the next word of a sentence, so a plain word counts only for a
    password.
    """
    if value.text.startswith("-") or not assigned(lead, value):
        return False
    return (
        value.quoted
        or is_odd(value.text)
        or len(value.text) >= 12
        or _is_plain_password(lead, value)
    )


def unmistakable(lead: re.Match[str], value: Value) -> bool:
    """Where a name and a value merely stand side by side, the value must look the part."""
    looks = is_random(value.text) or (
        _is_password(lead) and is_odd(value.text) and " " not in value.text
    )
    return looks and assigned(lead, value)


def _is_plain_password(lead: re.Match[str], value: Value) -> bool:
    return _is_password(lead) and not re.fullmatch(_PROSE, value.text)


def _is_password(lead: re.Match[str]) -> bool:
    return re.search(_PASSWORD, _words(lead["name"])) is not None


@lru_cache(1024)
def _words(name: str) -> str:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z\d])|(?<=[A-Z])(?=[A-Z][a-z]|\d)|[\W_]+", " ", name[-80:])
    return re.sub(_QUALIFIERS, "", spaced.lower().strip())


def _names_one(value: Value) -> bool:
    """As in `token=access_token` and `password: "Enter your password"`: a name or a label, not the
    thing.
    """
    if not re.fullmatch(r"[A-Za-z_ .:]+", value.text) or (
        value.quoted and not re.search("[_ ]", value.text)
    ):
        return False
    return (
        re.search(r"\b(?:password|token|api key)\b", _words(value.text)) is not None
        and len(value.text) < 40
    )


def _is_id(words: str, value: Value) -> bool:
    """A session's UUID is how people name it, and an object's key is its path."""
    # A list of them, which has its own rule.
    if words.endswith("cookie") and "=" in value.text.rstrip("="):
        return True
    uuid = re.match(r"[\da-f]{8}-[\da-f]{3}", value.text)  # a cut may have taken its end
    return bool(uuid and "sess" in words) or re.search(r"/.*\.\w{2,5}$", value.text) is not None
