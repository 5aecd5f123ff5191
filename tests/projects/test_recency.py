"""The newest session is the one that was at work last, whenever it began."""

import pytest

from fixtures.builder import Transcript, session_id
from projector.projects.project import Project
from projector.store.store import Store


@pytest.fixture(autouse=True)
def stored(machine):
    resumed = machine.session(1).turn("Fix the tax")
    days_later = Transcript(resumed.session, resumed.cwd, day=5).turn("Back to the tax")
    resumed.records += days_later.records
    machine.keep(resumed, machine.session(3).turn("Draw a logo"), machine.session(2).turn("Ship"))


def test_load_takes_the_session_that_ended_last(machine):
    assert machine.json("load")["session"] == session_id(1)


def test_the_candidates_for_an_unknown_name_come_newest_first(machine):
    _, *candidates = machine.error("show", "nothing-like-it").splitlines()
    assert [line.split()[0] for line in candidates] == [session_id(n)[:8] for n in (1, 3, 2)]


def test_a_stores_headers_come_newest_first(machine):
    found = list(Project(Store(machine.store)).headers())
    assert [header.session for header in found] == [session_id(n) for n in (1, 3, 2)]
