"""Run a program as a whole process, under a scratch HOME, and measure it."""

import os
import subprocess
import sys
import sysconfig
from pathlib import Path
from typing import NamedTuple

SCRIPTS = Path(sysconfig.get_path("scripts"))
PROGRAM = SCRIPTS / "project-transcript"

# A child's peak memory starts from its parent's, so a small process starts it and reports.
_METER = """
import os, sys, time
started = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ), 0)
unit = 1 if sys.platform == "darwin" else 1024
print("", time.perf_counter() - started, usage.ru_maxrss * unit, file=sys.stderr)
sys.exit(os.waitstatus_to_exitcode(status))
"""


class Run(NamedTuple):
    output: str
    seconds: float
    megabytes: float


def move_into(folder: Path) -> None:
    """From here on, neither this process nor its children see the person's own folders."""
    for name in [
        name
        for name in os.environ
        if name.startswith(("CLAUDE", "CODEX", "COPILOT", "OPENCODE", "XDG_", "PYTHONDONTWRITE"))
    ]:
        del os.environ[name]
    (folder / "project").mkdir()
    os.environ.update(HOME=str(folder / "home"), CLAUDE_PROJECT_DIR=str(folder / "project"))


def run(*command: str | Path, stdin: str = "", check: bool = True) -> Run:
    metered = [sys.executable, "-S", "-c", _METER, *command]
    done = subprocess.run(metered, input=stdin, capture_output=True, encoding="utf-8", check=check)
    seconds, peak = done.stderr.split()[-2:]
    return Run(done.stdout, float(seconds), int(peak) / 1e6)


def run_peer(transcript: Path, check: bool = True, tokens: int = 2400) -> Run:
    return run(SCRIPTS / "chf", transcript, "--fit", str(tokens), "-o", "-", check=check)
