"""One history for both agents, and a handoff in either direction."""

import json
import os

import pytest

from fixtures.builder import SESSION, Transcript
from fixtures.rollouts import THREAD, Rollout, at_a_limit
from tests.machine import snapshot
from tests.projecting import SECRET

OTHER = THREAD[:-1] + "f"


def test_load_finds_a_session_that_no_hook_saw_and_tells_where_it_stopped(machine):
    machine.keep(machine.session().turn("Older work"))
    at_a_limit(str(machine.project), day=1).write(machine.codex)
    Rollout(OTHER, str(machine.root), day=2).user("Another project's").write(machine.codex)
    view = machine.out("load")
    assert view.startswith(f"# Record of Codex session {THREAD}")
    for fact in ("usage limit", "assert 5 == 7", "no tare weight", "[pending] Cover it", "cart.py"):
        assert fact in view
    assert machine.json("load", env={"CODEX_THREAD_ID": THREAD})["session"] == SESSION


def test_list_and_search_tell_the_agents_apart_and_print_ids_that_open(machine):
    machine.file(machine.session().turn("Weigh parcels"))
    at_a_limit(str(machine.project), day=1).write(machine.codex)
    Rollout(OTHER, str(machine.project), day=2).user("Same millisecond").write(machine.codex)
    index = {"id": THREAD, "thread_name": "Shipping fees"}
    (machine.codex / "session_index.jsonl").write_text(json.dumps(index))
    machine.run("--all")
    assert [each["agent"] for each in machine.json("list")] == ["codex", "codex", "claude"]
    (hit,) = machine.json("search", "parcels", "--near", "--agent", "codex")
    assert hit["title"] == "Shipping fees"
    assert len({line.split()[0] for line in machine.out("list").splitlines()}) == 3


@pytest.mark.parametrize(("kept", "rewound"), [(3, [False, True, False]), (0, [True, True, False])])
def test_a_rewind_in_a_new_file(machine, kept, rewound):
    cwd = str(machine.project)
    machine.run(Rollout(cwd=cwd).user("Kept").user("Wrong").write(machine.codex))
    base = {"history_base": {"thread_id": THREAD, "end_ordinal_exclusive": kept}} if kept else {}
    Rollout(cwd=cwd, day=1, **base).user("Right").write(machine.codex, f"_{OTHER}")
    machine.run("load", THREAD)
    prompts = [each for each in machine.bundle(THREAD) if each["type"] == "prompt"]
    assert [each.get("rewound", False) for each in prompts] == rewound
    assert [each.get("line") for each in prompts] == [None, None, 3]


def test_the_turns_before_a_rewind_keep_their_findings_and_their_masks(machine):
    cwd = str(machine.project)
    t = Rollout(cwd=cwd).user("Fix the pool").ran("cat .env", output=f"DB_PASSWORD={SECRET}")
    t.ran(f"./connect {SECRET}").say("The cause is a deadlock in the pool.")
    base = {"thread_id": THREAD, "end_ordinal_exclusive": len(t.records)}
    t.user("Try a sleep").say("A sleep of 5 s hides it for good.").write(machine.codex)
    later = Rollout(cwd=cwd, day=1, history_base=base).user("Order the locks").say("Done.")
    later.write(machine.codex, f"_{OTHER}")
    view = machine.out("load")
    assert "- Person: Fix the pool\n  - Agent: The cause is a deadlock" in view
    assert "hides it" not in view
    assert "./connect ***" in view
    assert SECRET not in view + str(machine.bundle(THREAD))
    assert "agent: The cause" in machine.out("search", "deadlock")


def test_a_fork_has_its_parents_past_and_secrets_but_not_its_future(machine):
    cwd = str(machine.project)
    parent = Rollout(cwd=cwd).user(f"Move to Postgres, the password is {SECRET}")
    parent.records += Rollout(day=2).user("Use SQLite after all").records[1:]
    parent.write(machine.codex)
    fork = Rollout(OTHER, cwd, day=1, forked_from_id=THREAD, history_base={"thread_id": THREAD})
    fork.user("Go on").ran(f"./connect {SECRET}").write(machine.codex)
    view = machine.out("load", OTHER)
    assert "First request: Move to Postgres" in view
    assert "SQLite" not in view
    assert SECRET not in view + str(machine.bundle(OTHER))


@pytest.mark.parametrize("is_codex_later", [True, False])
def test_both_agents_start_in_a_subfolder(machine, is_codex_later):
    machine.repository()
    (web := machine.project / "web").mkdir()
    machine.file(Transcript(cwd=str(web), day=1).turn("Work in Claude Code"))
    Rollout(cwd=str(web), day=2 if is_codex_later else 0).user("In Codex").write(machine.codex)
    Rollout(OTHER, str(machine.project), day=3).user("At the root").write(machine.codex)
    loaded = machine.json("load", "--project", web)["session"]
    assert loaded == (THREAD if is_codex_later else SESSION)


def test_words_find_an_old_session_that_no_hook_saw(machine):
    for day in range(7):
        t = Rollout(f"{THREAD[:-1]}{day}", str(machine.project), day=day)
        os.utime(
            t.user("Other work" if day else "Export invoices").write(machine.codex), (day, day)
        )
    assert machine.json("load", "--find", "invoices")["session"] == f"{THREAD[:-1]}0"


def test_a_remount_after_a_clear_passes_over_a_scripts_run(machine):
    Rollout(cwd=str(machine.project)).user("My own work").write(machine.codex)
    script = Rollout(OTHER, str(machine.project), day=1, source="exec").user("Sum up the diff")
    script.write(machine.codex)
    new = machine.codex / "rollout-new.jsonl"
    assert "My own work" in machine.hook(new, "SessionStart", source="clear")["systemMessage"]


def test_a_file_that_needs_converting_is_told_but_fails_no_rescue(machine):
    machine.file(machine.session().turn("Start"))
    old = at_a_limit().write(machine.codex).with_suffix(".json")
    old.write_text('{"session": {}, "items": []}')
    old.with_suffix(".jsonl").unlink()
    assert "jq" in machine.run("--all").stderr


def test_a_chain_crosses_agents_and_holds_no_copy(machine):
    machine.keep(machine.session().turn("Build the checkout"))
    t = Rollout(cwd=str(machine.project), day=1).user("$loadbundle")
    t.call("exec_command", cmd="project-transcript load")
    t.output(f"Process exited with code 0\nOutput:\n{machine.out('load')}").user("Add refunds")
    machine.hook(t.write(machine.codex), session_id=THREAD)
    assert machine.prompts(THREAD) == ["Add refunds"]
    assert "First request: Build the checkout" in machine.out("load", THREAD)


def test_a_remount_keeps_within_codexs_bytes(machine):
    t = Rollout(cwd=str(machine.project))
    for number in range(300):
        t.user(f"手順 {number} を直してください")
    output = machine.hook(
        t.write(machine.codex), "SessionStart", session_id=THREAD, source="compact"
    )
    assert 5000 < len(output["hookSpecificOutput"]["additionalContext"].encode()) <= 10_000


@pytest.mark.parametrize("scope", [(), ("--user",)])
def test_install_keeps_other_entries_writes_no_trust_and_is_undone(machine, scope):
    hooks = (machine.codex if scope else machine.project / ".codex") / "hooks.json"
    hooks.parent.mkdir(exist_ok=True)
    theirs = {"hooks": [{"type": "command", "command": "notify"}]}
    hooks.write_text(json.dumps({"hooks": {"SessionEnd": [theirs]}}))
    before = snapshot(machine.project) | snapshot(machine.codex)
    assert "trust" in machine.out("install", "--agent", "codex", "--remount", *scope)
    first, ours = json.loads(hooks.read_bytes())["hooks"]["SessionEnd"]
    assert (first, ours["hooks"][0]["timeout"]) == (theirs, 3)
    assert not list(machine.root.rglob("config.toml"))
    assert "once trusted in Codex" in machine.out("doctor")
    machine.run("uninstall", "--agent", "codex", *scope)
    assert snapshot(machine.project) | snapshot(machine.codex) == before
    assert not list(machine.root.rglob("SKILL.md"))
