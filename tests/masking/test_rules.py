"""The rules replace a secret's value, and nothing else. Every secret here is drawn at run time."""

import random
import string

import pytest
from hypothesis import given
from hypothesis import strategies as st

from projector.masking.gate import Gate
from projector.masking.mask import RULES, triggered, triggers_in
from tests.projecting import SECRET

mask = Gate().mask
ALPHABETS = {
    "a PIN": (string.digits, 6),
    "a plain word as password": ("bcfhkmpqrtvwxz", 9),
    "plain words as password": ("bcfhkmpqrtvwxz", 9),
    "an app password in four groups": (string.ascii_lowercase, 4),
    "AWS key id": (string.ascii_uppercase + "234567", 16),
    "Databricks": ("0123456789abcdef", 32),
}


def drawn(seed, alphabet=string.ascii_letters + string.digits, length=40):
    return "".join(random.Random(seed).choices(alphabet, k=length))


@pytest.mark.parametrize("rule", RULES, ids=lambda rule: rule.name)
def test_a_rule_finds_the_secret_in_its_example(rule):
    for seed in range(20):
        secret = drawn(seed, *ALPHABETS.get(rule.name, ()))
        text = rule.example.replace("«»", secret)
        assert rule in triggered(text, triggers_in(text))
        assert any(secret in text[start:end] for start, end in rule.spans(text))
        assert secret not in mask(text)


def test_ordinary_text_triggers_no_rule():
    text = "the cart total ignores coupons; run pytest tests/test_cart.py"
    assert triggered(text, triggers_in(text)) == []


@pytest.mark.parametrize(
    "template",
    [
        "PGPASSWORD=«» psql -h db",
        '$env:API_KEY = "«»"; npm start',
        '{"clientSecret": "«»", "id": 3}',
        r'curl -d "{\"password\":\"«»\"}" localhost',
        "helm install db --set auth.rootPassword=«» ./chart",
        "docker run -e SECRET_KEY_BASE=«» app",
        "terraform apply -var 'db_password=«»'",
        "Server=db;User Id=sa;Password=«»;Encrypt=true",
        "https://api.example.com/v1?access_token=«»&page=2",
        "redis://:«»@cache:6379/0",
        "curl -H 'X-Api-Key: «»' localhost",
        "//registry.example.com/:_authToken=«»",
        "ALTER ROLE app WITH PASSWORD '«»';",
        "java -Dspring.datasource.password=«» -jar app.jar",
        "keytool -list -storepass «» -keystore a.jks",
        "mysql -h db \\\n  -u app -p«» shop",
        "**Password:** «»",
        "**API key:** `«»`",
        "| DB password | «» |",
        "define('DB_PASSWORD', '«»');",
        "process.env.JWT_SECRET || '«»'",
        "user.set_password('«»')",
        "page.getByLabel('Password').fill('«»')",
        'variable "db_password" { default = "«»" }',
        "curl -u «»: https://api.example.com",
        "my password's «»",
        "the wifi pass is «»",
        "Password\n«»",
        "Das Passwort lautet «»",
        "la contraseña es «»",
        "数据库密码是 «»",
        "мой пароль: «»",
        "openssl pkcs12 -passin pass:«» -passout pass:«»",
        "ssh-keygen -p -P '«»' -N '«»'",
        "curl --proxy-user me:«» -u admin:«» localhost",
        "kubectl create secret generic db --from-literal=env=prod" + " --from-literal=url=«»" * 6,
        "mysql" + " -p«»" * 6,
    ],
)
def test_only_the_value_is_replaced(template):
    for seed in range(10):
        assert mask(template.replace("«»", drawn(seed, length=20) + "7")) == template.replace(
            "«»", "***"
        )


@pytest.mark.parametrize(
    "text",
    [
        f"git checkout {drawn(1, '0123456789abcdef')}",
        f"docker pull app@sha256:{drawn(2, '0123456789abcdef', 64)}",
        "claude --resume 5b0e6c1a-7d42-4f0e-9a31-2c8f6b1d9e04",
        'curl -H "Authorization: Bearer $GITHUB_TOKEN" localhost',
        "export API_KEY=${API_KEY} TOKEN=$(cat token.txt)",
        "psql postgres://app:$DB_PASSWORD@db/shop",
        "PASSWORD_FILE=/run/secrets/db max_tokens=4096",
        "token = lexer.next_token()",
        "def login(user: str, password: str) -> bool:",
        'grep -rn "SECRET_KEY=" src',
        "the password is wrong, and the token is expired",
        "the password is hashed with sha256",
        "mkdir -p build && mysql -u root -p shop",
        "docker run -p 8080:80 -u 1000:1000 app",
        "git clone ssh://git@example.com:22/app.git",
        "pip install hf_transfer sk-learn-extras-for-the-tests",
        "src/auth/password.ts:42:10 error",
        '"jsonwebtoken": "^9.0.2"',
        "fetch(url, {credentials: 'include'})",
        "docker build --secret id=npm,src=.npmrc .",
        "the password is wrong!!",
        "fields = ['password', 'email', 'token', 'oauth2']",
        "| password | string | required |",
        "sed -i 's/api_key/apiKey/' app.js",
        "--- PASS: TestCart (0.01s)",
    ],
)
def test_harmless_text_stays_intact(text):
    assert mask(text) == text


@pytest.mark.parametrize("padding", range(0, 60, 3))
def test_a_secret_across_a_cut_leaves_no_piece(padding):
    text = f"{'x' * padding} API_KEY={SECRET} {'y' * (60 - padding)}"
    assert not any(
        piece in Gate().text(text, 50) + Gate().line(text, 50) for piece in ("Zq7", "K2m")
    )


def test_an_escape_sequence_neither_stays_nor_hides_a_secret():
    assert mask(f"\x1b]0;title\x07API_\x1b[1mKEY=\u202e{SECRET}\x00") == "API_KEY=***"


PIECES = [word for rule in RULES for word in rule.example.replace("«»", f" {SECRET} ").split(" ")]


@given(
    st.lists(
        st.sampled_from([*PIECES, " ", " ", "\n", "'"]) | st.text(max_size=3), max_size=25
    ).map("".join)
)
def test_what_has_passed_the_gate_passes_unchanged(text):
    for passed in (mask(text), Gate().text(text, 60), Gate().line(text, 60)):
        assert mask(passed) == passed


@pytest.mark.parametrize(
    "found",
    ["mysql password -passsql password -pasword -passs \tplxm2Z", "the key" + f": {SECRET}" * 12],
)
def test_what_fuzzing_found_passes_unchanged_the_second_time(found):
    for passed in (mask(found), Gate().text(found, 60), Gate().line(found, 60)):
        assert mask(passed) == passed
