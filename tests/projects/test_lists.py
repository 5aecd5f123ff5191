"""Lists tell what a session was about, and any id that they print opens."""

from datetime import UTC, datetime

import pytest

from fixtures.builder import SESSION, Transcript, session_id
from projector.projects.names import label_of
from projector.projects.selection import moment
from tests.projecting import bundle


@pytest.mark.parametrize(
    ("t", "label"),
    [
        (Transcript().turn("Round cart prices"), "Round cart prices"),
        (Transcript().turn("Hi").note("ai-title", aiTitle="Cart rounding"), "Cart rounding"),
        (
            Transcript().turn("Review again").turn("Round cart prices"),
            "Review again · Round cart prices",
        ),
        (Transcript().slash("team:implement", "7").edit("shop/a.py"), "/team:implement 7 · a.py"),
    ],
)
def test_a_label_tells(t, label):
    assert label_of(bundle(t).header, bundle(t).entries) == label


@pytest.mark.parametrize("text", ["2026-03-25", "2026/3/25", "25.03.2026", "3/25/2026"])
def test_a_plain_date(text):
    assert moment(text, day_ends=True) == datetime(2026, 3, 25, 23, 59, 59, tzinfo=UTC)


@pytest.mark.parametrize(
    ("text", "cause"),
    [("01/02/2026", "day or the month"), ("3m", "minutes or months"), ("soon", "not a date")],
)
def test_a_doubtful_date_names_the_cause(text, cause):
    with pytest.raises(ValueError, match=cause):
        moment(text)


def test_list_and_search_are_narrowed_alike(machine):
    sessions = [machine.session(n).turn("Some work") for n in (1, 2, 3)]
    sessions[0].records[-1]["gitBranch"] = "fix/fees"
    machine.keep(*sessions)
    narrowed = {
        ("--since", "2026-03-04", "--until", "2026-03-04"): [2],
        ("--branch", "fix/fees"): [1],
        ("-n", "2"): [3, 2],
        ("--since", "1h"): [],
    }
    for command in (["list"], ["search", "work"]):
        for options, numbers in narrowed.items():
            found = [each["session"] for each in machine.json(*command, *options)]
            assert found == list(map(session_id, numbers))


@pytest.mark.parametrize("command", ["load", "show"])
def test_an_id_of_another_project_and_a_path_both_open(machine, command):
    machine.keep(t := machine.session().turn("Fix the cart"))
    (blog := machine.root / "blog").mkdir()
    for name in (SESSION[:8], machine.store / f"{SESSION}.jsonl", t.write(machine.root / "sent")):
        assert "Fix the cart" in machine.out(command, name, env={"CLAUDE_PROJECT_DIR": blog})
    assert list(blog.iterdir()) == []
