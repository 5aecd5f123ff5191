"""The hook as the client sees it: it notes the event, starts a child, and waits only a little.

It exits 0 whatever happens, and prints only a remount. On PreCompact, any output would go into the
compaction request, and exit 2 would block it. The client waits for every import here, so there are
few, and all are of the standard library or as light.
"""

import gc
import os

from projector.errors import ProjectorError
from projector.hook import log
from projector.hook.event import HookEvent, read_event
from projector.system import detach, terminals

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
    event = noted_event()
    store = option(arguments, "--store")
    job = event | {"store": os.path.abspath(os.path.expanduser(store)) if store else ""}
    job["agent"] = option(arguments, "--agent")
    if event["hook_event_name"] != "SessionStart":
        detach.run("projector.hook.work", job, _seconds(option(arguments, "--wait")))
        return b""
    if (
        "--no-remount" in arguments
        or event["agent_id"]
        or event["source"] not in ("clear", "compact")
    ):
        return b""
    return detach.run("projector.hook.work", job, REMOUNT_WAIT_SECONDS, is_only_for_output=True)


def noted_event() -> HookEvent:
    """A /clear is noted at once, since the next session may start before the child does."""
    log.note_run()
    event = read_event()
    if event["transcript_path"]:
        event["transcript_path"] = os.path.abspath(event["transcript_path"])
    event["project"] = os.path.abspath(os.environ.get("CLAUDE_PROJECT_DIR") or event["cwd"])
    if event["reason"] == "clear":
        cleared = (event["session_id"], event["transcript_path"], event["project"])
        terminals.note_clear(os.environ.get("CLAUDE_PID", ""), *cleared)
    return event


def option(arguments: list[str], name: str) -> str:
    for word, following in zip(arguments, [*arguments[1:], ""], strict=False):
        if word.startswith(f"{name}="):
            return word.removeprefix(f"{name}=")
        if word == name:
            return following
    return ""


def _seconds(given: str) -> float:
    try:
        return min(max(0.0, float(given)), detach.LIMIT_SECONDS)
    except ValueError:
        return WAIT_SECONDS
