"""A scratch machine, on which the tests run the real command."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
import time
from contextlib import suppress
from pathlib import Path

import pytest

from fixtures.builder import SESSION, Transcript, session_id
from projector.agents.claude.places import folder_name

PROGRAM = shutil.which("project-transcript", path=sysconfig.get_path("scripts"))
try:
    os.stat(Path(__file__).with_name("missing"))
except FileNotFoundError as error:
    MISSING = error.strerror  # each system has its own words
posix_only = pytest.mark.skipif(
    sys.platform == "win32", reason="needs POSIX signals, links or permissions"
)


def json_lines(path):
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def eventually(condition):
    for _ in range(2400):
        if found := condition():
            return found
        time.sleep(0.05)
    raise AssertionError("it never happened")


def snapshot(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def bound_by_permissions():
    """What to put before a command so that permissions hold for it, which for root they don't."""
    if os.geteuid():
        return ()
    prefix = ("setpriv", "--bounding-set=-dac_override,-dac_read_search", "--inh-caps=-all")
    if not shutil.which("setpriv") or subprocess.run([*prefix, "true"], check=False).returncode:
        pytest.skip("root ignores permissions")
    return prefix


class Machine:
    def __init__(self, root):
        self.root, self.home, self.project = root, root / "home", root / "shop"
        self.claude = self.home / ".claude"
        self.codex = self.home / ".codex"
        self.data = self.home / "data" / "project-transcript"
        for folder in (self.claude, self.project, root / "tmp"):
            folder.mkdir(parents=True)
        self.environment = {
            **dict.fromkeys(("HOME", "USERPROFILE"), self.home),
            **{
                f"XDG_{name.upper()}_HOME": self.home / name for name in ("config", "data", "cache")
            },
            **dict.fromkeys(("TMPDIR", "TEMP"), root / "tmp"),
            "CLAUDE_CONFIG_DIR": self.claude,
            "CODEX_HOME": self.codex,
            "CLAUDE_PROJECT_DIR": self.project,
            "GIT_CONFIG_NOSYSTEM": "1",
            # No test can reach the vocabulary's publisher.
            "PROJECT_TRANSCRIPT_VOCABULARY_URL": (root / "nowhere").as_uri(),
        }

    @property
    def store(self):
        git = self.project / ".git"
        return git / "project-transcript" if git.is_dir() else self.project / ".claude" / "bundles"

    def start(self, *arguments, program=PROGRAM, before=(), env=None, **options):
        """In `env`, None unsets a variable."""
        merged = {
            name: str(value)
            for name, value in {**os.environ, **(env or {})}.items()
            if value is not None
        }
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        return subprocess.Popen(
            [*before, program, *map(str, arguments)], env=merged, **pipes | options
        )

    def run(self, *arguments, code=0, stdin=b"", **options):
        """Checks the exit code, and that the output is UTF-8 without a traceback."""
        with self.start(*arguments, **options) as process:
            out, err = (stream.decode() for stream in process.communicate(stdin, timeout=120))
        assert process.returncode == code and "Traceback" not in err, out + err
        return subprocess.CompletedProcess(arguments, code, out, err)

    def out(self, *arguments, **options):
        return self.run(*arguments, **options).stdout

    def json(self, *arguments, **options):
        return json.loads(self.out(*arguments, "--json", **options))

    def error(self, *arguments, **options):
        return self.run(*arguments, code=1, **options).stderr

    def event(self, transcript, name="SessionEnd", **fields):
        about = {
            "session_id": transcript.stem,
            "transcript_path": str(transcript),
            "cwd": str(self.project),
        }
        return json.dumps({"hook_event_name": name, **about, **fields}).encode()

    def hook(self, transcript, name="SessionEnd", terminal=None, options=None, **fields):
        """Checks that the hook is silent, unless it remounts.

        Then it returns what the hook said.
        """
        event = self.event(transcript, name, **fields)
        done = self.run("hook", stdin=event, **{"env": {"CLAUDE_PID": terminal}} | (options or {}))
        assert not done.stderr and (name == "SessionStart" or not done.stdout)
        return json.loads(done.stdout or "null")

    def session(self, number=None):
        """A transcript of work in this project. A higher number is a later day."""
        return Transcript(
            SESSION if number is None else session_id(number), str(self.project), day=number or 0
        )

    def file(self, transcript):
        """Write it where Claude Code would."""
        return transcript.write(self.claude / "projects" / folder_name(transcript.cwd))

    def keep(self, *transcripts):
        return self.run(*map(self.file, transcripts))

    def bundle(self, session=SESSION):
        return json_lines(self.store / f"{session}.jsonl")

    def prompts(self, session=SESSION):
        return [record["prompt"] for record in self.bundle(session) if record["type"] == "prompt"]

    def rows(self):
        return json_lines(self.store / "index.jsonl")

    def log(self):
        return (
            (self.data / "hook.log").read_text("utf-8") if (self.data / "hook.log").exists() else ""
        )

    def processes(self):
        """The others that have this machine's home, as far as /proc tells."""
        found = []
        for environ in Path("/proc").glob("[0-9]*/environ"):
            with suppress(OSError):
                if f"HOME={self.home}\0".encode() in environ.read_bytes():
                    found.append(int(environ.parent.name))
        return [pid for pid in found if pid != os.getpid()]

    def configure(self, text):
        (self.project / ".claude").mkdir(exist_ok=True)
        (self.project / ".claude" / "project-transcript.toml").write_text(text, "utf-8")

    def git(self, *arguments):
        if not shutil.which("git"):
            pytest.skip("needs git")
        command = [
            "git",
            "-c",
            "user.name=dev",
            "-c",
            "user.email=dev@example.com",
            *map(str, arguments),
        ]
        return subprocess.run(
            command, cwd=self.project, check=True, capture_output=True, text=True
        ).stdout

    def repository(self):
        self.git("init", "--initial-branch", "fix/cart")
        self.git("commit", "--allow-empty", "--message", "Start")

    def without_vocabulary(self):
        """An environment in which an empty package hides tiktoken's plug-in folder."""
        (self.root / "hide" / "tiktoken_ext").mkdir(parents=True, exist_ok=True)
        (self.root / "hide" / "tiktoken_ext" / "__init__.py").touch()
        return {"PYTHONPATH": self.root / "hide"}
