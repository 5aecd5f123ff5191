"""The handoff in the real Codex client, against a stand-in for the Responses API."""

import json
import os
import re
import subprocess
import threading
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from fixtures.builder import SESSION
from projector.agents.own_output import view_opening
from projector.agents.skills import RECALL
from tests.client.driver import (
    COMMIT,
    DELEGATED,
    FEE,
    KEY,
    Client,
    assert_the_subagents_work_is_told,
)
from tests.machine import PROGRAM, eventually

pytestmark = pytest.mark.client
CONFIG = """
model = "{model}"
model_provider = "mock"
check_for_update_on_startup = false
sandbox_mode = "danger-full-access"
approval_policy = "never"
[model_providers.mock]
name = "mock"
base_url = "http://127.0.0.1:{port}/v1"
wire_api = "responses"
env_key = "MOCK_KEY"
request_max_retries = 0
stream_max_retries = 0
[analytics]
enabled = false
[feedback]
enabled = false
[projects."{project}"]
trust_level = "trusted"
"""


class Responses(BaseHTTPRequestHandler):
    """Runs the command of a skill that it is shown, as a model would, or just replies."""

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        sent = json.dumps(request["input"])
        self.server.requests.append(sent)
        asked = re.search(r"Run `(.*?)`, and read all", sent)
        item = {"type": "message", "role": "assistant", "id": f"msg_{uuid.uuid4().hex}"}
        item["content"] = [{"type": "output_text", "text": "Noted by the mock."}]
        if asked and not any("output" in each for each in request["input"]):
            self.server.commands.append(asked[1])
        if told := re.search(r"run `([^`]+ recall) ", json.dumps(request["input"][-1])):
            self.server.commands.append(f'{told[1]} "{self.server.question}"')
        if self.server.commands:
            given = json.dumps({"cmd": self.server.commands.pop(0), "login": False})
            item = {"type": "function_call", "name": "exec_command", "arguments": given}
            if request["model"] != "gpt-5.5":
                source = f"text((await tools.exec_command({given})).output);"
                item = {"type": "custom_tool_call", "name": "exec", "input": source}
            item["call_id"] = f"call_{uuid.uuid4().hex}"
        if call := self.server.answer(request):
            item = {"type": "function_call", "call_id": f"call_{uuid.uuid4().hex}", **call}
        usage = {"input_tokens": 1000, "output_tokens": 5, "total_tokens": 1005}
        events = {
            "response.created": {"response": {"id": "resp"}},
            "response.output_item.done": {"item": item},
            "response.completed": {"response": {"id": "resp", "usage": usage}},
        }
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        for name, data in events.items():
            self.wfile.write(
                f"event: {name}\ndata: {json.dumps({'type': name, **data})}\n\n".encode()
            )

    def log_message(self, *arguments):
        pass


@pytest.fixture(params=["gpt-5.5", "gpt-6.2-sol"])
def codex(request, machine):
    machine.repository()
    with ThreadingHTTPServer(("127.0.0.1", 0), Responses) as api:
        api.requests, api.commands, api.question = [], [], ""
        api.answer = lambda request: None  # may give a call
        client = Client(machine, api)
        threading.Thread(target=api.serve_forever, daemon=True).start()
        vendored = "node_modules/@openai/codex-*/vendor/*/*/codex"
        client.program = next(Path(os.environ["CLIENT_FOLDER"]).glob(vendored))
        client.environment["MOCK_KEY"] = KEY
        config = CONFIG.format(model=request.param, port=api.server_port, project=machine.project)
        machine.codex.mkdir(exist_ok=True)
        (machine.codex / "config.toml").write_text(config)
        yield client
        api.shutdown()
    assert machine.log() == ""


def execute(codex, *words):
    options = {"stdin": subprocess.DEVNULL, "capture_output": True, "timeout": 60, "check": True}
    subprocess.run([codex.program, "exec", *words], env=codex.environment, **options)


@pytest.mark.parametrize("scope", [(), ("--user",)])
def test_a_claude_code_view_reaches_codex_whose_session_gets_a_bundle(machine, codex, scope):
    machine.keep(machine.session().turn("Rename the coupon field"))
    machine.run("install", "--agent", "codex", *scope)
    codex.trust_hooks()
    execute(codex, "$loadbundle and carry on")
    assert view_opening("Claude Code") + SESSION in codex.api.requests[-1]
    eventually(lambda: len(machine.rows()) == 2)
    header, *entries = machine.bundle(machine.rows()[1]["session"])
    assert (header["agent"], header["loaded"], header["window"]) == ("codex", [SESSION], 1000)
    assert [each.get("prompt") or each["tool"] for each in entries] == [
        "$loadbundle and carry on",
        "Bash",
    ]
    assert "unknown" not in header and "status" not in entries[1]


def sandboxed(machine):
    config = machine.codex / "config.toml"
    text = config.read_text().replace("danger-full-access", "workspace-write")
    # The scratch home lies in the temporary folder, which the sandbox would leave open.
    closed = "exclude_slash_tmp = true\nexclude_tmpdir_env_var = true\n"
    config.write_text(f"{text}[sandbox_workspace_write]\n{closed}")


def test_inside_the_sandbox_a_search_finds_the_agents_replies(machine, codex):
    machine.keep(machine.session().user("Why is it slow?").say("It was the turnip index."))
    sandboxed(machine)
    execute(codex, f"Run `{PROGRAM} search turnip`, and read all of it")
    assert "It was the turnip index." in codex.api.requests[-1]
    assert not list(machine.home.rglob("search/*"))


@pytest.mark.parametrize("flags", [(), ("--allow",), ("--allow", "--user")], ids="".join)
def test_inside_the_sandbox_the_skill_recalls_a_compacted_command(machine, codex, flags):
    forgotten = "echo migrate turnips --batch 4711"
    machine.run("install", "--agent", "codex", *flags)
    sandboxed(machine)
    codex.api.commands.append(forgotten)
    execute(codex, "Migrate them")
    assert RECALL in codex.api.requests[0]
    execute(codex, "-c", "model_auto_compact_token_limit=500", "resume", "--last", "Carry on")
    assert forgotten not in codex.api.requests[-1]
    codex.api.question = "migrate turnips"
    codex.api.commands.append(f"cat {next(machine.root.rglob(RECALL))}/SKILL.md")
    execute(codex, "resume", "--last", "Which command was it?")
    assert forgotten in codex.api.requests[-1]
    # Only a command that the rule has let out of the sandbox can write the cache.
    assert bool(list(machine.home.rglob("search/*"))) == ("--allow" in flags)


@pytest.mark.parametrize("codex", ["gpt-6.2-sol"], indirect=True)
def test_a_subagents_work_and_report(machine, codex):
    def function(name, **given):
        return {"name": name, "namespace": "collaboration", "arguments": json.dumps(given)}

    def script(source):
        return {"type": "custom_tool_call", "name": "exec", "input": source}

    patch = f"*** Begin Patch\n*** Add File: fee.py\n+{FEE}*** End Patch"
    parents = [
        function("spawn_agent", task_name="fee", message="Write it", fork_turns="none"),
        function("wait_agent", timeout_ms=30_000),
    ]
    childs = [
        script(f"await tools.apply_patch({json.dumps(patch)});"),
        script(f"text((await tools.exec_command({json.dumps({'cmd': COMMIT})})).output);"),
    ]

    def answer(request):
        calls = parents if DELEGATED in json.dumps(request["input"]) else childs
        return calls.pop(0) if calls else None

    codex.api.answer = answer
    execute(codex, DELEGATED)
    assert_the_subagents_work_is_told(machine)
