"""How often `search` puts the right session first, and what commands cost on a large store.

A file of queries is a JSON list. Each has its `query`, and the `files` that would be right.
"""

import json
import os
import pty
import re
import shutil
import subprocess
import time
from contextlib import chdir
from datetime import datetime, timedelta
from itertools import cycle, islice
from pathlib import Path
from statistics import median

import projector
from benchmarks.scratch import PROGRAM, Run, run
from fixtures.builder import session_id
from projector.model.bundle_codec import encode

_QUERY = "why did the lint check fail after the rebase"
_RUNS = 3
_A_YEAR = timedelta(days=365)
_A_TIME = rb"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d"


def ranks(queries: Path, folder: Path, work: Path) -> list[int | None]:
    """Where the first right session stands for each query, from 0."""
    store = work / "ranked"
    projected = json.loads(run(PROGRAM, folder, "--store", store, "--json").output)
    files = {each["session"]: Path(each["transcript"]).name for each in projected}
    found = []
    for case in json.loads(queries.read_bytes()):
        hits = run(PROGRAM, "search", "--near", "--json", "--store", store, "--", case["query"])
        names = [files[hit["session"]] for hit in json.loads(hits.output)]
        found.append(next((n for n, name in enumerate(names) if name in case["files"]), None))
    return found


def at_scale(transcripts: list[Path], size: int, work: Path) -> dict[str, str]:
    """On copies of these transcripts' bundles, whose own transcripts have expired."""
    store = work / f"copies-{size}"  # each with a cache of its own
    store.mkdir()
    bundles = [projector.project(path) for path in transcripts]
    last = max(bundle.header.ended for bundle in bundles)
    for number, bundle in enumerate(islice(cycle(bundles), size)):
        header = bundle.header
        header.session, header.transcript = session_id(number), ""
        end = last - _A_YEAR * number / size  # with the same times, copies would be forks
        path = store / f"{header.session}.jsonl"
        path.write_bytes(_moved(encode(bundle), end - header.ended))
        written = end.timestamp() + 1  # as the hook would have
        os.utime(path, (written, written))

    def command(*arguments: str) -> Run:
        return run(PROGRAM, *arguments, "--store", store)

    command("list")  # which writes the index
    build = command("search", _QUERY)
    week = ("--since", f"{last - timedelta(days=6):%Y-%m-%d}", "--until", f"{last:%Y-%m-%d}")
    commands = {
        "`search`": ("search", _QUERY),
        "`search --json`": ("search", "lint", "rebase", "--json"),
        "`recall`": ("recall", _QUERY),
        "`list`": ("list",),
        "`list -n 20`": ("list", "-n", "20"),
        "`log` of the last week": ("log", *week),
        "`why FILE:LINE`": ("why", "README.md:1"),
    }
    figures = {"The first search": f"{build.seconds:.2f} s, {build.megabytes:,.0f} MB"}
    with chdir(_repository(work / "repository", last)):
        for name, arguments in commands.items():
            runs = [command(*arguments) for _ in range(_RUNS)]
            seconds, memory = median(r.seconds for r in runs), max(r.megabytes for r in runs)
            figures[name] = f"{seconds:.2f} s, {memory:,.0f} MB"
        waits = [_first_screen(store) for _ in range(_RUNS)]
    figures["`browse`, until its first screen"] = f"{median(waits):.2f} s"
    shutil.rmtree(store)
    return figures


def _moved(bundle: bytes, by: timedelta) -> bytes:
    def later(found: re.Match[bytes]) -> bytes:
        moved = datetime.fromisoformat(found[0].decode()) + by
        return moved.isoformat(timespec="seconds").encode()

    return re.sub(_A_TIME, later, bundle)


def _first_screen(store: Path) -> float:
    """Seconds until it has drawn its list."""
    terminal, end = pty.openpty()
    started, drawn = time.perf_counter(), b""
    command: list[str | Path] = [PROGRAM, "browse", "--store", store]
    with subprocess.Popen(command, stdin=end, stdout=end, stderr=end) as process:
        os.close(end)
        while b"in this project" not in drawn:
            drawn += os.read(terminal, 1 << 16)
        seconds = time.perf_counter() - started
        process.kill()
    os.close(terminal)
    return seconds


def _repository(folder: Path, when: datetime) -> Path:
    """With one commit that no session made, so that every kind of evidence is looked for."""
    if not folder.exists():
        folder.mkdir()
        (folder / "README.md").write_text("Shop\n")
        who = ("-c", "user.name=dev", "-c", "user.email=dev@example.com")
        for words in (["init"], ["add", "."], ["commit", "-m", "Start", f"--date={when}"]):
            subprocess.run(["git", *who, *words], cwd=folder, check=True, capture_output=True)
    return folder
