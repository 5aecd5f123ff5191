"""`log` tells each day's work, and `list -n` finds the latest among many."""

import sys
import time

import pytest

from fixtures.builder import SESSION, Transcript, session_id
from projector.projects.listing import listed
from projector.projects.selection import Selection
from projector.projects.stores import chosen_store

WEEK = ("--since", "2026-03-01", "--until", "2026-03-07")
UTC = {"env": {"TZ": "UTC"}}


@pytest.fixture
def t(machine):
    t = machine.session().turn("Stop coupons from stacking").user("yes")
    t.bash("git commit -am wip", "[main 1111111] wip")
    t.bash("git commit --amend -m 'Stop stacking'", "[main 2222222] Stop stacking")
    t.bash("pytest | tail", "1 failed in 0.1s")
    t.records += machine.session(1).turn("Round the tax down").records
    for record in t.records:
        record["sessionId"] = SESSION
    later = Transcript(SESSION, str(machine.project), day=1)
    later.user("Cover the refund path").call(
        "TodoWrite", todos=[{"content": "Refunds", "status": "pending"}]
    )
    t.records += later.records[1:]
    machine.keep(t)
    return t


def test_each_day_gets_its_own_part(machine, t):
    first, second = machine.json("log", *WEEK, **UTC)
    assert (first["date"], first["asked"]) == ("2026-03-02", ["Stop coupons from stacking"])
    assert first["commits"] == [{"id": "2222222", "subject": "Stop stacking"}]
    assert (first["failing"], first["open_tasks"]) == ([], [])
    assert second["failing"] == ["pytest"]
    assert (second["date"], second["commits"], second["open_tasks"]) == (
        "2026-03-03",
        [],
        ["Refunds"],
    )
    printed = machine.out("log", *WEEK, **UTC)
    assert printed.startswith("## 2026-03-02, Monday\n\n- Stop coupons from stacking (5b0e6c1a")
    assert "\n  - Commit 2222222: Stop stacking\n" in printed


@pytest.mark.skipif(sys.platform == "win32", reason="TZ is POSIX's")
def test_days_and_dates_are_the_local_ones(machine, t):
    day = ("--since", "2026-03-01", "--until", "2026-03-01")
    (found,) = machine.json("log", *day, env={"TZ": "HST10"})
    assert (found["date"], len(found["commits"])) == ("2026-03-01", 1)
    assert len(machine.json("list", *day, env={"TZ": "HST10"})) == 1
    assert machine.json("list", *day, **UTC) == []


def test_by_default_it_covers_the_last_seven_days(machine, t):
    assert machine.out("log").startswith("No session since")
    today = int((time.time() - 1772442840) // 86400)
    machine.file(machine.session(today - 2).turn("Restyle the footer"))  # which no hook has seen
    machine.keep(machine.session(today - 9).turn("Drop the banner"))
    assert [each["label"] for each in machine.json("log")] == ["Restyle the footer"]


def test_a_scripts_runs_get_one_line_and_words_are_no_markup(machine):
    runs = [Transcript(session_id(n), str(machine.project), entrypoint="sdk-cli") for n in range(3)]
    machine.keep(*(run.turn("Label the ticket") for run in runs))
    machine.keep(machine.session().turn("Mend <b>the</b> [link](x) for @ana\n## now"))
    printed = machine.out("log", *WEEK, **UTC)
    assert "\n- 3 runs of a script" in printed and "ticket" not in printed
    assert r"Mend \<b\>the\</b\> \[link\](x) for \@ana ## now" in printed


def test_a_commit_whose_outcome_is_hidden_is_not_listed(machine):
    machine.keep(machine.session().user("Mend the cart").bash("git commit -qm Mend | tail", ""))
    assert machine.json("log", *WEEK, **UTC)[0]["commits"] == []


def test_a_bundle_that_is_overwritten_in_place_moves_in_the_list(machine):
    machine.keep(*(machine.session(n).turn(f"Task {n}") for n in range(3)))
    store = chosen_store(None)
    assert listed([store], Selection(most=1))[0].header.session == session_id(2)
    oldest = store.path(session_id(0))
    oldest.write_bytes(oldest.read_bytes().replace(b'"end":"2026', b'"end":"2027'))
    assert listed([store], Selection(most=1))[0].header.session == session_id(0)


def test_a_sync_tools_copy_is_not_listed_and_lengthens_no_id(machine):
    machine.keep(machine.session(0).turn("Task"))
    store = chosen_store(None)
    expected = [each.short_id for each in listed([store])]
    copy = machine.store / f"{session_id(0)} (conflicted copy).jsonl"
    copy.write_bytes(store.path(session_id(0)).read_bytes())
    assert [each.short_id for each in listed([store])] == expected
