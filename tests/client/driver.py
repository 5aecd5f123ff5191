"""Drive the real Claude Code client, with an empty environment, in a network that has only
loopback.
"""

import json
import os
import re
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path

from projector.base import vocabulary

ROOT = Path(__file__).parents[2]
KEY = "-".join(["made", "up"] * 5)


class Client:
    def __init__(self, machine, api):
        assert [name for _, name in socket.if_nameindex()] == ["lo"], (
            "run this with `make test-client`"
        )
        subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
        self.machine, self.api = machine, api
        self.program = next(
            Path(os.environ["CLIENT_FOLDER"]).glob(
                "node_modules/@anthropic-ai/claude-code-*/claude"
            )
        )
        self.environment = {
            **{
                name: str(value)
                for name, value in machine.environment.items()
                if name != "CLAUDE_PROJECT_DIR"
            },
            "PATH": os.defpath,
            "TERM": "xterm-256color",
            "LANG": "C.UTF-8",
            "ANTHROPIC_API_KEY": KEY,
            "ANTHROPIC_BASE_URL": f"http://127.0.0.1:{api.server_port}",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        }
        if "PYTHONPATH" in os.environ:  # which may choose the checkout that is tested
            self.environment["PYTHONPATH"] = os.environ["PYTHONPATH"]
        state = {
            "hasCompletedOnboarding": True,
            "customApiKeyResponses": {"approved": [KEY[-20:]]},
            "projects": {str(machine.project): {"hasTrustDialogAccepted": True}},
        }
        (machine.claude / ".claude.json").write_text(json.dumps(state))
        (machine.claude / "settings.json").write_text(
            json.dumps({"permissions": {"defaultMode": "default"}})
        )

    def _run(self, *command):
        options = {
            "stdin": subprocess.DEVNULL,
            "capture_output": True,
            "text": True,
            "timeout": 60,
            "check": True,
        }
        return subprocess.run(
            command, env=self.environment, cwd=self.machine.project, **options
        ).stdout

    def install_plugin(self):
        """From a git URL of this checkout's files. It builds itself from local wheels."""
        copy = self.machine.root / "plugin.git"
        for name in (".claude-plugin", "plugin", "projector"):
            shutil.copytree(ROOT / name, copy / name, ignore=shutil.ignore_patterns("__pycache__"))
        for name in ("pyproject.toml", "README.md"):
            shutil.copy(ROOT / name, copy)
        for words in (["init"], ["add", "."], ["commit", "--message", "Plugin"]):
            self.machine.git("-C", copy, *words)
        (vocabulary_file := self.machine.root / "vocabulary").write_bytes(vocabulary.find())
        self.environment |= {
            "PATH": f"{sys.base_prefix}/bin:{os.defpath}",
            "PIP_NO_INDEX": "1",
            "PIP_FIND_LINKS": str(Path(os.environ["CLIENT_FOLDER"], "wheels")),
            "PROJECT_TRANSCRIPT_VOCABULARY_URL": vocabulary_file.as_uri(),
        }
        self.environment.pop("PYTHONPATH", None)
        url = "http://127.0.0.1/plugin.git"  # the client takes no file URL, so git is redirected
        self.machine.git("config", "--global", f"url.{copy.as_uri()}.insteadOf", url)
        self._run(self.program, "plugin", "marketplace", "add", url)
        self._run(self.program, "plugin", "install", "project-transcript@project-transcript")

    def print_mode(self, prompt, *options):
        """One prompt, then exit. Returns the session's id."""
        printed = self._run(self.program, "-p", prompt, "--output-format", "json", *options)
        return json.loads(printed)["session_id"]

    def _tmux(self, *arguments):
        return self._run("tmux", "-S", "../tmux", *arguments)

    def screen(self):
        return self._tmux("capture-pane", "-p")

    @contextmanager
    def terminal(self, *arguments):
        self._tmux("new-session", "-d", "-x", "180", "-y", "50", self.program, *arguments)
        try:
            self.wait_for(lambda: "❯" in self.screen())
            self._tmux("send-keys", "Escape")
            time.sleep(1)
            yield
        finally:
            with suppress(subprocess.CalledProcessError):  # the client may have exited
                self._tmux("kill-server")

    def trust_hooks(self):
        """As the person would, in the dialog that Codex opens with."""
        self._tmux("new-session", "-d", "-x", "180", "-y", "50", self.program, "--no-daemon")
        try:
            option = self.wait_for(lambda: re.search(r"(\d)\. Trust all", self.screen()))
            self.press(option[1])
            self.press("Enter")
            self.wait_for(
                lambda: "trusted_hash" in (self.machine.codex / "config.toml").read_text()
            )
        finally:
            self._tmux("kill-server")

    def press(self, key):
        time.sleep(1)  # a dialog ignores keys as it opens
        self._tmux("send-keys", key)

    def type(self, text):
        self._tmux("send-keys", "-l", text)
        time.sleep(0.5)
        self._tmux("send-keys", "Enter")

    def ask(self, text, mark=None):
        """Type, and return the messages that the API then got."""
        self.type(text)
        sent = self.wait_for(lambda: self.api.conversation_with(mark or text))
        time.sleep(1)
        return sent

    def wait_for(self, condition):
        for _ in range(300):
            if found := condition():
                return found
            time.sleep(0.1)
        raise AssertionError(f"gave up waiting at this screen:\n{self.screen()}")


DELEGATED = "Charge a fee for shipping"
FEE = "fee = weight * rate_per_kilo\n"
COMMIT = "git add fee.py && git -c user.name=dev -c user.email=dev@example.com commit -m Fee"


def assert_the_subagents_work_is_told(machine):
    view = machine.out("load")
    assert "Files changed and committed\n- ./: fee.py" in view
    assert re.search('Commit .* "Fee" .*by a subagent', view)
    assert "Subagent's report" in machine.out("read")
    (found,) = machine.json("why", "fee.py:1")
    assert (found["prompt"], found["how"]) == (DELEGATED, "lines")
