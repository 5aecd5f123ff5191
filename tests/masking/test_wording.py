"""A secret is found however it is marked up or worded, and talk about secrets keeps its meaning."""

import pytest

from projector.gate import Gate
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
    ],
)
def test_only_the_value_is_replaced(template):
    assert mask(template.replace("«»", SECRET)) == template.replace("«»", "***")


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
    ],
)
def test_harmless_text_stays_intact(text):
    assert mask(text) == text
