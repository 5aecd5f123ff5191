"""Each session's sizes, and what is left of it in the bundle, the view and the peer's summary."""

from pathlib import Path
from typing import NamedTuple

from benchmarks.scratch import run_peer
from benchmarks.survival import facts_of, surviving
from projector.agents import name_in
from projector.agents.lookup import transcript_at
from projector.base.budget import Budget
from projector.base.errors import NotASession
from projector.base.tokens import TokenCounter
from projector.extract.grid import GRID
from projector.extract.measure import measure
from projector.projects.project import Project
from projector.projects.stores import chosen_store
from projector.view.gather import view_of


class Session(NamedTuple):
    name: str
    agent: str
    file_bytes: int
    conversation: int
    window: int
    bundle_bytes: int
    bundle: int
    view_bytes: int
    view: int
    peer: int
    # By row of the grid: its tokens in the conversation, and in the bundle.
    rows: dict[str, tuple[int, int]]
    facts: dict[str, int]
    survivors: dict[str, dict[str, int]]


def study(transcript: Path, counter: TokenCounter) -> Session | None:
    """None for a file that is not a session, or has nothing to keep."""
    store = chosen_store(None)
    try:
        measured = measure(transcript_at(transcript), store.settings, counter)
    except NotASession:
        return None
    if not measured.bundle_bytes:
        return None
    facts = facts_of(transcript)
    bundle, peer = measured.bundle, run_peer(transcript, check=False).output
    project = Project(store, counter)
    session = project.with_notes(bundle)
    view, peer_tokens = view_of(session, project), counter.text(peer)
    stored = [
        *(p.prompt for p in bundle.prompts),
        *(a.target for a in bundle.actions),
        *(t.task for t in bundle.tasks),
    ]
    summaries = {
        "bundle": "\n".join(stored),
        "view": view,
        "view at the peer's size": view_of(session, project, Budget(peer_tokens)),
        "peer": peer,
    }
    return Session(
        name=transcript.name,
        agent=name_in(bundle.header),
        file_bytes=measured.file_bytes,
        conversation=measured.found.total(),
        window=bundle.header.window,
        bundle_bytes=measured.bundle_bytes,
        bundle=measured.bundle_tokens,
        view_bytes=len(view.encode()),
        view=counter.text(view),
        peer=peer_tokens,
        rows={row.label: (measured.found[kind], measured.kept[kind]) for kind, row in GRID.items()},
        facts={kind: len(found) for kind, found in facts.items()},
        survivors={name: surviving(facts, text) for name, text in summaries.items()},
    )


def survival_in(summary: str, sessions: list[Session]) -> dict[str, tuple[int, int]]:
    """For each kind of fact: how many this summary kept over all the sessions, and how many there
    were.
    """
    return {
        kind: (
            sum(each.survivors[summary][kind] for each in sessions),
            sum(each.facts[kind] for each in sessions),
        )
        for kind in sessions[0].facts
    }
