"""A store hides and removes what it should, and nothing else."""

import pytest

from fixtures.builder import session_id


def test_a_new_pattern_reaches_the_other_sessions_rows_in_the_index(machine):
    machine.keep(machine.session(1).turn("Open the door with swordfish"))
    machine.configure("patterns = ['swordfish']")
    machine.keep(machine.session(2).turn("Other work"))
    assert [row["objective"] for row in machine.rows()] == ["Open the door with ***", "Other work"]


def test_someone_elses_temporary_file_is_not_tidied_away(machine):
    draft = machine.project / ".tmp-draft"
    draft.write_text("Mine")
    machine.run(machine.file(machine.session().turn("Start")), "--store", machine.project)
    assert draft.exists()


def test_bringing_one_session_back_leaves_the_others_forgotten(machine):
    one, two = (machine.file(machine.session(n).turn(f"Task {n}")) for n in (1, 2))
    machine.run(one, two)
    machine.run("forget", session_id(1))
    machine.run("forget", session_id(2))
    machine.run(one, "--force")
    machine.hook(two)
    assert [row["session"] for row in machine.rows()] == [session_id(1)]


@pytest.mark.parametrize(
    "work", [lambda t: t.edit("a.py"), lambda t: t.todos(Ship="pending")], ids=["action", "task"]
)
def test_a_bundle_with_a_false_prompt_stays_if_it_also_records_work(machine, work):
    machine.keep(work(machine.session().user("Start")))
    before = machine.bundle()
    machine.keep(machine.session().user("Another Claude session sent a message: done"))
    assert machine.bundle() == before
