"""The hook as the client sees it: it notes the event, starts a child, and waits only a little.

It exits 0 whatever happens, and prints only a remount. On PreCompact, any output would go into the
compaction request, and exit 2 would block it. The client waits for every import here.
"""

import gc
import os

from projector import agents
from projector.agents.client import START, Fields, HookEvent
from projector.base.errors import ProjectorError
from projector.hook import detach, log
from projector.hook.event import option, read_event
from projector.projects import terminals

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
    event = _noted_event(read_event(), option(arguments, "--agent"))
    store = option(arguments, "--store")
    job = event | {"store": os.path.abspath(os.path.expanduser(store)) if store else ""}
    if event["name"] != START:
        detach.run("projector.hook.work", job, _seconds(option(arguments, "--wait")))
        return b""
    if "--no-remount" in arguments or event["cause"] not in ("clear", "compact"):
        return b""
    return detach.run("projector.hook.work", job, REMOUNT_WAIT_SECONDS, is_only_for_output=True)


def _noted_event(fields: Fields, name: str = "") -> HookEvent:
    """A /clear is noted at once, since the next session may start before the child does."""
    senders = (agent for agent in agents.AGENTS if agent.client.has_sent(fields))
    agent = agents.called(name) if name else next(senders)
    event = agent.client.event(fields) | {"agent": agent.name}
    if event["name"] != START and event["cause"] == "clear":
        terminals.note_clear(
            event["terminal"], event["session"], event["transcript"], event["folder"]
        )
    return event


def _seconds(given: str) -> float:
    try:
        return min(max(0.0, float(given)), detach.LIMIT_SECONDS)
    except ValueError:
        return WAIT_SECONDS
