"""Secrets with a shape of their own, which need no context."""

import re

from projector.masking.rule import Rule, always
from projector.masking.values import Value


def _drawn(lead: re.Match[str], value: Value) -> bool:
    """Not a name that happens to share the prefix, such as `hf_transfer`."""
    body = value.text[len(lead["prefix"]) :]
    return (
        re.search(r"[a-z][A-Z].*[a-z][A-Z]|\d[A-Za-z]+\d|[A-Za-z]\d+[A-Za-z]|[A-Za-z\d]{24}", body)
        is not None
    )


def _prefixed(name: str, prefixes: str, shortest: int = 20, letters: str = r"\w-") -> Rule:
    each = prefixes.split()
    choices = "|".join(map(re.escape, each))
    pattern = (
        r"(?:(?<![A-Za-z\d])|(?<=\\n))(?P<secret>"
        rf"(?P<prefix>{choices})[{letters}]{{{shortest},}}(?<!\.))"
    )
    lowered = tuple(prefix.lower() for prefix in each)
    return Rule(
        name, tuple(map(_trigger, lowered)), pattern, f"try {each[0]}«» again", _drawn, also=lowered
    )


def _trigger(prefix: str) -> str:
    """Its first word, unless that runs on into the secret."""
    word = prefix[: len(prefix) - len(prefix.lstrip("abcdefghijklmnopqrstuvwxyz"))]
    return prefix if word in ("", prefix) else f" {word}"


def _shaped(name: str, trigger: str, shape: str, example: str) -> Rule:
    return Rule(name, (trigger,), rf"(?P<secret>{shape})", example, always)


RULES = (
    _prefixed("Anthropic, OpenAI and their like", "sk-"),
    _prefixed("Stripe", "sk_live_ sk_test_ rk_live_ rk_test_ whsec_", 16),
    _prefixed("other model hosts", "gsk_ xai- pplx- nvapi- hf_ r8_ tvly- lsv2_ pcsk_ sk_"),
    _prefixed("GitHub", "ghp_ gho_ ghu_ ghs_ ghr_ github_pat_"),
    _prefixed("GitLab", "glpat- gldt- glrt- glptt- glcbt-", 16),
    _prefixed("Google", "AIza GOCSPX- 1//0"),
    _prefixed("Google OAuth and Vault", "ya29. hvs. hvb. hvr. dp.pt. dp.st. EAAA", letters=r"\w.-"),
    _prefixed("Slack", "xoxb- xoxp- xoxa- xoxs- xoxr- xoxc- xoxd- xoxe- xapp-", 12),
    _prefixed("package registries", "npm_ pypi- rubygems_ dckr_pat_ dckr_oat_"),
    _prefixed(
        "hosting", "dop_v1_ doo_v1_ dor_v1_ sbp_ sb_secret_ nfp_ fo1_ pscale_ tskey- HRKU- vcp_"
    ),
    _prefixed("shops and mail", "shpat_ shpss_ shpca_ sq0atp- sq0csp- xkeysib-"),
    _prefixed(
        "team tools", "lin_api_ ntn_ figd_ PMAK- sntrys_ sntryu_ glsa_ glc_ NRAK- sqp_ squ_ phx_"
    ),
    _prefixed("Atlassian, 1Password and age", "ATATT ops_eyJ AGE-SECRET-KEY-", letters=r"\w=-"),
    _prefixed("a key block in base64", "LS0tLS1CRUdJTi", 40, r"\w+/="),
    _prefixed("SendGrid", "SG.", 30, r"\w.-"),
    Rule("AWS key id", ("akia", "asia"), r"\b(?P<secret>A[KS]IA[A-Z\d]{16})\b", "AKIA«»", always),
    Rule(
        "AWS secret beside its id",
        ("akia", "asia"),
        r"\bA[KS]IA[A-Z\d]{16}\W{1,8}(?P<secret>[A-Za-z\d/+]{40})(?![\w/+])",
        f"AKIA{'X' * 16},«»",
        always,
    ),
    _shaped(
        "JSON web token",
        "eyj",
        r"(?<![A-Za-z\d])eyJ[\w-]{8,2000}+\.[\w-]{8,}+(?:\.[\w-]*+){0,3}",
        "eyJ«».«».«»",
    ),
    _shaped("Telegram bot", ":aa", r"(?<!\d)\d{8,12}:AA[\w-]{30,}+", "/bot123456789:AA«»/getMe"),
    _shaped("Azure client secret", "q~", r"(?<![\w~.-])[\w~.]{3}\dQ~[\w~.-]{30,}+", "abc8Q~«»"),
    _shaped("Databricks", "dapi", r"\bdapi[\da-f]{32}", "dapi«»"),
)
