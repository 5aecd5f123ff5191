"""Bundles go where the rules say, and nothing can lead a write elsewhere."""

import shutil

import pytest

from fixtures.builder import SESSION, Transcript
from tests.machine import posix_only, snapshot

AT_A_TERMINAL = {"CLAUDE_PROJECT_DIR": None}


def stored_in(root):
    return [
        path.parent
        for path in root.rglob(f"{SESSION}.jsonl")
        if {"projects", "downloads"}.isdisjoint(path.parts)
    ]


@posix_only
def test_the_store_is_private_and_ignores_itself(machine):
    machine.repository()
    machine.keep(machine.session().turn("Start"))
    assert machine.git("status", "--porcelain") == ""
    assert {path.stat().st_mode & 0o077 for path in (machine.store, *machine.store.iterdir())} == {
        0
    }


def test_someone_elses_index_is_left_alone(machine):
    (machine.project / "index.jsonl").write_text('{"mine": 1}')
    before = snapshot(machine.project)
    assert "not our index" in machine.error(
        Transcript().turn("Start").write(machine.root), "--store", "."
    )
    machine.run("list", "--store", ".")
    assert snapshot(machine.project) == before


@pytest.mark.parametrize("name", ["app.py", "train.jsonl", ".env"])
def test_a_folder_with_other_files_given_as_the_store_is_not_hidden_from_git(machine, name):
    (machine.project / name).write_text("{}")
    machine.run(Transcript().turn("Start").write(machine.root), "--store", ".")
    assert (machine.project / "index.jsonl").exists() and not (
        machine.project / ".gitignore"
    ).exists()


def test_at_a_terminal_the_repository_wins_and_else_the_current_folder(machine):
    path, deep = Transcript().turn("Start").write(machine.root), machine.project / "web" / "src"
    deep.mkdir(parents=True)

    def chosen():
        (result,) = machine.json(path, cwd=deep, env=AT_A_TERMINAL)
        return result["bundle"]

    assert chosen() == str(deep / ".claude" / "bundles" / path.name)
    shutil.rmtree(deep / ".claude")
    machine.repository()
    assert chosen() == str(machine.store / path.name)
    (deep.parent / ".claude" / "bundles").mkdir(parents=True)
    assert chosen() == str(machine.store / path.name)


@pytest.mark.parametrize("deleted", [False, True])
def test_a_worktree_counts_as_its_main_checkout(machine, deleted):
    machine.repository()
    worktree = machine.project / ".claude" / "worktrees" / "wt" if deleted else machine.root / "wt"
    machine.git("worktree", "add", worktree)
    if deleted:
        machine.git("worktree", "remove", worktree)
    machine.hook(
        machine.file(Transcript(cwd=str(worktree)).turn("Start")),
        options={"env": {"CLAUDE_PROJECT_DIR": worktree}},
    )
    assert stored_in(machine.root) == [machine.store] and worktree.exists() != deleted


def test_a_transcript_in_claude_codes_folder_goes_to_its_own_project(machine):
    (other := machine.root / "my other.app").mkdir()
    machine.keep(Transcript(cwd=str(other)).turn("Start"))
    assert stored_in(machine.root) == [other / ".claude" / "bundles"]


def test_the_sessions_of_a_project_that_is_gone_go_to_the_users_store(machine):
    machine.keep(Transcript(cwd=str(machine.root / "gone")).turn("Start"))
    assert (
        stored_in(machine.root) == [machine.data / "bundles"]
        and not (machine.root / "gone").exists()
    )
    assert "Start" in machine.out("list", "--all")


def test_a_transcript_from_elsewhere_never_chooses(machine):
    (other := machine.root / "other").mkdir()
    machine.run(Transcript(cwd=str(other)).turn("Start").write(machine.root / "downloads"))
    assert stored_in(machine.root) == [machine.store]


@pytest.mark.parametrize(
    "session", ["../../escape", "/tmp/escape", "a\\b", "index", "NUL", ".", "x" * 300]
)
def test_an_unsafe_session_id_names_no_file(machine, session):
    (path := machine.root / "copy.jsonl").write_bytes(bytes(Transcript(session).turn("Start")))
    assert "unsafe" in machine.error(path)
    assert snapshot(machine.project) == {}


@posix_only
@pytest.mark.parametrize(
    "name", [f"{SESSION}.jsonl", "index.jsonl", ".lock", ".gitignore", ".stamps"]
)
def test_a_planted_link_is_not_followed(machine, name):
    (victim := machine.root / "victim").write_text("mine")
    machine.store.mkdir(parents=True)
    (machine.store / name).symlink_to(victim)
    machine.keep(machine.session().turn("Start"))
    assert victim.read_text() == "mine" and machine.prompts() == ["Start"]


@posix_only
@pytest.mark.parametrize("name", [".claude", ".claude/bundles"])
def test_a_linked_folder_that_leads_outside_is_refused(machine, name):
    (outside := machine.root / "outside").mkdir()
    (machine.project / name).parent.mkdir(exist_ok=True)
    (machine.project / name).symlink_to(outside)
    assert "symbolic link" in machine.error(machine.file(machine.session().turn("Start")))
    assert list(outside.iterdir()) == []
