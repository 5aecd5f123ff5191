"""The grid is the policy: changing a cell changes the bundle."""

import pytest

from fixtures.builder import Transcript
from projector.extract.grid import GRID, Treatment
from projector.model.tools import Kind
from tests.projecting import bundle

GOVERNED = [kind for kind, row in GRID.items() if row.treatment is not Treatment.NO_ROOM]
CALLS = [Kind.READ, Kind.CHANGE, Kind.COMMAND, Kind.AGENT, Kind.PLAN, Kind.TOOL]
LONG = "a text that is longer than twenty characters"


def everything():
    """Each call is made twice, and fails the second time."""
    t = Transcript().slash("model").user(LONG).todos(**{LONG: "pending"})
    fields = dict.fromkeys(("file_path", "command", "description", "plan", "pattern"), LONG)
    for tool in ("Read", "Edit", "Bash", "Agent", "ExitPlanMode", "Grep"):
        t.call(tool, **fields).call(tool, **fields).start(tool, **fields).result(error=True)
    return bundle(t)


def changes_the_bundle(monkeypatch, kind, **cells):
    before = everything()
    monkeypatch.setitem(GRID, kind, GRID[kind]._replace(**cells))
    return everything() != before


@pytest.mark.parametrize("kind", GOVERNED)
def test_a_flipped_verdict(monkeypatch, kind):
    verdict = Treatment.KEEP if GRID[kind].treatment.drops else Treatment.DROP
    assert changes_the_bundle(monkeypatch, kind, treatment=verdict)


@pytest.mark.parametrize("kind", [kind for kind in GOVERNED if not GRID[kind].treatment.drops])
def test_a_lower_limit(monkeypatch, kind):
    assert changes_the_bundle(monkeypatch, kind, chars=20)


@pytest.mark.parametrize("kind", CALLS)
def test_keeping_repeats(monkeypatch, kind):
    assert changes_the_bundle(monkeypatch, kind, treatment=Treatment.KEEP)


@pytest.mark.parametrize("kind", CALLS)
def test_folding_by_status(monkeypatch, kind):
    assert changes_the_bundle(monkeypatch, kind, by_status=not GRID[kind].by_status)
