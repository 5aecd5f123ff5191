"""Secrets that a sentence announces, in the common languages."""

import re
from functools import partial

from projector.masking.rule import Rule, words
from projector.masking.starts import after_phrases, anywhere, names_with
from projector.masking.values import (
    Value,
    is_jargon,
    is_literal,
    is_odd,
    is_random,
    is_strong,
    is_type,
)

PASSWORD_WORDS = (
    "password", "passwd", "passphrase", "passcode", "pass phrase", "pwd is", "pw is", "pass is",
    "credentials", "creds", "mot de passe", "mdp", "identifiants", "contraseña", "contrasena",
    "clave", "senha", "palavra-passe", "passwort", "kennwort", "wachtwoord", "hasło", "lösenord",
    "salasana", "heslo", "şifre", "parola", "mật khẩu", "kata sandi", "пароль", "密码", "密碼",
    "パスワード", "비밀번호", "पासवर्ड", "كلمة المرور",
)  # fmt: skip
TOKEN_WORDS = (
    "token", "secret", "key", "apikey", "pat", "jeton", "clé", "clef", "llave", "chave", "chiave",
    "segredo", "schlüssel", "sleutel", "токен", "ключ", "секрет", "密钥", "令牌", "秘钥",
    "トークン", "キー", "토큰", "api 키",
)  # fmt: skip
_IS = (
    r"(?:\s(?:is|are|was|to|be|now|est|sont|es|é|è|ist|lautet|auf|är|je|jest|là|adalah|это|на"
    r"|هي)\b:?\s"
    r"|:(?!//|\s+\w+=\S)|[：→]| = |\s(?:[-–—]|[-=]>)\s|[是为為はが는은])\s{0,3}"
    r"(?:(?:actually|still|just|currently|really) )?"
)
_CLAUSE = r"(?:[^\n.!;]|\.(?=\w)){0,80}?"
# What a password is said to be, when it isn't being given.
_PREDICATE = (
    r"\w+(?:ed|ing|ble|ly|al|ive|less)|wrong|right|(?:in)?correct|(?:in)?valid|empty|blank|weak"
    r"|strong|short|long"
    r"|fine|okay|good|same|there|here|hidden|unknown|gone|lost|safe|(?:in)?secure|reset|sent"
    r"|shown|mandatory"
    r"|null|unset|different|plaintext|secret|below|above|public|private|stale|random|known"
    r"|broken|set|bad"
)
_EXCLAIMED = rf"(?:{_PREDICATE})[!?]+"
_ABOUT_ONE = r"(?i)(?:password|token|key) (?:field|input|page|form|component|column|type|hash)"
_HYPHENATED = r"(?i)\w+(?:-[a-z]+)+\W?"


def _with_label(lead: re.Match[str]) -> str:
    """A match starts where its label ends."""
    return lead.string[max(0, lead.start() - 12) : lead.end()]


def triggers_of(phrases: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(
        f" {max(re.split('[ -]', each), key=len)}" if each.isascii() else each for each in phrases
    )


PASSWORD_TRIGGERS = triggers_of(PASSWORD_WORDS)


def _password(lead: re.Match[str], value: Value) -> bool:
    if re.search(r"(?:_id\W*|//[\w.-]+:)$", lead[0]):  # another field's value, or a port
        return False
    if re.fullmatch(r"[A-Za-z]+\*\*\W?", value.text):  # the end of a bold phrase
        return False
    if not value.quoted:
        if not is_odd(value.text):
            return False
        is_talk = re.fullmatch(_EXCLAIMED, value.text) or re.fullmatch(_HYPHENATED, value.text)
        is_route = re.match(r"/[a-z]+(?:[-/][a-z]+)*(?:\?|$)", value.text)
        return not (is_talk or is_route or is_jargon(value.text))
    if " " in value.text:  # a passphrase, unless it is a message about one
        direct = re.search(r"(?i)pass\w*(?: is|:)? *$|passe(?: est| :) $", _with_label(lead))
        return (
            bool(direct)
            and is_literal(value.text)
            and not re.search(r"(?i)password|required|invalid", value.text)
        )
    named = re.search(r"(?i)password|[a-z]_[a-z]|\(\)?$", value.text) or re.search(
        "(?i)cred", _with_label(lead)
    )
    if is_type(value.text):
        return False
    return is_odd(value.text) or (is_literal(value.text) and not named)


def _token(lead: re.Match[str], value: Value) -> bool:
    if not is_random(value.text):
        return False
    before = lead.string[max(0, lead.start() - 24) : lead.start()].lower()
    public = re.search(r"(?:public|primary|foreign|cache|sort|idempotency|host|gpg) \w*$", before)
    between = re.search(
        r"(?i)\b(?:commit|sha|hash|id|file|fingerprint|session|request|request_id|branch|sha\d+)\b",
        lead[0],
    )
    return not public and not between


def _unmistakable_password(lead: re.Match[str], value: Value) -> bool:
    """After a word as common as "pass", it takes letters, digits or signs, and no count."""
    has_letters = re.search(r"[A-Za-z]{3}", value.text) or is_random(value.text)
    is_name = re.fullmatch(r"[a-z\d]+(?:[_-][a-z\d]+)+|--?.*|.*[=(/].*", value.text)
    bare = value._replace(quoted=False)
    if len(value.text) < 7 or " " in value.text or is_name:
        return False
    return bool(has_letters or is_strong(value.text)) and _password(lead, bare)


def _changed(lead: re.Match[str], value: Value) -> bool:
    if re.search(_ABOUT_ONE, lead.string[max(0, lead.start() - 60) : lead.end()]):
        return False
    if re.search(r"(?i)pass|pw", lead.string[max(0, lead.start() - 120) : lead.end()]):
        return _unmistakable_password(lead, value)
    return _token(lead, value)


def _after_pass(lead: re.Match[str], value: Value) -> bool:
    """As a verb, "pass" takes identifiers and hashes."""
    is_hash = re.fullmatch(r"[\da-f]{7,40}", value.text)
    is_identifier = re.fullmatch(r"!?[a-z][A-Za-z]*\d{0,2}|[A-Z\d_]+", value.text)
    before = lead.string[max(0, lead.start() - 80) : lead.start()]
    after_a_user = re.search(r"(?i)\b(?:user(?:name)?|login|email|ssh|admin|db|wifi)\b", before)
    is_negation = re.fullmatch(r"!+[A-Za-z_][A-Za-z_.]*", value.text)
    if is_hash or is_negation or (is_identifier and not after_a_user):
        return False
    return _unmistakable_password(lead, value)


def _plain_word(lead: re.Match[str], value: Value) -> bool:
    return not re.fullmatch(_PREDICATE, value.text, re.IGNORECASE)


def _plain_words(lead: re.Match[str], value: Value) -> bool:
    """A phrase, and not what is said about one, as in "my password is too short"."""
    is_talk = rf"(?i){_PREDICATE}|{_SMALL_WORDS}"
    first, *others = re.split("[ -]", value.text)
    if len(others) >= 3:  # a long phrase may start with any word
        is_talk = _SMALL_WORDS + r"|\w+(?:ed|ing)"
    return not re.fullmatch(is_talk, first) and not any(
        re.fullmatch(_SMALL_WORDS, word) for word in others
    )


def _no_sentence(lead: re.Match[str], value: Value) -> bool:
    """Four short words that a sentence goes on from count only if one can't be said."""
    goes_on = re.match(r" [a-z]", lead.string[value.end : value.end + 2])
    return not goes_on or re.search(r"\b[^aeiouy ]{3}|[jqxz][^aeiou ]", value.text) is not None


def _drawn_password(lead: re.Match[str], value: Value) -> bool:
    """Far from its label, a value needs small letters, capitals and digits, and is no name."""
    is_mixed = all(re.search(kind, value.text) for kind in ("[a-z]", r"[A-Z!@#]", r"\d"))
    is_name = re.fullmatch(r"[A-Za-z]+\d{1,3}(?:[A-Z][a-z]+)*|\w+_\w+", value.text)
    return is_mixed and not is_name and _unmistakable_password(lead, value)


def _drawn_token(lead: re.Match[str], value: Value) -> bool:
    return _token(lead, value) and _drawn_password(lead, value)


def _in_next_sentence(lead: re.Match[str], value: Value) -> bool:
    """The "it" may be something else, so a commit or a name in code doesn't count."""
    if re.search(_ABOUT_ONE, _with_label(lead)):
        return False
    if re.fullmatch(r"[\da-f]{7,12}|[\da-f]{40}", value.text):
        return False
    if re.fullmatch(r"\w+_\w+|[a-z]+(?:[A-Z][a-z]+)*[A-Z][a-z]*\d", value.text):
        return False
    return _unmistakable_password(lead, value)


def _chosen_key(lead: re.Match[str], value: Value) -> bool:
    """One that a person made up, as they would a password."""
    if re.fullmatch(r"\w+_\w+|\w+(?:-\w+)+", value.text):
        return False
    is_announced = lead["verb"] or re.search(rf"{_SIGN}|\d{{3}}", value.text)
    return bool(is_announced) and _unmistakable_password(lead, value)


def _recovery_code(lead: re.Match[str], value: Value) -> bool:
    if re.search(r"[^A-Za-z\d -]", value.text):
        is_code = re.fullmatch(r"[a-z\d_]+|[A-Z\d_]+|[A-Za-z_]{4,}=\d+", value.text)
        return is_odd(value.text) and not is_code and not is_jargon(value.text)
    return not re.fullmatch(r"20\d\d-?[01]\d-?[0-3]\d|[A-Za-z-]+", value.text) or bool(
        re.fullmatch(r"[a-z]{5}-[a-z]{5}", value.text) and "codes" in lead.string
    )


_SMALL_WORDS = (
    r"an?|the|not|no|in|on|at|to|of|for|from|with|by|as|and|but|or|so|too|very|still|now|also|just"
    r"|is|it|that|this|what|where|my|your|never|always|already|only|out|over|under|inside|kept"
    r"|long|short|enough|again|either|one|some\w*|all|read|pretty|quite|way|about|case|plain"
)
_NEXT_SENTENCE = r"""(?ix)
    [^\n.!?]{0,80}+ [.!?] \s{1,3}
    (?: (?:now,?\ )? it(?:['’]?s|\ is) | (?:the|my)\ new\ (?:one|value)\ is )
    (?:\ now)? (?:\ set\ to)? :? \s
"""
_IT_IS = ("it is", "it's", "it’s", "its ", " new one", " new value")
_API_KEYS = (
    "api key", "api-key", "apikey", "api token", "api secret", "access token", "access key",
    "secret key", "client secret",
)  # fmt: skip
_SIGN = r"[!@#$%^&+~?]"
_CODE = rf"""(?x: `? (?P<secret>
      (?= [\w*=/.-]{{0,40}}? (?:{_SIGN}|\w[*=_/.]\w) ) (?= [^\s,;]{{0,40}}? (?:\d|{_SIGN}\w) )
      [^\s,;`|"']{{8,64}} (?<![.*:)])                  # with symbols
    | \d{{4}}\ \d{{4}}\b
    | (?=[\w-]{{8}}) [A-Za-z\d]{{4,}}+ (?:-[A-Za-z\d]{{3,}}+)*+
) (?![\w/]|\.\w) )"""
_TO_NEXT_CODE = r"[\s,;`*|-]{1,20}+(?:\d{1,2}[.)] |and )?"
_ODD_AHEAD = r"""(?=["'`“‘«「]|[^\s\d!@#$%^&*+=~]{0,40}+[\d!@#$%^&*+=~]|[a-zA-Z]{12})"""
_SAID_TO_BE = (
    r"""(?i)(?<!\S)["'`]?(?P<secret>[^\s"'`]{5,400}+)["'`]? """
    r"(?:(?:as|is|for|into) (?:the|my|your|an?) (?:\w{1,20} )?|as )"
)
_NEXT_LINE = r"\n\s{0,8}(?:```\w*\n)?(?=\S++[ \t]*+(?:\n|$))"
_CHANGED = ("password", "passwd", "passphrase", "pw", "pwd", "secret", "token", "key")
_ACCOUNT = r"""(?x:
    (?<![\w./:@-]) (?!git@) [\w.+-]{1,60}+ @ [\w-]{1,60}+ (?:\.[a-z]{2,20})++   # ana@example.com
  | (?<![\w./:-]) (?:admin|root)
  | \b(?:log\ ?in|sign\ in|account|user(?:name)?) \b [^\n/.]{0,40}? \ [\w.+-]{2,40}+ (?=\ /)
)"""
_LINKS = tuple(
    f" {verb} {article}" for verb in ("is", "for", "into") for article in ("the", "my", "your", "a")
)

RULES = (
    Rule(
        "a password is given",
        PASSWORD_TRIGGERS,
        rf"(?i){_CLAUSE}{_IS}{_ODD_AHEAD}",
        "The password for the staging database is «».",
        _password,
        also=PASSWORD_WORDS,
        starts=partial(after_phrases, PASSWORD_WORDS),
    ),
    Rule(
        "a password follows",
        PASSWORD_TRIGGERS,
        r"(?i)(?:(?:['’]s)? |\n(?=\S++(?:\n|$))|(?<=[^\x00-\x7f])(?=[!-~“‘«「]))(?![:=])",
        "log in with password «»",
        _password,
        also=PASSWORD_WORDS,
        starts=partial(after_phrases, PASSWORD_WORDS),
    ),
    Rule(
        "a password in short",
        words("pw pwd"),
        r"(?i)(?<![\w./$-])pwd?(?: (?:is|was|to|for \S{1,40}(?: is)?))?(?::| -| =)?\s{1,4}",
        "staging pw «»",
        _unmistakable_password,
    ),
    Rule(
        "pass, as a noun",
        words("pass"),
        r"(?<![\w./$-])[Pp]ass(?: (?:is|was|for \S{1,40}(?: is)?))?(?::| -| =)?\s{1,4}",
        "user ana pass «»",
        _after_pass,
        starts=partial(anywhere, ("pass", "pw")),
    ),
    Rule(
        "a password on the next line",
        PASSWORD_TRIGGERS,
        rf"(?i)[^\n.]{{0,80}}{_NEXT_LINE}",
        "Here is the password for staging:\n\n«»",
        _unmistakable_password,
        also=PASSWORD_WORDS,
        starts=partial(after_phrases, PASSWORD_WORDS),
    ),
    Rule(
        "a token on the next line",
        triggers_of(TOKEN_WORDS),
        rf"(?i)[^\n.]{{0,80}}{_NEXT_LINE}",
        "this is my API key\n```\n«»\n```",
        _token,
        also=("\n",),
        starts=partial(after_phrases, TOKEN_WORDS),
    ),
    Rule(
        "a password is changed",
        triggers_of(_CHANGED),
        rf"(?i){_CLAUSE} from ",
        "change the password from «» to «»",
        _changed,
        also=(" from ",),
        again=r"[\"'`]? to ",
        starts=partial(after_phrases, _CHANGED),
    ),
    Rule(
        "an account and its password",
        ("@", *words("admin root login log sign account user username")),
        rf"(?i){_ACCOUNT}(?: / |:(?![/\d ])|(?<=admin)/)",
        "use ana@example.com / «» on staging",
        _unmistakable_password,
        also=(" / ", "admin:", "admin/", "root:", "@"),
        starts=partial(names_with, ("@", "admin", "root", "log", "sign", "account", "user")),
    ),
    Rule(
        "another password to try",
        words("password pw"),
        r"(?i)\b(?:password|pw)[,.!]? (?:try|use|it['’]?s|it is) ",
        "wrong password, try «»",
        _unmistakable_password,
        also=(" try ", " use ", " it"),
        starts=partial(anywhere, ("password", "pw")),
    ),
    Rule(
        "a password comes first",
        words("password passphrase"),
        rf"{_SAID_TO_BE}pass(?:word|phrase)\b",
        "use «» as the password",
        _password,
        also=(" as ", *_LINKS),
    ),
    Rule(
        "a plain word as password",
        words("password passphrase"),
        r"(?i)\b(?:my|the|our) (?:\w{1,20} )?pass(?:word|phrase) is:? (?P<secret>[a-z]{4,40}+)"
        r"(?=[.,]?(?:\n|$)|, )",
        "my password is «»",
        _plain_word,
        also=("password is", "passphrase is"),
    ),
    Rule(
        "an app password in four groups",
        ("pass", "pw"),
        r"""(?i:(?:pass(?:word)?|pwd?)["']?(?: ?[=:]| is) ?|app password )["'`]?(?P<secret>"""
        r"""(?:[a-z]{4} ){3}[a-z]{4})\b""",
        "SMTP_PASS=«» «» «» «»",
        _no_sentence,
        starts=partial(anywhere, ("pass", "pw", "app ")),
    ),
    Rule(
        "user and password",
        words("credentials creds login log sign identifiants user"),
        r"(?i)\b(?:credentials|creds|login|(?:log ?|sign )in (?:as|with)|identifiants|user/pass"
        r"(?:word)?)"
        r"(?: are| is| sont| ?:)? [\w.@+-]{1,60}+(?: / | and |/(?![\w.-]*/)|:(?![/\d ]))",
        "credentials are ana / «»",
        _password,
        also=("cred", "login", "log in", "sign in", "identifiants", "user/pass"),
        starts=partial(anywhere, ("cred", "log", "sign", "identifiants", "user/")),
    ),
    Rule(
        "a PIN",
        words("pin"),
        r"\b(?:PIN|(?:[mM]y|[tT]he) pin)(?: code)? is:? (?P<secret>\d{4,12})\b",
        "my PIN is «»",
    ),
    Rule(
        "a token is given",
        triggers_of(TOKEN_WORDS),
        rf"(?i){_CLAUSE}{_IS}(?=\S{{12}})",
        "Voici la clé API : «»",
        _token,
        starts=partial(after_phrases, TOKEN_WORDS),
    ),
    Rule(
        "a token follows",
        triggers_of(TOKEN_WORDS),
        r"(?i),? ",
        "try the token «» instead",
        _token,
        starts=partial(after_phrases, TOKEN_WORDS),
    ),
    Rule(
        "a password in the next sentence",
        PASSWORD_TRIGGERS,
        _NEXT_SENTENCE,
        "I changed the password yesterday. It is now «»",
        _in_next_sentence,
        also=_IT_IS,
        starts=partial(after_phrases, PASSWORD_WORDS),
    ),
    Rule(
        "a token in the next sentence",
        triggers_of(TOKEN_WORDS),
        _NEXT_SENTENCE,
        "We rotated the token. The new one is «»",
        _drawn_token,
        also=_IT_IS,
        starts=partial(after_phrases, TOKEN_WORDS),
    ),
    Rule(
        "an API key that reads like a word",
        words("api apikey access secret"),
        r"(?: (?:for|of|on)(?: [\w.-]{1,30}+){1,4}?)?(?P<verb> (?:is|was|to|=)(?: now)?:?|:)? "
        rf"(?=\S{{7}}){_ODD_AHEAD}",
        "the API key for staging is «»",
        _chosen_key,
        also=_API_KEYS,
        starts=partial(after_phrases, _API_KEYS),
    ),
    Rule(
        "plain words as password",
        words("password passphrase"),
        r"(?i)\b(?:(?:my|our) (?:\w{1,20} )?pass(?:word|phrase)|the (?:\w{1,20} )?passphrase)"
        r"(?: for(?: \w{1,20}){1,3}?)? is:? (?P<secret>[a-z]{2,40}+(?:[ -][a-z]{2,20}+){0,7}?)"
        r"(?=[.,!]?(?:\n|$)|[,.;] | (?:and|but|so|if) )",
        "my password is «»",
        _plain_words,
        also=("password is", "password for ", "passphrase"),
        starts=partial(anywhere, ("my ", "our ", "the ")),
    ),
    Rule(
        "recovery codes",
        words("recovery backup scratch"),
        r"(?i)\b(?:recovery|backup|scratch)[ _-](?:codes?|key)\b"
        rf"(?:[^\n:.]{{0,40}}[:=]| are| is)?{_TO_NEXT_CODE}{_CODE}",
        "my recovery codes are «», «»",
        _recovery_code,
        also=tuple(
            f"{end}{gap}{kind}" for end in "yph" for gap in " _-" for kind in ("code", "key")
        ),
        again=_TO_NEXT_CODE + _CODE,
    ),
)
