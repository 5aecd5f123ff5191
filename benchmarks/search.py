"""How often `search` puts the right session first, and what it costs on a large store.

A file of queries is a JSON list. Each has its `query`, and the `files` that would be right.
"""

import json
import shutil
from itertools import cycle, islice
from pathlib import Path
from statistics import median
from typing import NamedTuple

import projector
from benchmarks.scratch import PROGRAM, Run, run
from fixtures.builder import session_id
from projector.bundle.codec import encode

_QUERY = "why did the lint check fail after the rebase"
_RUNS = 5


class Timing(NamedTuple):
    bundles: int
    build: float
    listing: float
    search: float
    as_json: float
    memory: float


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


def at_scale(transcripts: list[Path], size: int, work: Path) -> Timing:
    """On copies of these transcripts' bundles, whose own transcripts have expired."""
    store = work / "copies"
    store.mkdir()
    bundles = [projector.project(path) for path in transcripts]
    for number, bundle in enumerate(islice(cycle(bundles), size)):
        bundle.header.session, bundle.header.transcript = session_id(number), ""
        (store / f"{bundle.header.session}.jsonl").write_bytes(encode(bundle))

    def command(*arguments: str) -> Run:
        return run(PROGRAM, *arguments, "--store", store)

    command("list")  # which writes the index
    build = command("search", _QUERY).seconds
    commands = (["list"], ["search", _QUERY], ["search", "lint", "rebase", "--json"])
    rounds = [[command(*arguments) for arguments in commands] for _ in range(_RUNS)]
    listing, search, as_json = (
        median(r.seconds for r in runs) for runs in zip(*rounds, strict=True)
    )
    memory = max(each.megabytes for runs in rounds for each in runs[1:])
    shutil.rmtree(store)
    return Timing(size, build, listing, search, as_json, memory)
