"""`load` picks the session that the person means."""

from fixtures.builder import Transcript, session_id
from projector.store import terminals
from projector.store.store import Store


def loaded(machine, *arguments, **env):
    return machine.json("load", *arguments, env=env)["session"]


def test_with_no_bundles_it_says_so_and_succeeds(machine):
    assert "No bundles" in machine.out("load") and "No bundles" in machine.out("load", "abc")
    assert list(machine.project.iterdir()) == []


def test_by_default_it_is_the_newest_that_is_not_the_current_one(machine):
    machine.keep(*(machine.session(number).turn(f"Task {number}") for number in (3, 1, 2)))
    assert loaded(machine) == session_id(3)
    assert loaded(machine, CLAUDE_CODE_SESSION_ID=session_id(3)) == session_id(2)


def test_a_session_that_the_hook_missed_or_that_has_grown_is_projected_first(machine):
    machine.keep(old := machine.session(1).turn("Old work"))
    machine.file(machine.session(2).turn("Missed work"))
    machine.file(old.turn("Grown since"))
    assert loaded(machine) == session_id(2)
    assert "Grown since" in machine.out("load", session_id(1))


def test_another_project_with_a_like_named_folder_is_not_taken_for_this_one(machine):
    twin = Transcript(cwd=f"{machine.root}-shop").turn("Their work")
    assert machine.file(twin).parent == machine.file(machine.session(1).slash("model")).parent
    assert "No bundles" in machine.out("load")


def test_a_clear_of_an_empty_session_leads_to_the_one_before(machine):
    machine.hook(machine.file(machine.session(1).turn("Real work")), terminal=7, reason="clear")
    machine.hook(machine.file(machine.session(2).slash("clear")), terminal=7, reason="clear")
    machine.keep(machine.session(3).turn("Another terminal's"))
    assert loaded(machine, CLAUDE_PID=7) == session_id(1)


def test_the_note_of_a_clear_is_opaque_and_expires(machine, monkeypatch):
    monkeypatch.setenv("CLAUDE_PID", "4242424")
    terminals.note_clear(store := Store(machine.store), "abc", "")
    assert terminals.last_cleared(store).session == "abc"
    assert not any("4242424" in path.name for path in machine.data.rglob("*"))
    monkeypatch.setattr(terminals, "EXPIRY_SECONDS", 0)
    assert terminals.last_cleared(store) is None


def test_a_session_is_an_id_a_prefix_or_a_title_and_any_doubt_lists_the_candidates(machine):
    first = (
        Transcript("abc-1", str(machine.project))
        .turn("Fix carts")
        .note("custom-title", customTitle="Cart Work")
    )
    machine.keep(first, Transcript("abc-22", str(machine.project)).turn("Fix taxes"))
    assert (loaded(machine, "abc-2"), loaded(machine, "cart work")) == ("abc-22", "abc-1")
    for name, cause in (("abc", "fits 2 sessions"), ("zzz", "no session is called 'zzz'")):
        report = machine.error("load", name)
        assert cause in report and "abc-1" in report and "abc-22" in report
