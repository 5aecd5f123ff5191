"""The hook as the client sees it: it starts a child, and waits only if the client is exiting.

It exits 0 whatever happens, and prints only when a session starts. On PreCompact, any output would
go into the compaction request, and exit 2 would block it. The client waits for every import here,
so only the child knows the agents.
"""

import gc
import json
import os

from projector.base import news
from projector.base.errors import ProjectorError
from projector.hook import detach, log
from projector.hook.event import option, read_event
from projector.projects import terminals

_WORK = "projector.hook.work"
WAIT_SECONDS = 25.0
REMOUNT_WAIT_SECONDS = 28.0  # it is installed with a timeout of 30


def run(arguments: list[str]) -> None:
    """Never returns."""
    try:
        gc.disable()  # the process is short, and makes no cycles worth collecting
        output = _start(arguments)
        while output:
            output = output[os.write(1, output) :]
    except ProjectorError as error:
        log.write(f"hook: {error}")
    except BaseException as error:
        log.write(f"hook: internal error: {type(error).__name__}")
    finally:
        os._exit(0)  # tearing the interpreter down would only take time


def _start(arguments: list[str]) -> bytes:
    log.note_run()
    fields, store = read_event(), option(arguments, "--store")
    job = {
        "event": json.dumps(fields),
        "agent": option(arguments, "--agent"),
        "store": os.path.abspath(os.path.expanduser(store)) if store else "",
        "cwd": _current_folder(),
    }
    name = fields.get("hook_event_name")
    if name == "SessionStart":
        if "--no-remount" in arguments or fields.get("source") not in ("clear", "compact"):
            return _news()
        return detach.run(_WORK, job, REMOUNT_WAIT_SECONDS, is_only_for_output=True)
    is_a_clear = fields.get("reason") == "clear"
    if is_a_clear:
        job["clearing"] = terminals.begin_clear()
    wait = option(arguments, "--wait")
    # A hook that was registered without `--wait` waits for its bundle, as a script may expect.
    goes_on = wait and (is_a_clear or name == "PreCompact")
    detach.run(_WORK, job, 0 if goes_on else _seconds(wait))
    return b""


def _current_folder() -> str:
    try:
        return os.getcwd()
    except OSError:  # a worktree that was just removed
        return os.sep


def _news() -> bytes:
    told = "\n".join(f"project-transcript: {line}" for line in news.take())
    return json.dumps({"systemMessage": told}).encode() + b"\n" if told else b""


def _seconds(given: str) -> float:
    try:
        return min(max(0.0, float(given)), detach.LIMIT_SECONDS)
    except ValueError:
        return WAIT_SECONDS
