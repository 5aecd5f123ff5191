"""What `doctor` finds, and the check that any client's hook needs."""

import os
import shutil
import subprocess
from collections.abc import Iterator
from subprocess import DEVNULL
from typing import Any, Literal, NamedTuple

from projector.install.launcher import is_ephemeral, program_in

INSTALL = "run `project-transcript install`"


class Finding(NamedTuple):
    check: str
    level: Literal["ok", "warning", "problem"]
    detail: str
    fix: str = ""


def check_programs(registered: list[dict[str, Any]]) -> Iterator[Finding]:
    for program in dict.fromkeys(filter(None, map(program_in, registered))):
        if is_ephemeral(program):
            detail = f"{program} is in a runner's cache"
            yield Finding("command", "problem", detail, f"install for good, and {INSTALL}")
        elif version := _version_of(program):
            yield Finding("command", "ok", f"{program} runs ({version})")
        else:
            yield Finding("command", "problem", f"{program} does not run", INSTALL)


def _version_of(program: str) -> str:
    command = shutil.which(os.path.expanduser(os.path.expandvars(program)))
    try:
        printed = subprocess.check_output(
            [command or "", "--version"], stdin=DEVNULL, stderr=DEVNULL, timeout=20
        )
    except (OSError, subprocess.SubprocessError):
        return ""
    return printed.decode("utf-8", "replace").strip()[:60]
