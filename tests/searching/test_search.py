"""A session is found from memory."""

from unicodedata import normalize

import pytest

from fixtures.builder import session_id
from projector.projects.discover import synced
from projector.projects.stores import chosen_store
from projector.searching.search import Search, find
from tests.machine import snapshot
from tests.projecting import SECRET

PROMPTS = [
    "The coupon is applied twice in computeCartTotal",
    "Migrate the invoices table to Postgres",
    "割引クーポンの計算を修正して",
    "แก้ไขการคำนวณภาษีในตะกร้า",
    "The table of twice-yearly invoices is slow on GitHub",
]


@pytest.fixture
def history(machine):
    machine.keep(*(machine.session(n).turn(text) for n, text in enumerate(PROMPTS)))


def hits(words):
    return find(synced([chosen_store(None)]), Search(words))


def holding(machine, word):
    return [path for path, data in snapshot(machine.home / "cache").items() if word in data]


def test_the_right_session_is_first(machine, history):
    queries = {
        "when were coupons applying twice?": 0,
        "cart total": 0,
        "computeCartTotal": 0,
        "migration postgress": 1,
        '"invoices table"': 1,
        "クーポン計算": 2,
        "ภาษี": 3,
        "github": 4,
    }
    first = {query: hits(query)[0].header.session for query in queries}
    assert first == {query: session_id(number) for query, number in queries.items()}


def test_nothing_typed_is_query_syntax(machine, history):
    for query in (
        "coupon AND",
        "NEAR(coupon",
        'coupon"',
        "coupon* -x",
        "person:coupon",
        "^coupon'",
    ):
        assert hits(query)[0].header.session == session_id(0)
    assert hits('*"(') == []


def test_a_hit_shows_its_lines_and_a_near_one_is_marked(machine, history):
    assert f"  person L1: {PROMPTS[1]}" in machine.out("search", "postgres")
    assert "(near)" not in machine.out("search", "postgres")
    assert "(near)" in machine.out("search", "postgers")
    assert machine.out("search", "invoices", "-n", 1).count("  person") == 1


def test_the_persons_words_weigh_most_and_recency_breaks_ties(machine):
    typed = [machine.session(n).turn("Fix refunds", "It was the tax.") for n in (1, 2)]
    machine.keep(*typed, machine.session(3).turn("Fix taxes", "It was the refund."))
    assert [hit.header.session for hit in hits("refund")] == list(map(session_id, (2, 1, 3)))


def test_json_keeps_its_set_and_near_gives_the_ranking(machine, history):
    assert [each["session"] for each in machine.json("search", "oupo", "TWICE")] == [session_id(0)]
    assert len(machine.json("search", "coupon", "twice", "--near")) == 2


def test_a_command_that_was_cut_has_its_line(machine):
    machine.keep(t := machine.session().user("Look").bash(f"psql -c '{'x' * 300} order by day'"))
    (hit,) = machine.json("search", "psql")
    assert "order by day" in machine.out("show", t.session, "--line", hit["line"])


@pytest.mark.parametrize("how", ["forget", "scrub", "setting", "expiry"])
def test_replies_leave_the_cache_bytes_and_all(machine, history, how):
    machine.keep(t := machine.session(9).turn("Start", "The zeppelin is rounded."))
    assert "agent L2: The zeppelin" in machine.out("search", "zeppelin")
    assert holding(machine, b"zeppelin")
    assert not any(b"zeppelin" in data for data in snapshot(machine.store).values())
    if how == "setting":
        machine.configure("replies = false")
    elif how == "expiry":
        machine.file(t).unlink()
    commands = {"forget": ["forget", t.session], "scrub": ["scrub"]}
    machine.run(*commands.get(how, ["search", "coupon"]))
    assert holding(machine, b"eppelin") == []


def test_the_cache_has_no_secret(machine):
    machine.keep(machine.session().turn("Start", f"I used {SECRET}.").bash(f"x --token {SECRET}"))
    assert hits("used")
    assert (
        holding(machine, SECRET[-8:].encode()) + holding(machine, SECRET[-8:].lower().encode())
        == []
    )


def test_a_file_or_a_commit_leads_to_the_prompt_after_the_transcript_is_gone(machine):
    t = machine.session().turn("Coupons must never stack").user("yes").edit("shop/cart.py")
    machine.keep(t.user("commit it").bash("git commit -am x", "[main 12c48f6] x"))
    machine.file(t).unlink()
    files = (["--file", path] for path in ("cart.py", "shop", "shop/", "**/*.py", "."))
    for arguments in (*files, ["12c48f6"], ["12c48f6" + "0" * 33]):
        found = machine.out("search", *arguments)
        assert "person L1: Coupons must never stack" in found
        assert "commit: 12c48f6" in found
    assert machine.json("search", "--file", "*.js") == []


def test_load_finds_the_best_match_and_names_the_runners_up(machine, history):
    assert machine.json("load", "--find", "postgres migration")["session"] == session_id(1)
    assert "runners-up" not in machine.out("load", "--find", "postgres migration")
    assert "Close runners-up" in machine.out("load", "--find", "invoices")
    assert "No session" in machine.out("load", "--find", "zeppelin")


def test_a_file_leads_to_the_commit_that_took_it(machine):
    t = machine.session().user("Coupons must never stack").edit("cart.py")
    t.user("Round the tax half up").user("yes, that sounds right").edit("tax.py")
    t.bash("git add cart.py && git commit -m a", "[main aaa1111] a")
    t.bash("git add tax.py && git commit -m b", "[main bbb2222] b")
    t.user("Charge for shipping").edit("fee.py").bash("git commit -qam c")
    machine.keep(t.user("Reword the header").edit("a.md").bash("git commit -am d", "[a ddd4444] d"))
    (tax,) = machine.json("search", "--file", "tax.py")
    assert (tax["request"], tax["commit"]) == ("Round the tax half up", "bbb2222")
    assert machine.json("search", "--file", "fee.py")[0]["commit"] is None
    assert "Round the tax" not in machine.out("search", "aaa1111")


def test_a_small_last_edit_does_not_hide_the_change_before_it(machine):
    t = machine.session().user("Start").user("Coupons must never stack").edit("cart.py")
    machine.keep(t.user("Mend the typo in that comment").edit("cart.py"))
    found = machine.out("search", "--file", "cart.py")
    assert found.index("L5: Mend the typo") < found.index("L2: Coupons must")


def test_another_form_of_a_russian_word(machine):
    machine.keep(machine.session().turn("исправь ошибку в корзине"))
    assert len(hits("корзина")) == 1


def test_words_with_a_rejection_do_not_replace_the_request(machine):
    t = machine.session().user("Coupons must never stack").start_edit("log.py")
    machine.keep(t.reject("leave the logging alone").edit("cart.py"))
    assert machine.json("search", "--file", "cart.py")[0]["request"] == "Coupons must never stack"
    assert "leave the logging" in machine.out("search", "--file", "cart.py")


@pytest.mark.parametrize(
    ("said", "asked"),
    [
        (normalize("NFD", "Größe der Übersicht"), "übersicht"),
        ("the naïve café list", "naive cafe"),
        ("the naive cafe list", normalize("NFD", "café")),
        (normalize("NFD", "결제 오류"), "결제"),
        ("ｅｘｐｏｒｔ the ﬁlter", "export filter"),
        ("שָׁלוֹם לכולם", "שלום"),
    ],
)
def test_a_word_in_any_of_its_forms(machine, history, said, asked):
    machine.keep(machine.session(9).turn(said))
    (hit,) = machine.json("search", asked)
    assert (hit["session"], hit["near"], hit["line"]) == (session_id(9), False, 1)
