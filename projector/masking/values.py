"""Read the value that follows a name or a flag, and judge whether it could be a secret."""

import re
from typing import NamedTuple

MASK = "***"
SAMPLE = 256  # characters that are enough to judge a value by

_CLOSERS = {
    '"': '"',
    "'": "'",
    "`": "`",
    "“": "”",
    "‘": "’",
    "«": "»",
    "「": "」",
    '\\"': '\\"',
    '"""': '"""',
    "'''": "'''",
}
# A bare value runs through & ; , and quotes, which passwords hold, unless they start something
# else.
_BARE = (
    r"""(?:[^\s"'`&;,\\，。]++|\\(?![nrt"'\s\\])|["'](?=\w)"""
    r"""|&(?![&\s"']|amp;|[\w.%\[\]-]{1,40}=|$)|[;,](?![\s"'\\]|[\w .-]{1,40}=|$))++"""
)
_STAND_IN = (
    r"\$\{|\$\(|\$(?:[A-Z_][A-Z\d_]*|[a-z_][a-zA-Z_]*\d?|\d)(?![\w$])|%\w+%|%\(?\w*\)?s$|\{\{|#?\{[\w.]*\}?$"
    r"|<[\w -]+>?$|<<|\[(?:[A-Z_ ]+|(?i:redacted|hidden|masked))\]?$"
    r"|(?i:(?:[*x.…•_-]+|redacted|(?:your|my)[_-][a-z_-]+|true|false|yes|no|on|off|null|nil"
    r"|none|undefined)$)"
    r"|(?:include|omit|same-origin|[~^<>=]{0,2}\d{1,3}\.\d{1,3}\.\d{1,3})$|(?:id|type)=\w"
)
_PATH = (
    r"(?:~|\.\.?|[A-Za-z]:)[/\\]|/(?:[a-z]{3,}|Users|Volumes|Library)(?:/[^+=]*)?$|\w+://|urn:"
    r"|@[\w./-]+\.\w{2,4}$"
    r"|[\w./-]+\.(?:txt|json|ya?ml|toml|pem|key|crt|p12|env|md|py|[jt]sx?|go|rs|rb|sh|log|conf"
    r"|ini)(?::\d+)*$"
)
_CODE = (
    r"[&*!]?[A-Za-z_]+(?:\??\.[A-Za-z_]+\d{0,2})*"
    r"(?:[(\[{](?![^\W\d]*\d)|(?:\.|::|->)(?:[A-Za-z_]+|[A-Z\d]+_[A-Z\d_]+)!?$)"
)
# As in `Uint8Array`, `Option<String>` and `varchar(255)`.
_TYPE = r"""(?x)
    [&*]? (?: [IO]? (?:[A-Z][a-z]+\d{0,3}){1,4}
              (?:Str|String|Bytes|Array|Buffer|Type|Field|Hash|Provider|Config|Credentials?|Token)
            | [A-Z][A-Za-z\d]*<[A-Za-z&\[][a-zA-Z,<>\[]*(?:8|16|32|64)?
            | (?i:n?(?:var)?(?:char|binary)2?|bcrypt)\(\d+ | \[\d*\]byte | &'?[a-z]*str ) \W*
"""
_MODEL = r"""(?ix)
    (?:[\w.-]+/)?
    (?:(?:gpt|llama|qwen|mistral|mixtral|gemini|gemma|deepseek|grok|phi|glm|kimi)[\d.]*
     | o\d | text-embedding | (?:[a-z]+-[\d.-]*)?(?:opus|sonnet|haiku) )
    (?: [-:.] (?:[a-z]{1,10} | [a-z]?\d{1,8}[a-z]?) ){1,8}
"""
# Odd words that talk about passwords is full of.
_JARGON = r"""(?x)
    (?: (?i: (?:sha|md|aes|rsa|utf|base|argon|pbkdf|oauth|python|x) -?\d{1,4} (?:id|url)? )
      | (?:[A-Z][a-z]+)+(?:8|16|32|64|128|256|512|25519)(?:[A-Z][a-z]+)+  # a type, as Int16Array
      | [a-z][a-z\d.-]*[a-z\d]:\d+(?:\.\d+)?[bm][\w.-]*  # a model, as small2.5:14b
      | v?\d+(?:\.\d+)+ | \d{4}-\d\d-\d\d\S*       # a version, a date
      | \#\d+ | [A-Z][A-Z\d]{1,9}-\d{1,6}          # a ticket
      | (?i: \d{1,3}[+-]?[a-z-]* | [a-z-]*\d+/\d+ )  # 12-character, 42/42
      | \S+@\S+\.[a-z]+                            # an address
      | [\w.-]+(?:/[\w.-]+){2,}                    # a path
      | [\w./-]+\.(?:[a-z]{1,4}|svelte|swift)(?::\d+)*  # a file
      | \\u\w{4} | \*+\w+\**                       # an escape, Markdown
    ) \W?
"""


class Value(NamedTuple):
    text: str
    start: int
    quoted: bool = False

    @property
    def end(self) -> int:
        return self.start + len(self.text)


def value_at(text: str, at: int, longest: int) -> Value:
    """The quoted or bare value that starts at `at`. An open quote runs to the end of its line."""
    limit = min(len(text), at + longest)
    if text.startswith("$'", at):
        at += 1
    for quote in ('"""', "'''", '\\"', text[at : at + 1]):
        closer = _CLOSERS.get(quote)
        if closer and text.startswith(quote, at):
            start = at + len(quote)
            if _closes_a_string(text, at, quote):
                return Value("", at)
            body = re.compile(rf"(?:(?!{re.escape(closer)})(?:\\.|.))*+").match(text, start, limit)
            return Value(body[0] if body else "", start, quoted=True)
    bare = re.compile(_BARE).match(text, at, limit)
    return Value(bare[0].rstrip(".,:)]}>") if bare else "", at)


def _closes_a_string(text: str, at: int, quote: str) -> bool:
    """As in `grep "SECRET=" src`, where no value follows the name."""
    if quote not in ('"', "'", "`", '\\"'):
        return False
    after = text[at + len(quote) : at + len(quote) + 1]
    return not after.strip() or (
        after in "|;),&" and text.count(quote, max(0, at - SAMPLE), at) % 2 == 1
    )


def is_literal(text: str) -> bool:
    """Not a variable, a placeholder, a switch, a small number or a path."""
    if len(text) < 3 or text.startswith((MASK, "--")) or (text.isdigit() and len(text) < 4):
        return False
    return not re.match(_STAND_IN, text) and not re.match(_PATH, text)


def is_jargon(text: str) -> bool:
    return re.fullmatch(_JARGON, text) is not None or is_type(text) or _is_model(text)


def is_type(text: str) -> bool:
    return re.fullmatch(_TYPE, text) is not None


def _is_model(text: str) -> bool:
    return "-" in text and re.fullmatch(_MODEL, text) is not None


def is_code(text: str) -> bool:
    """An expression such as `settings.token` or `getenv(`."""
    return re.match(_CODE, text) is not None and not _flips_case(text.partition("(")[0])


def is_odd(text: str) -> bool:
    """No word or identifier of a language: it has digits or symbols in it, or letters at random."""
    if len(text) < 5 or not is_literal(text) or is_code(text) or not any(c.isalnum() for c in text):
        return False
    return re.search(r"\d|[!@#$%^&*+=~?].|\w[@#$%^&*+=~]", text) is not None or _flips_case(text)


def is_strong(text: str) -> bool:
    """Letters, a digit and a sign, as a form asks of a new password."""
    kinds = (r"[A-Za-z].*[A-Za-z].*[A-Za-z]", r"\d", r"[!#$%^&*]")
    return len(text) >= 8 and all(re.search(kind, text) for kind in kinds)


def is_random(text: str) -> bool:
    """Long, and drawn by a machine."""
    if len(text) < 12 or not text.isascii() or " " in text or not is_literal(text) or is_code(text):
        return False
    if _is_model(text):
        return False
    changes = len(re.findall(r"\d(?=[A-Za-z])|[A-Za-z](?=\d)", text))
    return (
        changes >= 4
        or _flips_case(text)
        or re.fullmatch(r"[\da-f]{20,}|[A-Z\d]{16,}", text) is not None
    )


def _flips_case(text: str) -> bool:
    """More often than camelCase does, whose words are longer than three letters."""
    if len(text) < 10 or text.islower() or len(re.findall(r"[a-z][A-Z]", text)) < 2:
        return False
    words = re.findall(r"[A-Z]?[a-z]+|[A-Z]{1,3}(?![a-z])", text)
    return sum(map(len, words)) < 3.3 * len(words)
