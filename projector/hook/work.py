"""What the hook's child does for each event."""

import hashlib
import json
import os
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from projector import agents
from projector.agents.client import COMPACTION, START, HookEvent
from projector.agents.lookup import find_transcript
from projector.base.errors import ProjectorError, explain
from projector.base.files import can_enter, data_folder, locked, make_private_folder
from projector.base.tokens import TokenCounter
from projector.hook import log
from projector.hook.detach import LIMIT_SECONDS, Job
from projector.masking.gate import Gate
from projector.projects import terminals
from projector.projects.homes import Homes
from projector.projects.location import project_at
from projector.projects.stores import chosen_store
from projector.projects.terminals import Cleared
from projector.store.capture import refresh
from projector.store.choices import choices
from projector.store.stamps import stamp_of
from projector.store.store import Store

REMOUNT_SECONDS = 12.0  # for reading, which leaves time for the view
# A /clear or a compaction that comes mid-reply has records land up to 70 ms after the hook starts.
SETTLE_SECONDS = 0.12
_STALE_LOCK_SECONDS = 24 * 3600


def main(job: Job) -> bytes:
    """What to print, which is nothing except for a remount. Failures go to the log."""
    started, gate, name = time.monotonic(), Gate(), "hook"
    try:
        event = _noted_event(job)
        name = event["name"]
        if name == START and event["cause"] not in ("clear", "compact"):
            return b""
        named = Path(job["store"]) if job["store"] else None
        store = _store_for(event, named)
        gate = store.gate
        if name == START:
            from projector.hook.remount import remount

            return remount(event, store, started + REMOUNT_SECONDS)
        with _turn(event, store) as is_needed:
            if is_needed:
                _project(event, store._replace(patience=LIMIT_SECONDS / 2), started)
        choices()  # which fails if keeping has stopped by damage
    except Exception as error:
        log.write(gate.line(f"{name}: {_described(error)}", 1000))
    return b""


def _noted_event(job: Job) -> HookEvent:
    fields = json.loads(job["event"])
    for name in ("cwd", "transcript_path"):  # the child has left the hook's folder
        if name == "cwd" or fields.get(name):
            fields[name] = os.path.join(job["cwd"], fields.get(name, ""))
    senders = (agent for agent in agents.AGENTS if agent.client.has_sent(fields))
    agent = agents.called(job["agent"]) if job["agent"] else next(senders)
    event = agent.client.event(fields) | {"agent": agent.name}
    if "clearing" in job:
        cleared = Cleared(event["session"], event["transcript"], event["folder"], time.time())
        terminals.finish_clear(
            job["clearing"], event["terminal"] if event["cause"] else "", cleared
        )
    return event


def _store_for(event: HookEvent, named: Path | None) -> Store:
    """A worktree may have been removed before its session ends."""
    project = project_at(Path(event["folder"]))
    is_gone = not named and not can_enter(project)
    if is_gone and (transcript := find_transcript(event["session"], event["transcript"])):
        return Homes(None).by_evidence(transcript)
    return chosen_store(named, project)


@contextmanager
def _turn(event: HookEvent, store: Store) -> Iterator[bool]:
    """One child works on a session and one waits.

    A third is not needed: the second reads it all.
    """
    key = ascii((event["session"], event["transcript"], str(store.folder)))
    name = hashlib.sha256(key.encode()).hexdigest()[:24]
    with ExitStack() as working, ExitStack() as waiting:
        try:
            folder = _lock_folder()
            waiting.enter_context(locked(folder / f"{name}.waiting", 0))
        except ProjectorError:
            yield False
            return
        except OSError:  # the bundle matters more than the locks
            yield True
            return
        working.enter_context(locked(folder / f"{name}.working", LIMIT_SECONDS))
        waiting.close()
        yield True


def _lock_folder() -> Path:
    folder = data_folder() / "children"
    make_private_folder(data_folder())
    make_private_folder(folder)
    for lock in os.scandir(folder):
        with suppress(OSError):
            if time.time() - lock.stat().st_mtime > _STALE_LOCK_SECONDS:
                os.unlink(lock)
    return folder


def _project(event: HookEvent, store: Store, started: float) -> None:
    """Store what is there at once, then look again for what landed meanwhile."""
    counter, problem = TokenCounter(), ""
    may_be_mid_reply = event["cause"] == "clear" or event["name"] == COMPACTION
    settle = float(event.get("lag") or (SETTLE_SECONDS if may_be_mid_reply else 0))
    stamp = None
    for _ in range(3):
        transcript = find_transcript(event["session"], event["transcript"])
        before = stamp
        stamp = stamp_of(transcript, store.settings) if transcript else ""
        if stamp == before:
            break
        if transcript:  # a session in which no prompt was sent has none
            result = refresh(transcript, store, counter)
            problem = f"{result.bundle} is partial: {result.problem}" if result.problem else ""
        time.sleep(max(0.0, started + settle - time.monotonic()))
    if problem:
        raise ProjectorError(problem)


def _described(error: Exception) -> str:
    """An unexpected exception may quote the transcript, so only its type and place are given."""
    if isinstance(error, ProjectorError | OSError):
        return explain(error)
    place, frame = "", error.__traceback__
    while frame:
        place = f"{Path(frame.tb_frame.f_code.co_filename).name}:{frame.tb_lineno}"
        frame = frame.tb_next
    return f"internal error: {type(error).__name__} at {place}"
