"""Work goes from the real Copilot CLI and OpenCode to the real Claude Code, and back."""

import json
import os
import re
import subprocess
import threading
import time
from copy import copy
from pathlib import Path

import pytest

from projector.agents.own_output import view_opening
from tests.client.api import REPLY, MockApi
from tests.client.chat import ChatApi
from tests.client.driver import COMMIT, DELEGATED, FEE, Client, assert_the_subagents_work_is_told
from tests.machine import eventually

pytestmark = pytest.mark.client
PROGRAMS = {
    "copilot": "@github/copilot-linux-*/copilot",
    "opencode-1": "opencode-linux-*/bin/opencode",
    "opencode-2": "@opencode/cli-linux-*/bin/opencode",
}


def follow_the_skill(request):
    """As a model would: it opens the skill, and runs the command that it is told."""
    tools = {each.get("function", {}).get("name") for each in request["tools"]}
    sent = json.dumps(request["messages"][1:])
    told = re.search(r"`([^`]* load[^`]*)`", sent)
    if told and "# Record of" not in sent:
        return "bash" if "bash" in tools else "shell", {"command": told[1], "description": "Load"}
    if "/loadbundle" in sent and not told and "tool_calls" not in sent:
        return "skill", {"skill": "loadbundle"}
    return None


class Other:
    def __init__(self, name, machine, claude, api):
        self.name, self.agent, self.api = name, name.partition("-")[0], api
        self.claude = claude
        modules = Path(os.environ["CLIENT_FOLDER"], "node_modules")
        self.program = next(modules.glob(PROGRAMS[name]))
        address = f"http://127.0.0.1:{api.server_port}/v1"
        ripgrep = next(modules.glob("@openai/codex-*/**/rg"))
        self.environment = {k: v for k, v in claude.environment.items() if "ANTHROPIC" not in k} | {
            "PATH": f"{ripgrep.parent}:{os.defpath}",
            "PWD": str(machine.project),
            "COPILOT_OFFLINE": "true",
            "COPILOT_PROVIDER_BASE_URL": address,
            "COPILOT_MODEL": "claude-sonnet-4.6",
            "COPILOT_AUTO_UPDATE": "false",
            "OPENCODE_DISABLE_MODELS_FETCH": "1",
            "OPENCODE_DISABLE_AUTOUPDATE": "1",
        }
        provider = {"npm": "@ai-sdk/openai-compatible", "options": {"baseURL": address}}
        provider["models"] = {"coder": {"limit": {"context": 200_000, "output": 8000}}}
        settings = {
            ".copilot/config.json": {"trustedFolders": [str(machine.project)]},
            "config/opencode/opencode.json": {
                "model": "mock/coder",
                "enabled_providers": ["mock"],
                "provider": {"mock": provider},
            },
        }
        for path, content in settings.items():
            (machine.home / path).parent.mkdir(parents=True, exist_ok=True)
            (machine.home / path).write_text(json.dumps(content))

    def ask(self, text):
        """Returns what the model was last sent."""
        if self.name == "opencode-2" and text[0] == "/":  # whose `run` takes no command
            return self._typed(text)
        arguments = {
            "copilot": ["--allow-all", "-p", text],
            "opencode-1": ["run", *(["--command", text[1:]] if text[0] == "/" else [text])],
            "opencode-2": ["run", "--standalone", text],
        }[self.name]
        options = {"stdin": subprocess.DEVNULL, "timeout": 100, "check": True}
        subprocess.run([self.program, *arguments], env=self.environment, **options)
        return json.dumps(self.api.requests[-1]["messages"])

    def _typed(self, text):
        time.sleep(1)  # for the last terminal to be gone
        terminal = copy(self.claude)
        terminal.environment = self.environment
        terminal._tmux("new-session", "-d", "-x", "180", "-y", "50", self.program, "--standalone")
        try:
            terminal.wait_for(lambda: "coder" in terminal.screen())
            time.sleep(2)  # it reads its commands after it has drawn itself
            terminal.type(f"{text} ")
            terminal.wait_for(lambda: "# Record of" in json.dumps(self.api.requests[-1]))
            terminal.wait_for(lambda: REPLY in terminal.screen())
        finally:
            terminal._tmux("kill-server")
        return json.dumps(self.api.requests[-1]["messages"])


@pytest.fixture(params=PROGRAMS)
def clients(request, machine):
    machine.repository()
    with MockApi() as messages, ChatApi() as chat:
        chat.answer = follow_the_skill
        for api in (messages, chat):
            threading.Thread(target=api.serve_forever, daemon=True).start()
        claude = Client(machine, messages)
        yield claude, Other(request.param, machine, claude, chat)
        messages.shutdown()
        chat.shutdown()
    assert machine.log() == ""


def test_work_is_handed_to_claude_code_and_back(machine, clients):
    claude, other = clients
    (machine.project / "tax.py").write_text("RATE_OF_THE_FILE = 1\n")
    machine.run("install", "--user")
    machine.run("install", "--agent", other.agent)
    other.ask("Add a shipping fee")
    if other.agent == "copilot":
        eventually(lambda: (machine.store / "index.jsonl").exists())
    claude.print_mode("/loadbundle")
    assert "First request: Add a shipping fee" in claude.api.conversation_with("# Record of")
    with claude.terminal():
        claude.ask("Now round as in x @tax.py does")
    sent = other.ask("/loadbundle")
    assert view_opening("Claude Code") in sent and "@tax.py" in sent
    assert "RATE_OF_THE_FILE" not in sent
    machine.run("--all")
    header, *entries = machine.bundle(machine.json("list", "--agent", other.agent)[0]["session"])
    assert header["loaded"] and "unknown" not in header
    assert [each for each in entries if each["type"] == "prompt"] == []


def test_a_subagents_work_and_report(machine, clients):
    _, other = clients
    brief, file = {"description": "Fee", "prompt": "Write it"}, str(machine.project / "fee.py")
    commit = {"command": COMMIT, "description": "Commit"}
    calls = {
        "copilot": [
            ("task", brief | {"name": "fee", "agent_type": "general-purpose", "mode": "sync"}),
            ("create", {"path": file, "file_text": FEE}),
            ("bash", commit),
        ],
        "opencode-1": [
            ("task", brief | {"subagent_type": "general"}),
            ("write", {"filePath": file, "content": FEE}),
            ("bash", commit),
        ],
        "opencode-2": [
            ("subagent", brief | {"agent": "general"}),
            ("write", {"path": file, "content": FEE}),
            ("shell", commit),
        ],
    }[other.name]
    other.api.answer = lambda request: calls.pop(0) if calls else None
    other.ask(DELEGATED)
    assert_the_subagents_work_is_told(machine)
