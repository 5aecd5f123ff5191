"""A value that looks generated is masked near a word for a secret, and `<private>` is kept out."""

import pytest

from fixtures.builder import SESSION
from projector.masking.gate import Gate
from tests.machine import snapshot
from tests.projecting import SECRET


@pytest.mark.parametrize(
    "text",
    [
        "Sign in as `ana` with `{}`.",
        "The staging password ({}) still works.",
        "Incorrect API key provided: {}",
        "invalid token {}",
        "db.example.com:5432:shop:ana:{}",
        "https://example.com/feed?private_token_id={}",
        "Пароль от тестовой базы теперь {}",
    ],
)
def test_it_is_masked(text):
    assert SECRET not in Gate().mask(text.format(SECRET))


@pytest.mark.parametrize(
    "text",
    [
        "The token check was mended in 9fceb02d0ae598e95dc970b74767f19372d61af8.",
        "The password form is in src/auth2/LoginForm3.tsx now.",
        "密码输入框在iPhone15上太窄",
    ],
)
def test_a_look_alike_stays(text):
    assert Gate().mask(text) == text


def test_a_private_passage_is_in_nothing_that_we_store_or_print(machine):
    machine.file(machine.session().turn("Mail the <private>parsnip farmer</private> his invoice"))
    machine.run("keep")
    commands = [("load",), ("read",), ("show", SESSION, "--line", 1), ("recall", "invoice")]
    printed = [machine.out(*command) for command in commands]
    assert all("invoice" in text and "parsnip" not in text for text in printed)
    written = snapshot(machine.store) | snapshot(machine.home / "cache")
    assert not [path for path, data in written.items() if b"parsnip" in data]
