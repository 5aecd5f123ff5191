"""A view is never stale, and never another session's."""

from fixtures.builder import SESSION
from projector.agents.jsonl import lines
from projector.agents.lookup import transcript_at
from projector.base.files import locked
from projector.base.tokens import TokenCounter
from projector.projects.project import Project
from projector.projects.stores import chosen_store
from tests.machine import posix_only


def test_a_locked_store_still_gives_the_fresh_reading(machine):
    machine.keep(t := machine.session().turn("First half"))
    machine.file(t.turn("Second half"))
    with locked(machine.store / ".lock"):
        view = machine.out("load")
    assert "Second half" in view
    assert "was not saved" in view
    assert machine.prompts() == ["First half"]


@posix_only
def test_a_store_that_cannot_be_made_still_gives_a_view(machine):
    machine.file(machine.session().turn("Only half"))
    machine.store.parent.mkdir()
    machine.store.touch()
    assert "Only half" in machine.out("load")


def test_a_file_that_is_now_another_sessions_is_not_quoted(machine):
    export = machine.root / "export.jsonl"
    export.write_bytes(bytes(machine.session().turn("Fix the cart")))
    machine.run(export)
    export.write_bytes(bytes(machine.session(1).turn("Clean up", "Drop the users table?")))
    assert "users table" not in machine.out("load", SESSION)
    assert "has changed" in machine.error("show", SESSION, "--line", 2)
    assert len(machine.rows()) == 1


def test_out_of_time_it_reads_the_end_and_saves_nothing(machine, monkeypatch):
    monkeypatch.setattr(lines, "END_BYTES", 0)
    path = machine.file(machine.session().turn("Start").read("a", "x" * 1_500_000).turn("End"))
    project = Project(chosen_store(None), TokenCounter(), deadline=0)
    project.sync([transcript_at(path)])
    assert [prompt.prompt for prompt in project.open(SESSION).bundle.prompts] == ["End"]
    assert project.open(SESSION).notes is None
    assert "no time" in project.remarks(SESSION)[0]
    assert not machine.store.exists()
