"""Forms of Codex's desktop app, and files that Codex has compressed or migrated."""

import json
import sys

import pytest

from fixtures.rollouts import THREAD, Rollout
from tests.projecting import bundle, said

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

COMMENTS = json.dumps([{"text": "remove the log", "annotation": "keep it"}])
TALK = "<transcript_delta>assistant: Yes?\nuser: um, add a fee</transcript_delta>"


@pytest.mark.parametrize(
    ("message", "kept"),
    [
        ('<heartbeat id="1"><instructions>Poll</instructions></heartbeat>', []),
        ("<codex_delegation><input>Look at tax.py</input></codex_delegation>", []),
        (f"<realtime_delegation><input>Add a fee &amp; tax</input>{TALK}", ["Add a fee & tax"]),
        (f"<realtime_delegation><source>end</source><input>x</input>{TALK}", ["um, add a fee"]),
        (
            f"# Notes\n<response-annotations>{COMMENTS}</response-annotations>\n## My request:\nGo",
            ["remove the log → keep it", "Go"],
        ),
        (
            "# Browser comments:\n## Comment 1\nComment:\nToo wide\n\n## My request:\nMend it",
            ["Mend it\nToo wide"],
        ),
        ("# Review findings:\n## 1\nComment:\n[P1] Slow\n## My request:\nMend it", ["Mend it"]),
        (
            "# Files mentioned:\n## Pasted text.txt: /a/p.txt\n## My request for Codex:\n",
            ["[Pasted text, in /a/p.txt]"],
        ),
    ],
)
def test_only_the_persons_own_words_are_kept(message, kept):
    assert said(Rollout().user("Start").user(message)) == ["Start", *kept]


def test_the_answer_to_a_timer_is_not_the_agents_last_message(machine):
    t = Rollout().user("Start").say("Shall I round up?").user("<heartbeat></heartbeat>")
    view = machine.out("load", t.say("<heartbeat>Quiet</heartbeat>").write(machine.root))
    assert "last message (L4): Shall I round up?" in view and "Quiet" not in view


def test_a_review_alone_hands_over_its_findings(machine):
    found = {"findings": [{"title": "Fees are doubled", "body": "Because both callers add one."}]}
    t = Rollout().event("entered_review_mode", user_facing_hint="current changes")
    path = t.event("exited_review_mode", review_output=found).write(machine.root)
    assert "Fees are doubled: Because both callers add one." in machine.out("load", path)


@pytest.mark.parametrize("kind", ["realtime_item", "security_risk_score", "dynamic_tools_updated"])
def test_a_known_record_is_no_drift(kind):
    assert bundle(Rollout().user("Start").add(kind)).header.unknown == 0


def test_a_migrated_file_keeps_the_commands_of_its_scripts():
    source = 'for (const cmd of ["git status -s"]) await tools.exec_command({cmd});'
    t = Rollout(cli_version="0.144.1").user("Start").script(source).output()
    assert [action.target for action in bundle(t).actions] == ["git status -s"]


@pytest.mark.parametrize("is_whole", [True, False])
def test_a_compressed_transcript_is_read_or_is_no_worse_than_gone(machine, is_whole):
    t = Rollout(cwd=str(machine.project)).user("Add a fee").say("The fee is added twice.")
    path = t.write(machine.codex)
    machine.run("--all")
    packed = zstd.compress(path.read_bytes())
    path.with_suffix(".jsonl.zst").write_bytes(packed if is_whole else packed[:4] + b"\xff" * 99)
    path.unlink()
    view = machine.out("load", THREAD)
    assert "Add a fee" in view and ("added twice" in view) == is_whole


def test_a_task_from_another_thread_is_in_the_view_but_is_no_prompt(machine):
    t = Rollout(cwd=str(machine.project))
    t.user("<codex_delegation><input>Port the fee table</input></codex_delegation>").say("On it.")
    t.user("Too wide<in-app-browser-context>PAYLOAD</in-app-browser-context>")
    machine.run(t.write(machine.codex))
    assert machine.prompts(t.thread) == ["Too wide"]
    assert "(from another session) Port the fee table" in machine.out("load", t.thread)
