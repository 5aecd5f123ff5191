"""Copilot CLI's sessions give bundles in the same vocabulary."""

import json
import sqlite3
from contextlib import closing

import pytest

from fixtures.others import CopilotSession
from tests.machine import eventually, snapshot
from tests.projecting import bundle, said


@pytest.fixture
def t(machine):
    return CopilotSession(cwd=str(machine.project)).turn("Add a fee", "The fee is added twice.")


def outcomes(t):
    return [(each.tool, each.target, each.status) for each in bundle(t).actions]


def test_only_the_persons_words_are_prompts(t):
    t.add("user.message", content="A skill's body", source="skill-x").add(
        "hook.start", prompt="Echo"
    )
    t.add("user.message", content="A brief").records[-1]["agentId"] = "sub"
    t.add("tool.user_requested", arguments={"command": "ls"})
    t.add("permission.completed", result={"kind": "denied", "feedback": "Keep it"})
    t.call("ask_user", {"message": "Round how?"}, "User selected: Up")
    assert said(t) == ["Add a fee", "!ls", "Keep it", "Round how? → Up"]
    assert (bundle(t).header.agent, bundle(t).header.unknown) == ("copilot", 0)


def test_how_calls_ended(t):
    t.call("bash", {"command": "make a"}, "no rule\n<shellId: 1 completed with exit code 2>")
    t.call("bash", {"command": "make b"}, "<command started in background with shellId: b>")
    t.call("read_bash", {"shellId": "b"}, "<exited with exit code 0>")
    t.call("apply_patch", "*** Begin Patch\n*** Add File: fee.py\n+x\n*** End Patch")
    t.start("edit", {"path": "tax.py"})
    t.add("permission.completed", toolCallId=t.call_id, result={"kind": "cancelled"})
    t.start("bash", {"command": "make c"}).add("abort")
    assert outcomes(t) == [
        ("Bash", "make a", "failed"),
        ("Bash", "make b", ""),
        ("Write", "fee.py", ""),
        ("Edit", "tax.py", "rejected"),
        ("Bash", "make c", "interrupted"),
    ]


def test_load_finds_it_with_its_title_and_todos_but_never_the_one_that_asks(machine, t):
    path = t.call("sql", {"query": "INSERT INTO todos VALUES ('x')"}).write(
        machine.home / ".copilot"
    )
    with closing(sqlite3.connect(path.with_name("session.db"))) as todos:
        todos.executescript("CREATE TABLE todos AS SELECT 'Cover refunds' title, 'pending' status")
    asker = CopilotSession(2, str(machine.project)).turn("Something newer")
    asker.write(machine.home / ".copilot")
    asking = {"env": {"COPILOT_AGENT_SESSION_ID": asker.session}}
    view = machine.out("load", **asking)
    assert "added twice" in view and "[pending] Cover refunds" in view
    path.with_name("workspace.yaml").write_text("name: 'The shop''s fee'\n")
    assert "Title: The shop's fee" in machine.out("load", **asking)
    assert "added twice" in machine.out("recall", "fee twice")


def test_a_rewind_cuts_the_file_and_the_stored_turns_stay(machine, t):
    machine.run(t.turn("Now the tax").write(machine.home / ".copilot"))
    t.turn("Now the mails")
    del t.records[3:5]
    machine.run(t.write(machine.home / ".copilot"))
    assert machine.prompts(t.session) == ["Add a fee", "Now the tax", "Now the mails"]


def test_its_hook_names_no_transcript_and_may_come_before_the_file(machine, t):
    event = json.dumps({"sessionId": t.session, "cwd": str(machine.project), "reason": "complete"})
    machine.run("hook", "--wait", 0, "--agent", "copilot", stdin=event.encode())
    t.write(machine.home / ".copilot")
    eventually(lambda: not machine.processes() and (machine.store / "index.jsonl").exists())
    assert machine.prompts(t.session) == ["Add a fee"]


@pytest.mark.parametrize("has_its_own", [False, True])
def test_the_entry_of_another_client_does_the_work_unless_it_has_its_own(machine, t, has_its_own):
    if has_its_own:
        machine.run("install", "--agent", "copilot")
    t.write(machine.home / ".copilot")
    event = json.dumps({"hook_event_name": "SessionEnd", "session_id": t.session}).encode()
    machine.run("hook", stdin=event, env={"COPILOT_PROJECT_DIR": machine.project})
    assert (machine.store.exists(), machine.log()) == (not has_its_own, "")


@pytest.mark.parametrize("agent", ["copilot", "opencode"])
def test_uninstall_takes_back_what_install_wrote(machine, agent):
    machine.repository()
    before = snapshot(machine.project)
    assert "loadbundle" in machine.out("install", "--agent", agent)
    assert machine.git("status", "--porcelain") == "" and f"✓ {agent}" in machine.out("doctor")
    assert "/loadbundle" in machine.error("install", "--agent", agent, "--remount")
    machine.run("uninstall", "--agent", agent)
    assert snapshot(machine.project) == before


def test_the_clients_own_answers_and_receipts_are_nobodys_words(machine, t):
    t.call(
        "ask_user", {"message": "Go on?"}, "User responded: The user is not available to respond."
    )
    t.call("task", {"description": "Review"}, "Agent started in background. Tell the user to wait.")
    assert said(t) == ["Add a fee"] and outcomes(t)[-1] == ("Agent", "Review", "unfinished")


def test_the_words_that_refuse_a_plan_are_the_persons(machine):
    t = CopilotSession(1, str(machine.project)).turn(
        "<context>x</context><userRequest>Plan it</userRequest>"
    )
    t.call("exit_plan_mode", {"plan": "# Rewrite"}, "Plan not approved. User feedback: too big")
    machine.run(t.write(machine.home / ".copilot"))
    assert machine.prompts(t.session) == ["Plan it", "too big"]
    assert "plan" not in machine.bundle(t.session)[0]
