"""The whole loop in the real client: `make test-client`."""

import json
import re
import shutil
import threading
import time

import pytest

from projector.agents.own_output import view_opening
from projector.agents.skills import RECALL
from tests.client.api import REPLY, MockApi
from tests.client.driver import COMMIT, DELEGATED, FEE, Client, assert_the_subagents_work_is_told
from tests.machine import PROGRAM, eventually

pytestmark = pytest.mark.client
WORK = "Rename the coupon field"


@pytest.fixture
def client(machine):
    machine.repository()
    with MockApi() as api:
        threading.Thread(target=api.serve_forever, daemon=True).start()
        yield Client(machine, api)
        api.shutdown()
    assert machine.log() == ""


def stored_session(machine):
    return (machine.store / "index.jsonl").exists() and machine.rows()[0]["session"]


@pytest.mark.parametrize("scope", [(), ("--user",)])
def test_exit_writes_the_bundle(machine, client, scope):
    machine.run("install", *scope)
    session = client.print_mode(WORK)
    eventually(lambda: stored_session(machine))
    assert machine.prompts(session) == [WORK] and machine.rows()[0]["encoding"] == "cl100k_base"
    assert "unknown" not in machine.bundle(session)[0]
    machine.run("doctor")


def test_compact_writes_the_bundle_while_the_session_goes_on(machine, client):
    machine.run("install", "--remount")
    with client.terminal():
        client.ask(WORK)
        assert not stored_session(machine)
        compaction = client.ask("/compact", mark="create a detailed summary")
        client.wait_for(lambda: stored_session(machine))
        assert (
            machine.prompts(session := stored_session(machine)) == [WORK]
            and view_opening("Claude Code") not in compaction
        )
        client.wait_for(lambda: "Remounted session" in client.screen())
        assert view_opening("Claude Code") + session in client.ask("What next?")


@pytest.mark.parametrize("folder", ["tools", "it's my tools", "tools (x86)"])
def test_after_clear_loadbundle_puts_the_view_in_the_next_request(machine, client, folder):
    (machine.root / folder).mkdir()
    machine.run("install", program=shutil.copy(PROGRAM, machine.root / folder))
    with client.terminal():
        client.ask(WORK)
        client.type("/clear")
        session = client.wait_for(lambda: stored_session(machine))
        machine.keep(machine.session(999).turn("Newer work in another terminal"))
        sent = client.ask("/loadbundle", mark=view_opening("Claude Code"))
        assert (
            view_opening("Claude Code") + session in sent
            and f"First request: {WORK}" in sent
            and REPLY in sent
        )
        client.ask("Carry on")
        client.type("/clear")
        client.wait_for(lambda: len(machine.rows()) == 3)
    assert machine.bundle(machine.rows()[1]["session"])[0]["loaded"] == [session]


def test_after_clear_remount_puts_the_view_in_the_next_request(machine, client):
    machine.run("install", "--remount")
    with client.terminal():
        client.ask(WORK)
        client.type("/clear")
        client.wait_for(lambda: "Remounted session" in client.screen())
        sent = client.ask("What next?")
    assert (
        view_opening("Claude Code") + stored_session(machine) in sent
        and f"First request: {WORK}" in sent
    )


def test_a_plan_approved_with_a_cleared_context_is_the_next_sessions_task(machine, client):
    settings = {"showClearContextOnPlanAccept": True, "permissions": {"defaultMode": "default"}}
    (machine.claude / "settings.json").write_text(json.dumps(settings))
    machine.run("install")
    with client.terminal("--permission-mode", "plan"):
        sent = client.ask("Plan the rename")
        file = re.search(r"/[^ ]*/plans/[\w-]+\.md", sent + json.dumps(client.api.requests))[0]
        plan = f"# {WORK}\n\n1. Edit cart.py\n"
        client.api.calls += [("Write", {"file_path": file, "content": plan}), ("ExitPlanMode", {})]
        client.type("Write it down")
        client.wait_for(lambda: "clear context" in client.screen())
        client.press("Enter")
        client.wait_for(lambda: client.api.conversation_with("Implement the following plan"))
        time.sleep(1)
        client.type("/exit")
        client.wait_for(lambda: stored_session(machine) and len(machine.rows()) == 2)
    header = machine.bundle(machine.rows()[1]["session"])[0]
    assert (header["objective"], header["plan"]) == (WORK, WORK)


def clear_and_load_five_times(client):
    with client.terminal():
        for number in range(5):
            client.ask(f"Do task {number}")
            client.type("/clear")
            time.sleep(1)  # the client drops keys while it clears
            sent = client.ask("/loadbundle", mark=f": Do task {number}")
            assert view_opening("Claude Code") in sent


def test_the_plugin_keeps_its_very_first_session_and_loads_after_each_clear(machine, client):
    client.install_plugin()
    session = client.print_mode(WORK)
    eventually(lambda: stored_session(machine))
    assert machine.prompts(session) == [WORK]
    assert machine.rows()[0]["encoding"] == "cl100k_base"
    assert "the plugin" in machine.out("doctor")
    clear_and_load_five_times(client)


def test_a_hook_that_waits_one_second_loads_after_each_clear(machine, client):
    machine.run("install")
    clear_and_load_five_times(client)


FORGOTTEN = "echo migrate turnips --batch 4711"


def forget_a_command_and_call(client, skill):
    client.api.calls.append(("Bash", {"command": FORGOTTEN}))
    sent = client.ask("Migrate them", mark="tool_result")
    assert f"- {skill}: Look up what was said" in sent
    client.ask("Thanks")
    client.ask("/compact", mark="create a detailed summary")
    client.wait_for(lambda: "Compacted" in client.screen())
    assert FORGOTTEN not in client.ask("Carry on")
    client.api.question = "migrate turnips"
    client.api.calls.append(("Skill", {"skill": skill}))
    client.type("Which command was it?")


def recalled(client):
    """No key is pressed meanwhile, so a prompt would keep this from coming."""
    return client.wait_for(
        lambda: FORGOTTEN in (client.api.conversation_with("Which command was it?") or "")
    )


@pytest.mark.parametrize("folder", ["tools", "it's my tools (x86)"])
def test_with_allow_the_skill_recalls_a_compacted_command_unasked(machine, client, folder):
    (machine.root / folder).mkdir()
    machine.run("install", "--allow", program=shutil.copy(PROGRAM, machine.root / folder))
    with client.terminal():
        forget_a_command_and_call(client, RECALL)
        assert recalled(client)


def test_without_allow_the_person_is_asked_before_a_recall(machine, client):
    machine.run("install")
    with client.terminal():
        forget_a_command_and_call(client, RECALL)
        client.wait_for(lambda: "Do you want to proceed?" in client.screen())
        client.press("Enter")
        assert recalled(client)


@pytest.mark.parametrize("allow", [True, False])
def test_the_plugins_skill_recalls_a_compacted_command(machine, client, allow):
    client.install_plugin()
    client.print_mode(WORK)
    eventually(lambda: stored_session(machine))
    if allow:
        program = next(machine.claude.glob("plugins/data/*/env/bin/project-transcript"))
        machine.run("install", "--allow", program=program)
    with client.terminal():
        forget_a_command_and_call(client, f"project-transcript:{RECALL}")
        if not allow:
            client.wait_for(lambda: "Do you want to proceed?" in client.screen())
            client.press("Enter")
        assert recalled(client)


def test_a_subagents_work_and_report(machine, client):
    client.api.calls += [
        ("Agent", {"description": "Fee", "prompt": "Write it", "run_in_background": False}),
        ("Write", {"file_path": str(machine.project / "fee.py"), "content": FEE}),
        ("Bash", {"command": COMMIT}),
    ]
    client.print_mode(DELEGATED, "--allowedTools", "Write,Bash")
    assert_the_subagents_work_is_told(machine)
