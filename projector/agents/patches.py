"""The patch syntax that GPT models write, in whichever client they run."""

import posixpath
import re

from projector.agents.events import Call
from projector.base.paths import absolute, is_windows

_PATCHED = r"(?m)^\*\*\* (Add File|Update File|Delete File|Move to): (.+?)\s*$"


def patch_calls(patch: str, cwd: str) -> list[Call]:
    """One for each file. They have no ids yet."""
    _, *pieces = re.split(_PATCHED, patch)
    calls: list[Call] = []
    for verb, path, diff in zip(pieces[::3], pieces[1::3], pieces[2::3], strict=True):
        if verb == "Move to" and calls:
            calls[-1] = calls[-1]._replace(deletes=True)
        tool = "Write" if verb in ("Add File", "Move to") else "Edit"
        calls.append(
            edit_call(tool, located(path, cwd), diff)._replace(deletes=verb == "Delete File")
        )
    return calls


def edit_call(tool: str, path: str, diff: str) -> Call:
    removed, added = ("\n".join(re.findall(rf"(?m)^\{sign}(.*)", diff)) for sign in "-+")
    return Call("", tool, path, removed=removed, added=added)


def located(path: str, cwd: str) -> str:
    """In one spelling, so that a script and its event name a file alike."""
    whole = absolute(path, cwd)
    if is_windows(whole):
        whole = whole.replace("\\", "/")
    return posixpath.normpath(whole) if path else ""
