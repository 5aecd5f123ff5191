"""One repository has one store, and every session of it ends up there."""

import shutil
import subprocess
import sys

import pytest

from fixtures.builder import SESSION, Transcript, session_id
from tests.machine import bound_by_permissions, posix_only, snapshot
from tests.projecting import FIXTURES

FINDING = "The export was slow because the turnip table has no index."
# The real command, killed in place of its nth change to a file.
KILLED = """
import os, sys
left = int(sys.argv.pop(1))
def count(event, _):
    global left
    left -= event in ("os.rename", "os.remove", "os.rmdir")
    if left < 0:
        os._exit(9)
sys.addaudithook(count)
from projector.__main__ import main
main()
"""


@pytest.fixture
def repository(machine):
    machine.repository()


def listed(machine, *options, **more):
    return {each["session"] for each in machine.json("list", *options, **more)}


def stored_in(machine, folder, transcript):
    """With its notes, as an earlier release left it. Its transcript has expired."""
    path = transcript.write(machine.root / "in")
    machine.run(path, "--store", folder)
    machine.run("keep", transcript.session, "--store", folder)
    path.unlink()
    return folder


def elsewhere(machine, number, name="lisbon"):
    return Transcript(session_id(number), str(machine.root / name), day=number)


def test_git_takes_nothing_away_and_the_tree_holds_nothing(machine, repository):
    machine.run("keep")
    machine.hook(machine.file(machine.session().turn("Why is it slow?", FINDING)))
    shutil.rmtree(machine.claude / "projects")
    machine.git("clean", "-ffdx")
    assert [path.name for path in machine.project.iterdir()] == [".git"]
    assert FINDING in machine.out("recall", "turnip")
    assert str(machine.store) in machine.out("doctor", code=1)


def test_earlier_stores_move_in_whole_and_that_is_said_once(machine, repository):
    root = stored_in(
        machine, machine.project / ".claude/bundles", machine.session(1).turn("Root", FINDING)
    )
    web = Transcript(session_id(2), str(machine.project / "web")).turn("Web")
    stored_in(machine, machine.project / "web/.claude/bundles", web)
    stored_in(machine, machine.data / "bundles", machine.session(3).turn("Stranded"))
    stored_in(machine, machine.data / "bundles", elsewhere(machine, 4).turn("A stranger"))
    (root / ".forgotten").write_text(f"{session_id(5)}\n")
    assert "moved 3 sessions" in machine.run("list").stderr
    assert machine.run("list").stderr == ""
    assert listed(machine) == {session_id(n) for n in (1, 2, 3)}
    assert not list(machine.project.glob("**/.claude/bundles"))
    assert FINDING in machine.out("recall", "turnip")
    assert "forgotten" in machine.keep(machine.session(5).turn("Gone")).stdout


def test_the_choice_to_keep_moves_with_the_store(machine, repository):
    machine.run("keep", "--store", machine.project / ".claude/bundles")
    machine.keep(machine.session().turn("Why is it slow?", FINDING))
    assert FINDING in (machine.store / f"{SESSION}.notes.jsonl").read_text()


@pytest.mark.parametrize("sample", ["v1", "notes-v1", "shell-hook"])
def test_a_kill_at_any_point_of_the_move_loses_nothing(machine, repository, sample):
    stored = FIXTURES / "stored" / sample
    sessions = listed(machine, "--store", shutil.copytree(stored, machine.root / "plain"))
    expected = [
        machine.out("show", each, "--store", machine.root / "plain") for each in sorted(sessions)
    ]
    for changes in range(40):
        for folder in (machine.store, machine.home / "cache"):
            shutil.rmtree(folder, ignore_errors=True)
        shutil.copytree(stored, machine.project / ".claude/bundles", dirs_exist_ok=True)
        killed = subprocess.run(
            [sys.executable, "-c", KILLED, str(changes), "list"], capture_output=True, check=False
        )
        assert listed(machine) == sessions
        assert len(list(machine.store.glob("*.notes.jsonl"))) == len(
            list(stored.glob("*.notes.jsonl"))
        )
        if killed.returncode == 0:
            break
    assert changes > 3
    assert [machine.out("show", each) for each in sorted(sessions)] == expected


def test_files_that_git_tracks_are_copied_and_left(machine, repository):
    old = stored_in(machine, machine.project / ".claude/bundles", machine.session().turn("Share"))
    machine.git("add", "--force", *old.glob(f"{SESSION}*"))
    machine.git("commit", "-m", "Share a session")
    assert listed(machine) == {SESSION}
    assert machine.git("status", "--short") == ""
    machine.git("switch", "--detach", "HEAD~1")
    assert listed(machine) == {SESSION}


@posix_only
def test_where_the_git_folder_cannot_be_written_the_answers_are_the_same(machine, repository):
    stored_in(
        machine, machine.project / ".claude/bundles", machine.session().turn("Slow?", FINDING)
    )
    (machine.project / ".git").chmod(0o555)
    sandbox = {"before": bound_by_permissions()}
    assert listed(machine, **sandbox) == {SESSION}
    assert FINDING in machine.out("recall", "turnip", **sandbox)
    assert not machine.store.exists()


def test_the_store_stays_in_the_tree_on_request_and_comes_back(machine, repository):
    machine.keep(machine.session().turn("Start"))
    assert "git clean" in machine.out("install", "--in-tree")
    assert (machine.project / ".claude/bundles" / f"{SESSION}.jsonl").exists()
    assert not machine.store.exists()
    machine.run("install", "--no-in-tree")
    assert machine.prompts() == ["Start"]


def test_a_subfolder_has_the_roots_patterns_and_adds_its_own(machine, repository):
    machine.configure("patterns = ['ACME-[0-9]+']")
    own = machine.project / "web/.claude/project-transcript.toml"
    own.parent.mkdir(parents=True)
    own.write_text("patterns = ['WEB-[0-9]+']")
    machine.keep(Transcript(SESSION, str(machine.project / "web")).turn("See ACME-12 and WEB-34"))
    assert machine.prompts() == ["See *** and ***"]


def test_load_prefers_the_session_of_this_subfolder(machine, repository):
    web = machine.project / "web"
    web.mkdir()
    machine.keep(Transcript(SESSION, str(web)).turn("Web"), machine.session(1).turn("Root"))
    assert machine.json("load", env={"CLAUDE_PROJECT_DIR": web})["session"] == SESSION
    assert machine.json("load")["session"] == session_id(1)


def test_a_session_whose_folder_is_gone_comes_home_by_evidence_alone(
    machine, repository, monkeypatch
):
    machine.git("remote", "add", "origin", "git@forge.example:acme/shop.git")
    monkeypatch.setenv("GIT_COMMITTER_DATE", "2026-03-03T09:14:30Z")
    printed = machine.git("commit", "--allow-empty", "-m", "Round")
    for t in (
        elsewhere(machine, 1).user("Commit").bash("git commit -m Round", printed),
        elsewhere(machine, 2).turn("In the same folder"),
        elsewhere(machine, 3, "oslo")
        .user("Push")
        .bash("git push", "To https://forge.example/acme/shop"),
        elsewhere(machine, 4, "rome")
        .user("PR")
        .note("pr-link", prUrl="https://forge.example/acme/shop/pull/4"),
        elsewhere(machine, 5, "old/shop").turn("Only the name is the same"),
        elsewhere(machine, 9, "bern").user("At another time").bash("git commit -m Round", printed),
    ):
        machine.file(t)
    said = machine.out("--all")
    assert listed(machine) == {session_id(n) for n in (1, 2, 3, 4)}
    assert "No repository was found for 2 sessions" in said
    machine.run("--adopt", machine.root / "old")
    assert session_id(5) in listed(machine)


def test_a_stranded_session_is_adopted_once_its_repository_is_known(machine, repository):
    machine.keep(elsewhere(machine, 1).user("Push").bash("git push", "To forge.example:acme/shop"))
    assert listed(machine) == set()
    machine.git("remote", "add", "origin", "https://forge.example/acme/shop.git")
    assert listed(machine) == {session_id(1)}


def test_a_session_that_worked_here_from_outside_is_found_here_and_listed_once(machine, repository):
    (machine.root / "above").mkdir()
    t = elsewhere(machine, 1, "above").user("Fix the cart")
    machine.keep(t.call("Edit", file_path=str(machine.project / "cart.py")))
    assert listed(machine) == {session_id(1)}
    assert len(machine.json("list", "--all")) == 1
    assert not list(machine.store.glob("*-*.jsonl"))


def test_install_stores_this_projects_sessions_and_keeps_no_notes_unasked(machine, repository):
    machine.file(machine.session().turn("Slow?", FINDING))
    machine.file(elsewhere(machine, 1).turn("A stranger"))
    assert "Stored 1 earlier session" in machine.out("install")
    assert listed(machine, "--all") == {SESSION}
    assert not list(machine.store.glob("*.notes.jsonl"))


def test_a_copied_store_is_taken_in_under_this_projects_rules(machine, repository):
    copy = stored_in(
        machine, machine.root / "laptop", machine.session().turn("See ACME-12", FINDING)
    )
    before = snapshot(copy)
    machine.configure("patterns = ['ACME-[0-9]+', 'turnip']")
    machine.run(copy)
    assert machine.prompts() == ["See ***"]
    assert "the *** table" in (machine.store / f"{SESSION}.notes.jsonl").read_text()
    assert snapshot(copy) == before


@pytest.mark.parametrize("where", ["project", "user"])
def test_of_a_project_that_is_kept_out_nothing_is_stored_or_cached(machine, repository, where):
    if where == "project":
        machine.configure("record = false")
    else:
        settings = machine.home / "config/project-transcript/config.toml"
        settings.parent.mkdir(parents=True)
        settings.write_text(f"exclude = ['{machine.project}']")
    machine.hook(machine.file(machine.session().turn("Plan the zeppelin")))
    for command in (["--all"], ["load"], ["recall", "zeppelin"], ["install"]):
        machine.run(*command)
    holding = [path for path, data in snapshot(machine.root).items() if b"zeppelin" in data]
    assert [path for path in holding if machine.claude not in path.parents] == []


def test_forget_takes_several_reaches_every_copy_and_outlasts_a_sync(machine):
    machine.keep(*(machine.session(n).turn(f"Task {n}") for n in range(3)))
    laptop = shutil.copytree(machine.store, machine.root / "laptop")
    (laptop / ".forgotten").touch()
    shutil.copytree(machine.store, machine.data / "bundles")
    machine.run("forget", session_id(0), session_id(1))
    assert not list(machine.home.rglob(f"bundles/{session_id(0)}*"))
    shutil.copytree(laptop, machine.store, dirs_exist_ok=True)
    assert listed(machine, "--all") == {session_id(2)}
    machine.run("forget", session_id(0))
    assert not (machine.store / f"{session_id(0)}.jsonl").exists()


@pytest.mark.parametrize(
    "words",
    [["keep", "--delete", ""], ["load", "--branch", ""], ["load", "--branch="], ["forget", " "]],
)
def test_an_empty_name_is_wrong_usage(machine, words):
    assert "empty" in machine.run(*words, code=2).stderr


@posix_only
@pytest.mark.parametrize("folder", ["locked", "locked/shop", "x" * 300], ids=lambda name: name[:11])
def test_a_folder_that_is_out_of_reach_counts_as_gone(machine, folder):
    (machine.root / "locked").mkdir(mode=0)
    t = Transcript(cwd=str(machine.root / folder)).turn("Slow?", FINDING).edit("cart.py")
    path, as_a_user = t.write(machine.root), {"before": bound_by_permissions()}
    machine.run(path, **as_a_user)
    assert listed(machine, **as_a_user) == {SESSION}
    assert FINDING in machine.out("read", path, **as_a_user)
    assert "Folder (gone, or on another machine)" in machine.out("load", path, **as_a_user)
