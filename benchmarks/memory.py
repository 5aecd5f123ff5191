"""What kept notes take, and how fast `load` and `recall` are with them."""

import json
import os
import shutil
from pathlib import Path
from statistics import median

from benchmarks.scratch import PROGRAM, run, run_peer
from fixtures.builder import Transcript

_QUESTION = "why did the lint check fail after the rebase"


def figures(transcripts: list[Path], padded_bytes: float, work: Path, runs: int) -> dict[str, str]:
    store, largest = work / "kept", max(transcripts, key=os.path.getsize)

    def seconds(*arguments: str, folder: Path = store) -> float:
        run(PROGRAM, *arguments, "--store", folder)
        return median(run(PROGRAM, *arguments, "--store", folder).seconds for _ in range(runs))

    sessions = _kept(transcripts, store)
    sizes = [sum(map(os.path.getsize, store.glob(f"{each}.*"))) for each in sessions.values()]
    loading = seconds("load", sessions[largest])
    peer = median(run_peer(largest).seconds for _ in range(runs))
    padded = _padded(largest, sessions[largest], padded_bytes, work)
    _kept([padded], work / "kept-padded")
    loading_padded = seconds("load", sessions[largest], folder=work / "kept-padded")
    size = padded.stat().st_size / 1e6
    padded.unlink()
    searching, recalling = seconds("search", _QUESTION), seconds("recall", _QUESTION)
    asking = _recall_while_growing(largest, sessions[largest], store, runs)
    return {
        "A session's bundle and notes, median (largest)": (
            f"{median(sizes) / 1e3:,.0f} KB ({max(sizes) / 1e3:,.0f} KB)"
        ),
        "`load` of the largest (to peer)": f"{loading:.2f} s ({loading / peer:.2f})",
        f"The same, padded with payload to {size:,.0f} MB": f"{loading_padded:.2f} s",
        "`search` over all of them": f"{searching:.2f} s",
        "`recall` (to `search`)": f"{recalling:.2f} s ({recalling / searching:.2f})",
        "The same, asked by the largest as it grows": f"{asking:.2f} s ({asking / searching:.2f})",
    }


def _kept(transcripts: list[Path], store: Path) -> dict[Path, str]:
    run(PROGRAM, "keep", "--store", store)
    stored = json.loads(run(PROGRAM, *transcripts, "--store", store, "--json").output)
    return {Path(each["transcript"]): each["session"] for each in stored}


def _padded(transcript: Path, session: str, size: float, work: Path) -> Path:
    """With lines of the client's own, which add nothing to the bundle or the notes."""
    padded = Path(shutil.copy(transcript, work / "padded.jsonl"))
    line = bytes(Transcript(session).note("file-history-snapshot", snapshot="x" * 100_000))
    with open(padded, "ab") as file:
        while file.tell() < size:
            file.write(line)
    return padded


def _recall_while_growing(transcript: Path, session: str, store: Path, runs: int) -> float:
    """After a compaction, so that what came before it is searched."""
    folder = Path.home() / ".claude" / "projects" / "-elsewhere"
    folder.mkdir(parents=True)
    growing = Path(shutil.copy(transcript, folder / f"{session}.jsonl"))
    os.environ["CLAUDE_CODE_SESSION_ID"] = session
    times = []
    for number in range(runs + 1):
        more = Transcript(session, day=999 + number)
        with open(growing, "ab") as file:
            file.write(bytes(more.turn("Go on") if number else more.compact("So far.")))
        if not number:
            run(PROGRAM, growing, "--store", store)
        times.append(run(PROGRAM, "recall", _QUESTION, "--store", store).seconds)
    del os.environ["CLAUDE_CODE_SESSION_ID"]
    shutil.rmtree(folder)
    return median(times[1:])
