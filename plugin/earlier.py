"""Store one project's earlier sessions, so that the plugin starts with a memory.

This runs in the plugin's environment, after its first build. What it prints goes to `build.log`.
"""

import sys
from pathlib import Path

from projector.base import news
from projector.projects.batch import Batch, every_input
from projector.projects.location import project_at
from projector.store.choices import is_kept

_HOW_TO_KEEP = (
    "the agent's findings go when Claude Code deletes a transcript, usually after 30 days. "
    "To keep them, type: /project-transcript:run keep"
)


def store_earlier_sessions(folder: Path) -> None:
    batch, project = Batch(None), project_at(folder)
    store = batch.homes.of_project(project)
    batch.run(every_input(), jobs=1, only=project)
    for result in batch.results:
        if result.problem:
            print(store.gate.line(result.problem, 1000))
    if not is_kept(store, ""):
        news.post(_HOW_TO_KEEP)


if __name__ == "__main__":
    store_earlier_sessions(Path(sys.argv[1]))
