"""What `doctor` finds, and the check that any client's hook needs."""

import os
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, Literal, NamedTuple

from projector.setup.launcher import is_ephemeral, program_in

INSTALL = "run `project-transcript install`"


class Finding(NamedTuple):
    check: str
    level: Literal["ok", "warning", "problem"]
    detail: str
    fix: str = ""


def check_programs(registered: list[dict[str, Any]]) -> Iterator[Finding]:
    for program in dict.fromkeys(filter(None, map(program_in, registered))):
        if is_ephemeral(program):
            yield Finding(
                "command",
                "problem",
                f"{program} is in a runner's cache",
                f"install for good, and {INSTALL}",
            )
        elif version := _version_of(program):
            yield Finding("command", "ok", f"{program} runs ({version})")
        else:
            yield Finding("command", "problem", f"{program} does not run", INSTALL)


def _version_of(program: str) -> str:
    command = shutil.which(os.path.expanduser(os.path.expandvars(program)))
    with suppress(OSError, subprocess.SubprocessError):
        if command:
            done = subprocess.run(
                [command, "--version"], stdin=subprocess.DEVNULL, capture_output=True, timeout=20
            )
            return (
                done.stdout.decode("utf-8", "replace").strip()[:60] if not done.returncode else ""
            )
    return ""
