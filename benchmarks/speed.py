"""Time and peak memory of whole processes: the hook and `load` beside the peer, and the commands
on a large store.
"""

import json
import shutil
import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import NamedTuple

from benchmarks import generate
from benchmarks.scratch import PROGRAM, Run, run, run_peer
from fixtures.builder import Transcript, session_id
from projector.agents.claude.client import hook_entry
from projector.agents.claude.places import claude_folder, folder_name
from projector.hook.detach import LIMIT_SECONDS
from projector.projects.location import terminal_project

_LARGE_BYTES = 200e6
_WHOLE = "SessionEnd", ["hook", "--wait=600"]
_INSTALLED = "PreCompact", str(hook_entry("program", windows=False)["command"]).split()[1:]
_SUBAGENTS = 50


class Race(NamedTuple):
    input: str
    megabytes: float
    seconds: float
    wait: float  # the client's on PreCompact, with the command that `install` writes
    memory: float
    load: float  # of the session that the hook has just stored
    load_memory: float
    peer_seconds: float
    peer_memory: float


def race(label: str, transcript: Path, runs: int) -> Race:
    """The two take turns, after one run each to warm the caches. A large file gets one run in all.

    Times are medians, and memory is the highest.
    """
    size = transcript.stat().st_size
    rounds = [
        (*_run_hook(transcript, _WHOLE), *_run_hook(transcript, _INSTALLED), run_peer(transcript))
        for _ in range(1 if size > _LARGE_BYTES else runs + 1)
    ]
    whole, load, wait, _, peer = zip(*rounds[-runs:], strict=True)
    return Race(
        input=label,
        megabytes=size / 1e6,
        seconds=median(each.seconds for each in whole),
        wait=median(each.seconds for each in wait),
        memory=max(each.megabytes for each in whole),
        load=median(each.seconds for each in load),
        load_memory=max(each.megabytes for each in load),
        peer_seconds=median(each.seconds for each in peer),
        peer_memory=max(each.megabytes for each in peer),
    )


def _run_hook(transcript: Path, way: tuple[str, list[str]]) -> tuple[Run, Run]:
    """And then `load`, after the run that does the whole job."""
    name, arguments = way
    event = {"hook_event_name": name, "reason": "other", "transcript_path": str(transcript)}
    with TemporaryDirectory() as store:
        done = run(PROGRAM, *arguments, "--store", store, stdin=json.dumps(event))
        deadline = time.monotonic() + LIMIT_SECONDS
        while not Path(store, ".stamps").exists() and time.monotonic() < deadline:
            time.sleep(0.02)  # the child writes that last
        row = json.loads(Path(store, "index.jsonl").read_bytes())
        bundle = Path(store, f"{row['session']}.jsonl").read_bytes()
        if row["encoding"] == "estimate" or b'"partial":true' in bundle:
            raise RuntimeError(f"the hook did not do the whole job on {transcript}")
        if way is not _WHOLE:
            return done, done
        return done, run(PROGRAM, "load", row["session"], "--store", store)


def joined(transcripts: list[Path], work: Path) -> Path:
    path = work / "joined.jsonl"
    with open(path, "wb") as whole:
        for transcript in transcripts:
            with open(transcript, "rb") as part:
                shutil.copyfileobj(part, whole)
    return path


def at_scale(sessions: int, runs: int) -> dict[str, float]:
    """Seconds for each command.

    `--all` meets this many sessions, and the others twice as many bundles.
    """
    project = str(terminal_project())

    def add_history(first: int) -> float:
        for seed in range(first, first + sessions):
            generate.session(seed, 6, project).write(
                (claude_folder() / "projects") / folder_name(project)
            )
        return run(PROGRAM, "--all").seconds

    def seconds(command: str) -> float:
        return median(run(PROGRAM, *command.split()).seconds for _ in range(runs))

    figures = {f"`--all`, {sessions:,} new sessions": add_history(0)}
    figures[f"`--all`, {sessions:,} unchanged sessions"] = seconds("--all")
    add_history(sessions)
    figures[f"`load`, {2 * sessions:,} bundles"] = seconds("load")
    for seed in range(2 * sessions, 2 * sessions + sessions // 2):
        gone = f"/gone/{seed}"
        generate.session(seed, 6, gone).write(claude_folder() / "projects" / folder_name(gone))
    run(PROGRAM, "--all")
    strays = f"`--all`, those unchanged, and {sessions // 2:,} that belong nowhere"
    return figures | {strays: seconds("--all")}


def with_subagents(megabytes: float, work: Path) -> str:
    """The time and the memory to store a session whose subagents' files have this size."""
    parent = Transcript(session_id(int(megabytes * 1000))).user("Split the work")
    folder = work / parent.session / "subagents"
    folder.mkdir(parents=True)
    child = generate.sized(work, megabytes / _SUBAGENTS)
    for number in range(_SUBAGENTS):
        parent.start("Agent", description=f"Part {number}").result("Done.")
        meta = json.dumps({"toolUseId": parent.call_id})
        (folder / f"agent-{number}.meta.json").write_text(meta)
        # Each call has an id of its own, or it would be taken for a repeat.
        records = child.read_bytes().replace(b"toolu_", b"toolu_%d" % number)
        (folder / f"agent-{number}.jsonl").write_bytes(records)
    done = run(PROGRAM, parent.write(work), "--store", work / f"store-{megabytes}")
    return f"{done.seconds:.2f} s, {done.megabytes:,.0f} MB"
