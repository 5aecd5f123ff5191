"""Codex's transcripts give bundles in the same vocabulary."""

import json

import pytest

from fixtures.rollouts import THREAD, Rollout, at_a_limit, patch
from projector import ProjectorError
from projector.model.bundle_codec import encode
from tests.projecting import FIXTURES, SECRET, bundle, did, said


def opened(**options):
    return Rollout(**options).user("Start")


def test_the_stored_session_gives_the_bundle_beside_it():
    transcript = (FIXTURES / "codex" / "limit.jsonl").read_bytes()
    assert transcript == bytes(at_a_limit())
    assert encode(bundle(transcript)) == (FIXTURES / "codex" / "limit.expected").read_bytes()


@pytest.mark.parametrize("paginated", [True, False])
def test_only_what_the_person_typed_is_kept(paginated):
    t = Rollout(paginated=paginated).message("user", "# AGENTS.md instructions").user("$loadbundle")
    t.user("# Context from my IDE setup:\n## Active file: a.py\n## My request for Codex:\nFix it")
    t.message("user", "<user_shell_command>\n<command>\nls\n</command><result>a</result>")
    t.call("request_user_input", questions=[{"id": "r", "question": "Round how?"}])
    t.output(json.dumps({"answers": {"r": {"answers": ["Up", "user_note: to cents"]}}}))
    t.event("entered_review_mode").user("Review the changes").event("exited_review_mode")
    assert said(t) == ["Fix it", "!ls", "Round how? → Up; to cents"]


def test_the_first_generation_has_no_envelope():
    context = "<environment_context>\n<cwd>/shop</cwd></environment_context>"
    command = json.dumps({"command": ["bash", "-lc", "cat /shop/a.py"]})
    records = [
        {"id": THREAD, "timestamp": "2025-08-01T09:00:00.000Z", "instructions": None},
        *({"type": "message", "role": "user", "content": text} for text in (context, "Start")),
        {"type": "function_call", "name": "shell", "arguments": command, "call_id": "1"},
        {"type": "function_call_output", "call_id": "1", "output": '{"metadata":{"exit_code":1}}'},
    ]
    transcript = "\n".join(map(json.dumps, records)).encode()
    assert (said(transcript), did(transcript)) == (["Start"], ["Bash cat a.py failed"])


@pytest.mark.parametrize(
    ("output", "status"),
    [
        ("Process exited with code 0\nOutput:\nExit code: 1", ""),
        ("Exit code: 2", "failed"),
        ("Wall time: 1 s\naborted by user", "interrupted"),
        ("exec command rejected by user", "rejected"),
        ("Process running with session ID 7", "unfinished"),
    ],
)
def test_how_a_direct_command_ended(output, status):
    (action,) = bundle(opened().call("exec_command", cmd="make").output(output)).actions
    assert action.status == status


def test_a_poll_ends_the_command_that_it_polls():
    t = opened().call("exec_command", cmd="make", workdir="web")
    t.output("Process running with session ID 7").call("write_stdin", session_id=7)
    assert did(t.output("Process exited with code 1")) == ["Bash cd web && make failed"]


def test_each_file_of_a_patch_is_a_call():
    text = patch("Add File: a.py", "Update File: b.py", "Move to: c.py")
    t = opened().call("shell", command=["apply_patch", text]).output("Exit code: 0")
    assert did(t) == ["Write a.py", "Edit b.py", "Write c.py"]


def test_a_script_that_completes_says_nothing_of_its_commands():
    source = 'await tools.exec_command({cmd: "make"}); // tools.exec_command({cmd: "no"})'
    assert did(opened(paginated=False).script(source).output()) == ["Bash make unknown"]


def test_an_event_confirms_a_scripts_call_even_turns_later_and_adds_a_computed_one():
    source = 'tools.exec_command({cmd: "make"}); tools.exec_command({cmd: `cat ${name}`})'
    t = opened().script(source).ran("cat a.py").output().user("More").ran("make", "failed")
    assert did(t) == ["Bash make failed", "Bash cat a.py"]


def test_a_patch_that_did_not_apply_is_no_edit():
    t = opened().script(f"tools.apply_patch({json.dumps(patch('Update File: a.py'))})")
    assert did(t.output("Script failed\napply_patch verification failed")) == ["Edit a.py failed"]


def test_a_commit_a_delegation_and_a_secret():
    t = opened().call("spawn_agent", task_name="tax", message="Read tax.py\nPAYLOAD").output("{}")
    t.ran(f"API_TOKEN={SECRET} git commit -a", output="[main 12c48f6] Fix")
    assert did(t) == ["Agent tax: Read tax.py", "Bash API_TOKEN=*** git commit -a"]
    assert bundle(t).actions[-1].commit == "12c48f6"


def test_a_rollback_marks_its_turns():
    t = opened(paginated=False).user("Wrong").event("thread_rolled_back", num_turns=1).user("Right")
    assert [prompt.rewound for prompt in bundle(t).prompts] == [False, True, False]


def test_a_torn_line_costs_only_itself():
    first, *others = bytes(opened().user("More")).splitlines(keepends=True)
    transcript = first + others[0][:40] + b"".join(others[1:])
    assert (said(transcript), bundle(transcript).header.damaged) == (["Start", "More"], 1)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (bytes(opened(source={"subagent": "review"})), "subagent"),
        (b'{\n  "session": {"id": "a"},\n  "items": []}', "jq -c"),
    ],
    ids=["subagent", "json"],
)
def test_what_is_not_read_names_its_cause(data, cause):
    with pytest.raises(ProjectorError, match=cause):
        bundle(data)


def test_a_hosts_wrapper_is_removed():
    t = Rollout().user("<system_instruction>\nKeep to the folder.\n</system_instruction>\nFix it")
    assert said(t) == ["Fix it"]


def test_other_tools_can_fail():
    t = opened().call("spawn_agent", message="Review").output("collab spawn failed: limit reached")
    t.call("mcp__tracker__get", id="S-1")
    t.event("mcp_tool_call_end", call_id=t.call_id, result={"Err": "timed out"}).output("[]")
    assert did(t) == ["Agent Review failed", "mcp__tracker__get S-1 failed"]


@pytest.mark.parametrize(
    ("source", "action"),
    [
        ('tools.spawn_agent({message: "Review"}); tools.wait_agent({})', "Agent Review"),
        ('tools.shell_command({command: "npm test"})', "Bash npm test"),
        ('tools.exec_command({workdir: "web", cmd: "make"})', "Bash cd web && make"),
        ('tools.apply_patch("*** Begin Patch\\n" + "*** Update File: a.py\\n")', "Edit a.py"),
        ('for (const [name, cmd] of [["unit tests", "go test"]]) tools.exec_command({cmd})',
         "Bash go test"),
    ],
)  # fmt: skip
def test_a_call_in_a_script_is_stored_as_a_direct_one(source, action):
    assert did(opened(paginated=False).script(source).output()) == [f"{action} unknown"]


def test_a_password_that_a_script_types_is_known():
    t = opened().script(f'tools.mcp__web__type({{element: "Password", text: "{SECRET}"}})')
    assert did(t.ran(f"./login {SECRET}"))[-1] == "Bash ./login ***"


def test_a_patch_between_commands_has_its_own_outcome():
    command = f"mkdir x && apply_patch <<'EOF'\n{patch('Add File: x/a.py')}\nEOF\npytest"
    t = opened().call("exec_command", cmd=command)
    t.output("Process exited with code 1\nOutput:\nSuccess. Updated the following files:")
    assert did(t) == ["Bash mkdir x unknown", "Write x/a.py", "Bash pytest failed"]
