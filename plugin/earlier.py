"""Store one project's earlier sessions, so that the plugin starts with a memory.

This runs in the plugin's environment, after its first build. What it prints goes to `build.log`.
"""

import sys
from pathlib import Path

from projector.projects.batch import Batch, Input
from projector.projects.discover import belongs, own_transcripts
from projector.projects.location import hook_project, project_store


def store_earlier_sessions(folder: Path) -> None:
    store = project_store(hook_project(folder))
    transcripts = own_transcripts(store, folder, in_every_worktree=True)
    found = [Input(each.place, False, each) for each in transcripts if belongs(each, store)]
    batch = Batch(named_store=None)
    batch.run(found, jobs=1, on_result=lambda: None)
    for result in batch.results:
        if result.problem:
            print(store.gate.line(result.problem, 1000))


if __name__ == "__main__":
    store_earlier_sessions(Path(sys.argv[1]))
