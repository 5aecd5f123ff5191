"""`load` picks the session that the person means."""

import os
import time

from fixtures.builder import Transcript, session_id
from projector.projects import terminals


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
    terminals.finish_clear("", "4242424", terminals.Cleared("abc", "", "", time.time()))
    assert terminals.cleared("4242424")[0].session == "abc"
    assert not any("4242424" in path.name for path in machine.data.rglob("*"))
    monkeypatch.setattr(terminals, "EXPIRY_SECONDS", 0)
    assert terminals.cleared("4242424") == []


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


def test_the_persons_session_wins_over_scripts_and_the_future(machine):
    machine.file(machine.session(1).turn("Real work"))
    for number in range(2, 10):
        machine.file(machine.session(number).user("Review it", entrypoint="sdk-py").say("Fine."))
    machine.file(machine.session(9999).turn("From a wrong clock"))
    assert loaded(machine) == session_id(1)


def test_each_worktree_gets_its_own_session_even_after_a_cd(machine):
    machine.repository()
    side = machine.root / "side"
    machine.git("worktree", "add", side)
    machine.keep(machine.session(1).turn("Main work"))
    machine.file(Transcript(session_id(2), str(side), day=2).turn("Side work"))
    assert loaded(machine, "--project", side) == session_id(2)
    assert loaded(machine) == session_id(1)


def test_a_sibling_worktrees_session_is_found_but_not_preferred_once_that_is_removed(machine):
    machine.repository()
    side = machine.root / "side"
    machine.git("worktree", "add", side)
    machine.file(Transcript(session_id(2), str(side), day=2).turn("Side work"))
    assert loaded(machine) == session_id(2)
    machine.keep(machine.session(1).turn("Main work"))
    machine.git("worktree", "remove", side)
    assert loaded(machine) == session_id(1)


def test_an_id_opens_its_session_and_not_one_that_mentions_it(machine):
    (machine.root / "blog").mkdir()
    machine.keep(Transcript(session_id(2), str(machine.root / "blog")).turn("Write"))
    machine.keep(machine.session(1).turn(f"Look at {session_id(2)[:8]}"))
    assert loaded(machine, "--find", session_id(2)[:8]) == session_id(2)


def test_a_renamed_project_is_known_elsewhere_once_it_has_been_used(machine):
    machine.keep(machine.session().turn("Start").edit("a.py"))
    os.chdir(machine.root)
    store = machine.project.rename(machine.root / "store")
    assert machine.json("search", "--file", store / "a.py", env={"CLAUDE_PROJECT_DIR": store})
    assert machine.json("list", "--all", env={"CLAUDE_PROJECT_DIR": machine.home})


def test_a_renamed_project_keeps_its_sessions(machine):
    machine.keep(t := machine.session().turn("Start"))
    os.chdir(machine.root)
    moved = {"CLAUDE_PROJECT_DIR": machine.project.rename(machine.root / "store")}
    machine.file(t.turn("More"))
    (result,) = machine.json("--all", env=moved)
    assert result["bundle"].startswith(str(machine.root / "store"))
    assert "so what follows is of" in machine.out("load", env=moved)


def test_a_folder_that_was_named_outright_hides_nothing(machine):
    machine.session(1).turn("Work").write(machine.claude / "projects" / "my-shop")
    assert loaded(machine) == session_id(1)


def test_a_bare_repositorys_bundles_outlive_its_worktrees(machine):
    machine.repository()
    app = machine.root / "app"
    machine.git("clone", "--bare", ".", app / ".bare")
    for name in ("one", "two"):
        machine.git("-C", app / ".bare", "worktree", "add", app / name)
    old_place = app / "one" / ".claude" / "bundles"
    machine.run(machine.session(1).turn("Earlier").write(machine.root), "--store", old_place)
    path = machine.file(Transcript(session_id(2), str(app / "one")).turn("Later"))
    machine.hook(path, options={"env": {"CLAUDE_PROJECT_DIR": app / "one"}})
    machine.git("-C", app / ".bare", "worktree", "remove", "--force", app / "one")
    assert len(machine.json("list", env={"CLAUDE_PROJECT_DIR": app / "two"})) == 2
