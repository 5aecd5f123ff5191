"""`list`, `search`, `show`, `stats` and `forget`."""

import pytest

from fixtures.builder import session_id
from fixtures.sessions import demo
from projector.base.tokens import TokenCounter
from tests.projecting import SECRET

CART, TAX = session_id(1), session_id(2)


@pytest.fixture(autouse=True)
def stored(machine):
    cart = (
        machine.session(1)
        .user("The cart total ignores coupons")
        .edit("shop/cart.py")
        .bash("make", f"pw={SECRET}")
    )
    tax = (
        machine.session(2)
        .user(f"ÜBER tax {'and so on ' * 80}middle {'and so on ' * 80}")
        .read("shop/cart.py")
    )
    machine.keep(cart, tax.start_edit("shop/tax.py").reject().compact("The summary"))


def found(machine, *arguments):
    return [hit["session"] for hit in machine.json("search", *arguments)]


def test_list_is_newest_first_and_short_when_piped(machine):
    lines = machine.out("list").splitlines()
    assert [line.split()[0] for line in lines] == [TAX[:8], CART[:8]]
    assert TokenCounter().text(lines[1]) <= 30
    fields = {
        "session",
        "ts",
        "end",
        "objective",
        "title",
        "branch",
        "agent",
        "cwd",
        "store",
        "tokens",
        "encoding",
    }
    assert set(machine.json("list")[0]) == fields


def test_search_wants_every_word_in_any_case(machine):
    assert found(machine, "COUPONS", "make") == [CART]
    assert found(machine, "über") == [TAX]
    assert found(machine, "cart") == [CART, TAX]
    assert (
        found(machine, "coupons", "über")
        == found(machine, "prompt")
        == found(machine, "action")
        == []
    )


def test_search_by_file_puts_a_change_before_a_read_and_leaves_out_a_rejected_edit(machine):
    for name in ("cart.py", "./shop/cart.py", machine.project / "shop" / "cart.py"):
        assert found(machine, "--file", name) == [CART, TAX]
    assert found(machine, "--file", "tax.py") == found(machine, "--file", "art.py") == []


def test_show_gives_the_masked_detail_behind_a_pointer(machine):
    assert "middle" not in machine.out("show", TAX) and "middle" in machine.out(
        "show", TAX, "--line", 1
    )
    assert "The summary" in machine.out("show", TAX, "--line", 6)
    assert machine.json("show", CART, "--line", 5)["parts"] == [
        {"line": 5, "label": "tool result", "text": "pw=***"}
    ]
    assert "no such line" in machine.error("show", CART, "--line", 99)


def test_a_pointer_into_a_replaced_transcript_shows_no_other_text(machine):
    replaced = machine.session(5).user("Something else")
    replaced.session = CART
    machine.file(replaced)
    detail = machine.out("show", CART, "--line", 1)
    assert "has changed" in detail and "coupons" in detail and "Something else" not in detail


def test_stats_totals_the_stored_sessions(machine):
    report = machine.json("stats")
    assert [each["session"] for each in report["sessions"]] == [TAX, CART]
    assert (report["total"]["tokens"], report["total"]["window"]) == (
        sum(r["tokens"] for r in machine.rows()),
        8,
    )


def test_stats_on_a_transcript_shows_where_its_tokens_went(machine):
    path = demo().write(machine.root)
    report = machine.json("stats", path)
    rows = {row["row"]: row for row in report["rows"]}
    typed = sum(
        map(
            TokenCounter().text,
            ("The cart total ignores coupons", "leave logging for another PR"),
        )
    )
    assert (
        rows["prompt"]["tokens"] == typed and rows["result"]["kept"] == 0 < rows["command"]["kept"]
    )
    assert report["conversation"] == sum(row["tokens"] for row in rows.values()) > 20_000
    assert report["tokens"] == machine.json(path)[0]["tokens"]
    assert "░" * 24 in machine.out("stats", path)


def test_a_forgotten_session_stays_so_until_it_is_named_with_force(machine):
    (path,) = machine.claude.rglob(f"{TAX}.jsonl")
    machine.run("forget", TAX[:6])
    machine.hook(path)
    for command in (("load",), ("--all", "--force"), (path,)):
        machine.run(*command)
    assert [row["session"] for row in machine.rows()] == [CART] and not (
        machine.store / path.name
    ).exists()
    machine.run(path, "--force")
    assert len(machine.rows()) == 2
