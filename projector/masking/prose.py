"""Secrets that a sentence announces, in the common languages."""

import re

from projector.masking.rule import Rule, words
from projector.masking.values import Value, is_literal, is_odd, is_random

_PASSWORDS = (
    *("password", "passwd", "passphrase", "passcode", "pass phrase"),
    *("pwd is", "pw is", "pass is", "credentials", "creds"),
    *(
        "mot de passe",
        "mdp",
        "identifiants",
        "contraseña",
        "contrasena",
        "clave",
        "senha",
        "palavra-passe",
    ),
    *(
        "passwort",
        "kennwort",
        "wachtwoord",
        "hasło",
        "lösenord",
        "salasana",
        "heslo",
        "şifre",
        "parola",
    ),
    *(
        "mật khẩu",
        "kata sandi",
        "пароль",
        "密码",
        "密碼",
        "パスワード",
        "비밀번호",
        "पासवर्ड",
        "كلمة المرور",
    ),
)
_TOKENS = (
    *(
        "token",
        "secret",
        "key",
        "jeton",
        "clé",
        "clef",
        "llave",
        "chave",
        "chiave",
        "segredo",
        "schlüssel",
    ),
    *(
        "sleutel",
        "токен",
        "ключ",
        "секрет",
        "密钥",
        "令牌",
        "秘钥",
        "トークン",
        "キー",
        "토큰",
        "api 키",
    ),
)
_IS = (
    r"(?:\s(?:is|are|was|to|be|now|est|sont|es|é|è|ist|lautet|auf|är|je|jest|là|adalah|это|на"
    r"|هي)\b:?\s"
    r"|:(?!//|\s+\w+=\S)|[：→]| = |\s[-–—]\s|[是为為はが는은])\s{0,3}"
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
# Odd words that talk about passwords is full of: algorithms, versions, counts, addresses and paths.
_JARGON = (
    r"(?i)(?:(?:sha|md|aes|rsa|utf|base|argon|pbkdf|oauth|x)-?\d{1,4}(?:id)?|v?\d+(?:\.\d+)+"
    r"|#\d+|\d{1,3}[+-]?[a-z-]*"
    r"|\S+@\S+\.[a-z]+|\w+(?:-[a-z]+)+|[\w.-]+(?:/[\w.-]+){2,}|[a-z-]*\d+/\d+"
    r"|\d{4}-\d\d-\d\d\S*|\\u\w{4}|\*+\w+\**)\W?"
)


def _after(phrases: tuple[str, ...]) -> str:
    return rf"(?i)(?<![a-z\d_./-])(?:{'|'.join(phrases)})(?![a-z_/(-]|\.\w)"


def _triggers(phrases: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(
        f" {max(re.split('[ -]', each), key=len)}" if each.isascii() else each for each in phrases
    )


def _password(lead: re.Match[str], value: Value) -> bool:
    if not value.quoted:
        harmless = (_EXCLAIMED, _JARGON)
        return is_odd(value.text) and not any(
            re.fullmatch(pattern, value.text) for pattern in harmless
        )
    if " " in value.text:  # a passphrase, unless it is a message about one
        direct = re.search(r"(?i)pass\w*(?: is|:)? *$|passe(?: est| :) $", lead[0])
        return (
            bool(direct)
            and is_literal(value.text)
            and not re.search(r"(?i)password|required|invalid", value.text)
        )
    named = re.search(r"(?i)password|[a-z]_[a-z]|\(\)?$", value.text) or re.match(
        "(?i)cred", lead[0]
    )
    return is_odd(value.text) or (is_literal(value.text) and not named)


def _token(lead: re.Match[str], value: Value) -> bool:
    before = lead.string[max(0, lead.start() - 14) : lead.start()].lower()
    public = re.search(r"(?:public|primary|foreign|cache|sort|idempotency|host|gpg) $", before)
    between = re.search(
        r"(?i)\b(?:commit|sha|hash|id|file|fingerprint|session|request|branch)\b", lead[0]
    )
    return not public and not between and is_random(value.text)


def _plain_word(lead: re.Match[str], value: Value) -> bool:
    return not re.fullmatch(_PREDICATE, value.text, re.IGNORECASE)


_ODD_AHEAD = r"""(?=["'`“‘«「]|[^\s\d!@#$%^&*+=~]{0,40}+[\d!@#$%^&*+=~]|[a-zA-Z]{12})"""
_SAID_TO_BE = (
    r"""(?i)(?<!\S)["'`]?(?P<secret>[^\s"'`]{5,400}+)["'`]? (?:as|is|for) (?:the|my|your"""
    r"""|an?) (?:\w{1,20} )?"""
)
_LINKS = tuple(
    f" {verb} {article}" for verb in ("as", "is", "for") for article in ("the", "my", "your", "a")
)

RULES = (
    Rule(
        "a password is given",
        _triggers(_PASSWORDS),
        rf"{_after(_PASSWORDS)}{_CLAUSE}{_IS}{_ODD_AHEAD}",
        "The password for the staging database is «».",
        _password,
    ),
    Rule(
        "a password follows",
        _triggers(_PASSWORDS),
        rf"{_after(_PASSWORDS)}(?:(?:['’]s)? |\n(?=\S++(?:\n|$))|(?<=[^\x00-\x7f]))(?![:=])",
        "log in with password «»",
        _password,
    ),
    Rule(
        "a password comes first",
        words("password passphrase"),
        rf"{_SAID_TO_BE}pass(?:word|phrase)\b",
        "use «» as the password",
        _password,
        also=_LINKS,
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
        r"""(?i:pass(?:word)?|pwd?)["']?(?: ?[=:]| is) ?["']?(?P<secret>"""
        r"""(?:[a-z]{4} ){3}[a-z]{4})\b(?! [a-z])""",
        "SMTP_PASS=«» «» «» «»",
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
    ),
    Rule(
        "a PIN",
        words("pin"),
        r"\b(?:PIN|(?:[mM]y|[tT]he) pin)(?: code)? is:? (?P<secret>\d{4,12})\b",
        "my PIN is «»",
    ),
    Rule(
        "a token is given",
        _triggers(_TOKENS),
        rf"{_after(_TOKENS)}{_CLAUSE}{_IS}(?=\S{{12}})",
        "Voici la clé API : «»",
        _token,
    ),
    Rule(
        "a token follows",
        _triggers(_TOKENS),
        rf"{_after(_TOKENS)},? ",
        "try the token «» instead",
        _token,
    ),
    Rule(
        "a token comes first",
        words("token key secret"),
        rf"{_SAID_TO_BE}(?:token|key|secret)\b",
        "use «» as the API key",
        _token,
        also=_LINKS,
    ),
)
