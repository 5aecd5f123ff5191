"""A secret is found however it is marked up or worded, and talk about secrets keeps its meaning."""

import pytest

from projector.masking.gate import Gate
from tests.projecting import SECRET

mask = Gate().mask


@pytest.mark.parametrize(
    "template",
    [
        "- `SMTP_PASSWORD`: `«»`",
        "- **`api_key`**: **«»**",
        "I set `client_secret` to `«»`.",
        "*Password*: «»",
        "`API_TOKEN` → `«»`",
        "__AUTH_TOKEN__ -> «»",
        "`JWT_SECRET` (dev): `«»`",
        "| Login | **Password** | Role |\n|:--|--|--|\n| ana | `«»` | x |\n| bo | «» | y |",
        "| `API_KEY` | for maps | `«»` |",
        "mysql -e 'use a; select 1' -p«»",
        f'redis-cli --eval "{"a; " * 300}" 2>&1 -a «»',
        'curl -d \'{\n"a": "b&c"\n}\' -u ana:«» localhost',
        "pasword: «»",
        "DB_PASSWROD=«»",
        "the password we use on staging, «»",
        "backup codes:\n1. «»\n2. «»",
        'expect -c \'spawn ssh h; expect "assword:"; send "«»\\r"\'',
        "tool -u ana -h db -p «»",
        "tool -p «» --user ana",
        "tool --user ana,«»",
        "tool -l ana,«»",
        "tool connect ana,«»",
        "tool -c ana,«» --fast",
        "| Login | Password |\n| ana | «» |\n| bo | «» |",
        "user | password | role\nana | «» | admin",
        "I changed the password on Monday. It's now «».",
        "password for pg15 on eu-west-1 «»",
        "the password for Postgres15 in prod «»",
        "the API key is «»",
        "use API key «» for now",
        "recovery codes: «», «» and «».",
    ],
)
@pytest.mark.parametrize("secret", [SECRET, "Wq7" + "#kd2!Lp9"], ids=["drawn", "with symbols"])
def test_only_the_value_is_replaced(template, secret):
    assert mask(template.replace("«»", secret)) == template.replace("«»", "***")


@pytest.mark.parametrize(
    "template",
    [
        "my API key for the shop is «»",
        "here is the API key for maps «»",
        "try API key «» instead",
        "I reset the password. It is now «»",
        "tool connect ana,«»",
        "backup codes:\n- «»\n- «»",
    ],
)
def test_a_value_that_reads_like_a_word_is_replaced(template):
    assert mask(template.replace("«»", "walrus" + "1987!")) == template.replace("«»", "***")


def test_plain_words_are_a_password_when_it_is_mine():
    assert mask("my password is purple tiger lamp") == "my password is ***"


@pytest.mark.parametrize(
    "text",
    [
        "password: SecretString",
        "token: Uint8Array,",
        "| password | varchar(255) |",
        "for the admin user, pass !isLocked",
        "the key is gpt-4o-2024-08-06",
        "pass llama-3.1-70b to it",
        "gcloud secrets versions access 1 --secret=db-url-v2",
        "gcloud secrets versions access 1 --secret=STRIPE_KEY",
        "my password is too short",
        "`password`: optional",
        "mysql -e 'select 1'; mkdir -pv out",
        "docker run -u node -p 8080:80 app",
        "tool -l first,c20260101",
        "tool -c name,Address2",
        "tool connect node1,node2.example",
        "| API_KEY | required |\n| S3_BUCKET | optional |",
        "env | grep token\ncat a | sha256sum",
        "I fixed the password check. It is now 3fa9c1d",
        "I renamed the password helper. It is now checkLoginV2",
        "the API key is STRIPE_V2_KEY",
        "the API key is missing!",
        "recovery codes: docs/2fa.md",
    ],
)
def test_harmless_text_stays_intact(text):
    assert mask(text) == text
