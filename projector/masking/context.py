"""Secrets that their surroundings give away: names, flags, headers, URLs and key blocks."""

import re
from functools import partial

from projector.masking.names import (
    FRAGMENTS,
    STEMS,
    assigned,
    flagged,
    names_a_secret,
    unmistakable,
)
from projector.masking.rule import Rule, always, literal, odd, random, words
from projector.masking.starts import after_phrases, anywhere, names_with
from projector.masking.values import Value, is_jargon, is_literal, is_odd, is_random, is_strong

_NAME = r"(?<![\w.-])(?P<name>[\w.-]{2,200}+)"
_QUOTE = r"""(?:\\?["'])?"""
_AT_NAMES = partial(names_with, FRAGMENTS)
_BAR = "-" * 5
_PRIVATE = r"[A-Z\d ]{0,30}PRIVATE KEY(?: BLOCK)?"
_SCRIPT_CHARS = 2000
_SENT = r"""(?x)
    (?: (?i: bearer | basic | token | api.?key | secret | password ) \\?["']? [:=\ ]{1,2}
      | \ -p | \ -u\ ["']?[^\s:]{1,60}: )
    \\?["']? \$\{? (\w+)
"""
_GAP = r"(?:\s|\\[rn])*+"


def _has_key_material(lead: re.Match[str], value: Value) -> bool:
    return re.search(r"[A-Za-z\d+/]{16}|^Proc-Type|^Version|^Comment", value.text) is not None


def _credentials(lead: re.Match[str], value: Value) -> bool:
    return is_odd(value.text) or (
        bool(lead["scheme"]) and is_literal(value.text) and not value.text.islower()
    )


def _sql_password(lead: re.Match[str], value: Value) -> bool:
    return value.quoted and is_literal(value.text)


def _beside_a_variable(lead: re.Match[str], value: Value) -> bool:
    is_another_variable = re.match(r"[A-Z][A-Z\d_]*(?:=|$)|-", value.text)
    if is_another_variable or is_jargon(value.text) or len(value.text) < 8:
        return False
    looks_the_part = is_odd(value.text) and not re.search(r"[ /(]", value.text)
    return (looks_the_part or is_random(value.text)) and assigned(lead, value)


def _told(lead: re.Match[str], value: Value) -> bool:
    is_variable = re.search(r"_|[a-z][A-Z]", lead["name"]) and names_a_secret(lead["name"])
    if not is_variable or not _beside_a_variable(lead, value):
        return False
    return is_strong(value.text) or unmistakable(lead, value)


def _filled(lead: re.Match[str], value: Value) -> bool:
    return is_odd(value.text) and not is_jargon(value.text) and "=" not in value.text


def _is_sent(lead: re.Match[str], value: Value) -> bool:
    if not is_odd(value.text) or is_jargon(value.text) or re.search(r"[\s/$]", value.text):
        return False
    following = lead.string[value.end : value.end + _SCRIPT_CHARS]
    return lead["variable"] in re.findall(_SENT, following)


RULES = (
    Rule(
        "assignment",
        STEMS,
        rf"{_NAME}{_QUOTE}\]?(?P<sign>(?:[ \t]{{0,40}}:[ \t]?(?:str|string|String))?"
        r"[ \t]{0,40}(?::=|\?=|=>|==?|：|:(?!:))(?:\*\* )?[ \t]{0,40})(?:[rbf](?=[\"']))?",
        "export DB_PASSWORD=«»",
        assigned,
        also=("=", ":", "："),
        starts=_AT_NAMES,
    ),
    Rule(
        "long flag",
        STEMS,
        r"(?<![\w-])(?P<name>--?[a-z][\w.-]{1,80}+)(?:[ \t]++(?:\\\n\s*+)?|[\"'], ?)",
        "vercel deploy --token «»",
        flagged,
        also=("-",),
        starts=_AT_NAMES,
    ),
    Rule(
        "setter",
        words("set setx setenv env setenvironmentvariable setproperty setitem"),
        r"(?:\b(?:setx|setenv|set-env|set|ENV)(?: -{1,2}[\w-]{1,12}| /M){0,3} (?:\S{1,100}:)?"
        r"|(?:SetEnvironmentVariable|[sS]et[eE]nv|set_var|setProperty|setItem|\.[sS]et)\()"
        rf"{_QUOTE}{_NAME}{_QUOTE},? ++(?![=:])",
        "aws configure set aws_secret_access_key «»",
        flagged,
        starts=partial(anywhere, ("set", ".set", "env ")),
    ),
    Rule(
        "name and value",
        words("value parametervalue"),
        rf"\b(?:name|key|Name|Key){_QUOTE} ?[:=] ?{_QUOTE}{_NAME}{_QUOTE},?\s{{0,40}}"
        rf"{_QUOTE}(?:Parameter)?[vV]alue{_QUOTE} ?[:=] ?",
        "- name: DB_PASSWORD\n  value: «»",
        assigned,
    ),
    Rule(
        "value on the next line",
        STEMS,
        rf"{_NAME}(?P<sign>: ?[|>]?-?\n)[ \t]{{0,40}}(?P<secret>[^\s:]++)(?![^\n])",
        "api_key: >-\n  «»",
        lambda lead, value: is_odd(value.text) and assigned(lead, value),
        also=(":\n", ": \n", ": |", ": >"),
        starts=_AT_NAMES,
    ),
    Rule(
        "variable and value, side by side",
        STEMS,
        r"(?<![\w.$-])(?P<name>[A-Z][A-Z\d]*+(?:_[A-Z\d]++)++)"
        r"(?:[ \t]++(?:(?:is|to) )?|[=:]?\n(?:```\w*\n)?)",
        "STRIPE_WEBHOOK_SECRET «»",
        _beside_a_variable,
        also=("_",),
        starts=_AT_NAMES,
    ),
    Rule(
        "filled into a password field",
        ("pass", "pwd"),
        r"(?i)\b(?:fill|type|send_?keys)[( ]{1,2}[^\n, ]{0,60}?(?:password|passwd|pwd)"
        r"[^\n, ]{0,20}+(?:, ?| )",
        "page.fill('#password', '«»')",
        _filled,
        also=("fill", "type", "send"),
        starts=partial(anywhere, ("fill", "type", "send")),
    ),
    Rule(
        "a password field is filled",
        ("pass",),
        r"(?i)password[^\n()]{0,60}\)\.(?:fill|type|send_?keys|pressSequentially)\((?=[\"'])",
        "page.getByRole('textbox', { name: 'Password' }).fill('«»')",
        also=(").",),
    ),
    Rule(
        "literal beside a name in code",
        STEMS,
        rf"""{_NAME}(?:["'](?:, ?|\)\.(?:fill|type|send_keys)\("""
        rf"""| ?\{{[^{{}}]{{0,200}}?default *+= ?)"""
        r"""|(?:["'][\])])? (?:\|\||\?\?|or) |\()(?=["'])""",
        "os.getenv('DB_PASSWORD', '«»')",
        unmistakable,
        also=("'", '"'),
        starts=_AT_NAMES,
    ),
    Rule(
        "substitution",
        words("sed"),
        rf"\bs[/|#]\W{{0,3}}{_NAME}\W{{0,2}}?[/|#](?P<secret>[^\s/|#=]++)[/|#]",
        "sed -i 's/YOUR_API_KEY/«»/' .env",
        unmistakable,
    ),
    Rule(
        "XML element",
        STEMS,
        rf"<{_NAME}>(?P<secret>[^<\n]++)</",
        "<password>«»</password>",
        assigned,
        also=("</",),
    ),
    Rule(
        "Authorization header",
        ("auth",),
        rf"(?i)authorization{_QUOTE}\]? ?[:=,] ?f?(?:`|{_QUOTE})"
        r"(?P<scheme>(?:bearer|basic|token|api-?key|key|bot|negotiate|ntlm|oauth|ssws|splunk"
        r"|[a-z]+-key) ++)?",
        "curl -H 'Authorization: Basic «»'",
        _credentials,
        also=("authorization",),
        starts=partial(anywhere, ("authorization",)),
    ),
    Rule(
        "bearer token",
        words("bearer"),
        r"(?i)\bbearer ++",
        "send it with Bearer «»",
        random,
        starts=partial(anywhere, ("bearer",)),
    ),
    Rule(
        "cookies",
        ("cookie", " curl"),
        r"""(?i:cookie["']?: ?["']?|--cookie[ =]["']?|\bcurl\b[^|\n]{0,300}? -b ["']?)"""
        r"""(?P<secret>[\w.-]++=[^\s;"']*+(?:; ?[\w.-]++=[^\s;"']*+)*+)""",
        "curl -H 'Cookie: theme=1; sid=«»'",
        always,
        portion=r"=([^;]{8,})",
        also=("cookie", " -b "),
    ),
    Rule(
        "password in a URL",
        ("://",),
        r"""://[^\s/:"']{0,128}+:(?P<secret>[^\s/"']{1,512}"""
        r"""(?=@[\w\[$*{-])|(?!\d+[/?])[^\s"'@]{1,128}+(?=@[\w-]+[.:/]))""",
        "psql postgresql://app:«»@db.example.com/shop",
        also=("@",),
    ),
    Rule(
        "token as a URL's user",
        ("://",),
        r"://(?P<secret>[\w%.~+=-]{12,}+)(?::[\w-]{0,20}+)?@",
        "git clone https://«»@git.example.com/app.git",
        random,
        also=("@",),
    ),
    Rule(
        "signed or callback URL",
        words("code sig signature key"),
        r"[?&](?:code|sig|signature|key)=(?=[\w%+/.~-]{14})",
        "http://localhost:8976/callback?code=«»&state=1",
        odd,
        also=("code=", "sig=", "signature=", "key="),
    ),
    Rule(
        "a query parameter that is named after a token",
        ("token",),
        r"(?i)[?&][\w.-]{0,40}?token[\w.-]{0,40}+=",
        "https://shop.example/verify?token_hash=«»&type=link",
        random,
        also=("=",),
    ),
    Rule(
        "a line of .pgpass",
        (":543", ":643", ":*:", "pgpass"),
        r"""(?<![^\s"'`])[\w.*-]{1,100}+:(?:\d{4,5}|\*):[\w*-]{1,63}+:[\w.@*-]{1,63}+:""",
        "db.example.com:5432:orders:report:«»",
    ),
    Rule(
        "a variable that is sent as a credential",
        ("$",),
        r"(?<![\w$.-])(?P<variable>[A-Za-z_]\w{0,40}+)=",
        'K=«»; curl -H "Authorization: Bearer $K" localhost',
        _is_sent,
        also=("auth", "key", "token", "pass", " -p", " -u "),
    ),
    Rule(
        "Go data source",
        words("tcp unix"),
        r"\w:(?P<secret>[^\s:\"']{1,128})@(?:tcp|unix)\(",
        "app:«»@tcp(db)/shop",
        also=("@",),
    ),
    Rule(
        "webhook URL",
        words("hooks webhooks incomingwebhook hook"),
        r"(?:hooks\.slack\.com/(?:services|workflows|triggers)(?:/[A-Z\d]{1,20}){2,3}"
        r"|/api/webhooks/\d{1,24}"
        r"|hooks\.zapier\.com/hooks/catch/\d{1,24}|/IncomingWebhook|/bot/v2/hook)/"
        r"(?P<secret>[\w/-]{6,}+)",
        "https://discord.com/api/webhooks/1/«»",
        also=("hooks.", "/api/webhooks/", "/incomingwebhook/", "/v2/hook/"),
    ),
    Rule(
        "SQL password",
        words("password identified"),
        r"(?i)\b(?:password(?: for \S{1,80} =)?|identified (?:with \w{1,40} )?by)[ (]{1,3}N?"
        r"(?=\\?['\"])",
        "CREATE USER app IDENTIFIED BY '«»'",
        _sql_password,
        starts=partial(anywhere, ("password", "identified")),
    ),
    Rule(
        "login pair in code",
        ("auth", " login", "cred"),
        r"""(?:[aA]uth ?= ?|Auth|\.login|Credential)\( ?["'][^"'\n]{0,80}["'], ?(?=["'])""",
        "requests.get(url, auth=('ana', '«»'))",
        also=("auth(", "auth=(", "auth = (", "login(", "credential("),
    ),
    Rule(
        "netrc",
        words("machine login"),
        r"\b(?:machine|login) \S{1,100}+\s{1,20}password ++",
        "machine example.com login ana password «»",
        lambda lead, value: (
            odd(lead, value) or ("machine " in lead.string and literal(lead, value))
        ),
        also=("password",),
    ),
    Rule(
        "private key block",
        words("private"),
        rf"(?s)BEGIN {_PRIVATE} ?-*+{_GAP}(?P<secret>(?:(?!{_GAP[:-2]}{{0,4}}-{{4,5}} ?END ).)*+)",
        f"{_BAR}BEGIN {'PRIVATE'} KEY{_BAR}\n«»\n{_BAR}END {'PRIVATE'} KEY{_BAR}",
        _has_key_material,
        also=("private key",),
    ),
    Rule(
        "end of a private key block",
        words("private"),
        rf"(?<![A-Za-z\d+/=])(?P<secret>[A-Za-z\d+/=]{{16,}}+(?:{_GAP}[A-Za-z\d+/=]++)*+)"
        rf"(?P<end>{_GAP}-{{4,5}} ?END {_PRIVATE})?",
        f"«»\n{_BAR}END RSA {'PRIVATE'} KEY{_BAR}",
        lambda lead, value: bool(lead["end"]),
        also=("private key",),
    ),
    Rule(
        "PuTTY key",
        words("private"),
        r"Private-Lines: \d+\s++(?P<secret>[A-Za-z\d+/=]++(?:\s++[A-Za-z\d+/=]{8,}+)*+)",
        "Private-Lines: 1\n«»",
        always,
        also=("private-lines",),
    ),
    Rule(
        "variable and value in a sentence",
        STEMS,
        rf"{_NAME}(?: \([^()\n]{{1,40}}\):| [-–—]|(?: [a-z]{{1,12}}){{0,5}} "
        r"(?:is|to|be|now|value):?"
        r"| (?=\())[ (]",
        "db_password is now set to «»",
        _told,
        starts=_AT_NAMES,
    ),
    Rule(
        "key at the end of a provider's URL",
        words("infura alchemy alchemyapi quiknode ankr chainstack getblock blastapi exchangerate"),
        r"(?:infura\.io|alchemy\.com|alchemyapi\.io|quiknode\.pro|rpc\.ankr\.com|chainstack\.com"
        r"|getblock\.io|blastapi\.io|exchangerate-api\.com)"
        r"(?:/[\w-]{1,19}+){0,3}/(?P<secret>[\w-]{20,}+)",
        "https://mainnet.infura.io/v3/«»",
        random,
    ),
    Rule(
        "key after the version in a URL",
        ("/v1/", "/v2/", "/v3/"),
        r"://[\w.-]{1,100}+/(?:ws/)?v\d/(?P<secret>[\w-]{24,}+)(?![/.]\w)",
        "https://rpc.example.com/v2/«»",
        random,
        also=("://",),
    ),
    Rule(
        "value before its variable",
        STEMS,
        r" (?P<secret>\S{7,400}+) (?:as|for|into) (?:the |your )?(?P<name>\w{2,80}+)",
        "use «» for DB_PASSWORD",
        _told,
        also=("use ", "put ", "paste "),
        starts=partial(after_phrases, ("use", "put", "paste")),
    ),
)
