"""What other projects' sessions in Copilot CLI and OpenCode add to `load`."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path
from statistics import median

from benchmarks.scratch import PROGRAM, run
from fixtures.others import CopilotSession, OpenCodeSession
from projector.agents.opencode.places import OpenCodePlaces
from projector.projects.location import terminal_project

_ROW_BYTES = 1_000_000


def figures(sessions: int, megabytes: int, runs: int) -> dict[str, str]:
    """Each time, it loads this project's one short OpenCode session."""

    def loading() -> str:
        done = [run(PROGRAM, "load") for _ in range(runs + 1)][1:]
        return f"{median(r.seconds for r in done):.2f} s, {max(r.megabytes for r in done):,.0f} MB"

    OpenCodeSession(1, 0, str(terminal_project())).turn("Add a fee").write(
        OpenCodePlaces().folder() / "opencode.db"
    )
    found, copilot = {"No other sessions": loading()}, Path.home() / ".copilot"
    for number in range(1, sessions + 1):
        CopilotSession(number, f"/work/{number % 50}").turn("Elsewhere").write(copilot)
    found[f"{sessions:,} in Copilot CLI"] = loading()
    shutil.rmtree(copilot)
    with closing(sqlite3.connect(OpenCodePlaces().folder() / "opencode.db")) as opened, opened:
        for number in range(1, sessions + 1):
            OpenCodeSession(1, number, f"/work/{number % 50}").turn("Elsewhere").insert(opened)
    found[f"{sessions:,} in OpenCode"] = loading()
    with closing(sqlite3.connect(OpenCodePlaces().folder() / "opencode.db")) as opened:
        opened.execute("CREATE TABLE event (data BLOB)")
        for _ in range(megabytes):
            with opened:
                opened.execute("INSERT INTO event VALUES (zeroblob(?))", [_ROW_BYTES])
    found[f"Those, in a database of {megabytes:,} MB"] = loading()
    shutil.rmtree((OpenCodePlaces().folder() / "opencode.db").parent)
    shutil.rmtree(terminal_project() / ".claude")
    return found
