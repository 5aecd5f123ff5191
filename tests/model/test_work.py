"""What a session did is told once, with its subagents' work, and every command reads that."""

import json
import shutil

import pytest

from fixtures.builder import SESSION, Transcript, session_id
from fixtures.others import CopilotSession, OpenCodeSession
from fixtures.rollouts import THREAD, Rollout, patch

COMMITTED = "[main 12c48f6] Add the fee\n 1 file changed"
WEEK = ("--since", "2026-03-01", "--until", "2026-03-07")


@pytest.fixture
def t(machine):
    return machine.session().user("Charge a fee for shipping")


def commits(machine):
    return [commit for day in machine.json("log", *WEEK) for commit in day["commits"]]


def delegation(machine, session=SESSION):
    (action,) = [each for each in machine.bundle(session) if each.get("tool") == "Agent"]
    return action.get("files"), action.get("commit"), action.get("subjects")


DONE = (["fee.py"], "12c48f6", ["Add the fee"])


def write_child(path, name, child, **meta):
    folder = path.with_suffix("") / "subagents"
    folder.mkdir(parents=True, exist_ok=True)
    (folder / f"agent-{name}.meta.json").write_text(json.dumps(meta))
    (folder / f"agent-{name}.jsonl").write_bytes(bytes(child))
    return folder / f"agent-{name}.jsonl"


def child_of(machine):
    child = Transcript(session_id(7), str(machine.project), isSidechain=True).user("BRIEF")
    return child.read("PEEKED.py").edit("fee.py").bash("git commit -am x", COMMITTED)


def test_a_nested_subagents_edit_and_commit_are_the_sessions(machine, t):
    path = machine.file(t.start("Agent", description="Fee", prompt="BRIEF").result("Done."))
    write_child(path, "a1", Transcript().user("BRIEF"), toolUseId=t.call_id)
    write_child(path, "a2", child_of(machine), parentAgentId="a1")
    machine.run(path)
    assert delegation(machine) == DONE
    assert "PEEKED" not in str(machine.bundle())
    assert "BRIEF" not in str(machine.bundle())
    assert 'Commit 12c48f6 "Add the fee" on main by a subagent' in machine.out("load")
    assert machine.json("search", "--file", "fee.py")[0]["prompt"] == "Charge a fee for shipping"


def test_a_child_that_goes_on_makes_the_session_stale_and_a_damaged_one_costs_itself(machine, t):
    path = machine.file(t.start("Agent", description="Fee").result("Started."))
    write_child(path, "a0", Transcript(), toolUseId=t.call_id).write_bytes(b"\x00{torn")
    write_child(path, "a1", Transcript().user("BRIEF"), toolUseId=t.call_id)
    machine.run(path)
    write_child(path, "a1", child_of(machine), toolUseId=t.call_id)
    assert "12c48f6" in machine.out("load")


def test_a_codex_subagents_work(machine):
    thread, cwd = THREAD[:-1] + "f", str(machine.project)
    source = {"subagent": {"thread_spawn": {"parent_thread_id": THREAD}}}
    child = Rollout(thread, cwd, source=source).user("BRIEF")
    child.call("apply_patch", input=patch("Update File: fee.py")).output("Exit code: 0\nOutput:\n")
    child.ran("git commit -am x", output=COMMITTED).write(machine.codex)
    parent = Rollout(cwd=cwd).user("Charge a fee").call("spawn_agent", message="Fee")
    machine.run(parent.output(json.dumps({"agent_id": thread})).write(machine.codex))
    assert delegation(machine, THREAD) == DONE


def test_a_copilot_subagents_work(machine):
    t = CopilotSession(1, str(machine.project)).turn("Charge a fee")
    task, first = t.start("task", {"description": "Fee"}).call_id, len(t.records)
    t.add("subagent.started", toolCallId=task).call("edit", {"path": "fee.py"})
    t.call("bash", {"command": "git commit -am x"}, f"{COMMITTED}\n<exited with exit code 0>")
    for record in t.records[first:]:
        record["agentId"] = "a1"
    machine.run(t.write(machine.home / ".copilot"))
    assert delegation(machine, t.session) == DONE


@pytest.mark.parametrize("version", [1, 2])
def test_an_opencode_subagents_work(machine, version):
    parent, child = (OpenCodeSession(version, n, str(machine.project)) for n in (1, 2))
    child.turn("BRIEF").call("edit", {"filePath": "fee.py"})
    child.call("bash", {"command": "git commit -am x"}, COMMITTED, exit=0)
    parent.turn("Charge a fee").call("task", {"description": "Fee"}, sessionId=child.session)
    child.write(machine.root / "open.db")
    machine.run(parent.write(machine.root / "open.db"))
    assert delegation(machine, parent.session) == DONE


@pytest.mark.parametrize("command", ["git revert HEAD", "git commit -F -", "./ship.sh"])
def test_a_commit_comes_from_gits_own_line_and_outlives_the_transcript(machine, t, command):
    machine.keep(t.bash(command, COMMITTED))
    shutil.rmtree(machine.claude / "projects")
    assert commits(machine) == [{"id": "12c48f6", "subject": "Add the fee"}]


@pytest.mark.parametrize("again", ["git commit --amend", "git reset --soft HEAD~1 && git commit"])
def test_a_commit_that_was_redone_is_replaced(machine, t, again):
    machine.keep(t.bash("git commit -am wip", "[main 1111111] wip").bash(again, COMMITTED))
    assert [commit["id"] for commit in commits(machine)] == ["12c48f6"]
    assert "1111111" not in machine.out("load")


def test_an_unmarked_fork_did_not_do_its_parents_work(machine, t):
    t.bash("git commit -am x", COMMITTED)
    fork = machine.session(1).turn("Try a flat rate for parcels")
    fork.records[:0] = [record | {"sessionId": fork.session} for record in t.records]
    machine.keep(t, fork)
    assert len(commits(machine)) == 1


@pytest.mark.parametrize(
    ("printed", "state"),
    [
        (" 1111111..12c48f6  main -> main", "last commit 12c48f6, pushed"),
        (" ! [rejected] main -> main (fetch first)", "12c48f6, not pushed: the push was refused"),
    ],
)
def test_the_state_line_says_what_became_of_a_push(machine, t, printed, state):
    machine.keep(t.bash("git commit -am x", COMMITTED).bash("git push | tail", printed))
    assert state in machine.out("load")


def test_finished_work_gets_a_short_view_unless_a_size_is_asked_for(machine, t):
    for n in range(80):
        t.turn(f"Now handle zone {n} of the carrier", f"Zone {n} rounds code c{n} because of r{n}.")
    machine.keep(t.edit("fee.py").bash("git commit -am x", COMMITTED).say("It is committed."))
    assert machine.json("load")["tokens"] <= 1500
    assert machine.json("load", "--budget", 4000)["tokens"] > 1500
    assert machine.json("load", "--max-chars", 12_000)["tokens"] > 1500
    machine.keep(t.user("And refunds").say("Should they return the fee?"))
    assert machine.json("load")["tokens"] > 1500


def test_an_image_alone_is_a_request(machine):
    t = machine.session().user([{"type": "image", "source": {"data": "PAYLOAD"}}]).say("I see.")
    machine.keep(t.turn("Also tidy the imports"))
    assert "First request: [Attached: image]" in machine.out("load")


def test_a_commit_that_is_amended_in_a_rebase_replaces_its_own_original(machine, t):
    t.bash("git commit -am Tax", "[main 1111111] Tax").bash(
        "git commit -am Fee", "[main 2222222] Fee"
    )
    machine.keep(t.bash("git commit --amend", "[detached HEAD 3333333] Tax"))
    assert [commit["id"] for commit in commits(machine)] == ["2222222", "3333333"]


def test_the_outcome_is_the_sentence_about_the_work_and_not_the_last_aside(machine, t):
    said = "Each parcel now has a fee for its weight."
    t.edit("fee.py").bash("git commit -am x", COMMITTED).say(said)
    machine.keep(t.user("Mend the typo").edit("a.md").say("The heading is spelt rightly now."))
    assert machine.json("log", *WEEK)[0]["outcome"] == said


def test_a_commit_that_finds_a_clean_tree_shows_that_the_edits_are_not_waiting(machine, t):
    refusal = "On branch main\nnothing to commit, working tree clean"
    machine.keep(t.edit("fee.py").start("Bash", command="git commit -m Fee").result(refusal, True))
    view = machine.out("load")
    assert "git showed no change in them" in view
    assert "uncommitted" not in view


def test_a_commit_is_not_called_the_last_if_an_unconfirmed_one_follows(machine, t):
    machine.keep(t.bash("git commit -am x", COMMITTED).bash("git commit -q --amend; ls", "fee.py"))
    assert "a commit 12c48f6 was followed by one that is not confirmed" in machine.out("load")


def test_the_state_names_a_commit_in_another_folder_if_there_is_no_other(machine, t):
    machine.keep(t.bash("cd /work/fees && git commit -am x", COMMITTED))
    assert "last commit 12c48f6 in /work/fees" in machine.out("load")


def test_a_file_that_a_status_shows_after_its_commit_is_not_finished(machine, t):
    t.edit("fee.py").bash("git add fee.py && git commit -m x", COMMITTED)
    machine.keep(t.bash("git status --short", " M fee.py").say("It is committed."))
    view = machine.out("load")
    assert "1 edited file uncommitted" in view
    assert "The work is finished" not in view
