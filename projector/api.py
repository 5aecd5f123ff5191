"""The public functions. Everything that `projector` does not export is private."""

import os
from copy import deepcopy
from pathlib import Path

from projector.agents.lookup import transcript_at
from projector.base.budget import Budget
from projector.base.errors import ProjectorError
from projector.base.settings import Settings, load_settings
from projector.extract.projection import project_file
from projector.masking.gate import Gate
from projector.model.bundle import Bundle
from projector.model.session import masked_session
from projector.projects.discover import synced
from projector.projects.location import terminal_project
from projector.projects.project import Project
from projector.projects.selection import selected
from projector.projects.stores import all_stores, chosen_store
from projector.searching import recall as recalling
from projector.searching.recall import Question
from projector.searching.search import Search, fields_of, find
from projector.store import store
from projector.view.facts import Style
from projector.view.gather import BUDGET, view_of


def project(transcript: str | os.PathLike[str]) -> Bundle:
    """Project a transcript without storing anything. Raises ProjectorError if nothing is kept."""
    projection = project_file(transcript_at(Path(transcript)), _settings())
    if projection.is_empty:
        raise ProjectorError(f"{transcript}: nothing to keep")
    return projection.bundle


def read_bundle(path: str | os.PathLike[str]) -> Bundle:
    """Read a stored bundle, masked by today's rules."""
    bundle = store.read_unmasked(Path(path))
    return masked_session(bundle, None, Gate(_settings().patterns).for_session()).bundle


def render_view(bundle: Bundle, *, budget: int | None = None, max_chars: int | None = None) -> str:
    """The view that `load` prints, within `budget` tokens and `max_chars` UTF-16 units."""
    here = Project(chosen_store(None))
    session = here.with_notes(deepcopy(bundle))
    return view_of(
        session,
        here,
        Budget(BUDGET if budget is None else budget, max_chars),
        Style(may_be_short=budget is None and max_chars is None),
    )


def recall(
    question: str,
    *,
    budget: int = recalling.BUDGET,
    session: str = "",
    since: str = "",
    until: str = "",
    branch: str = "",
    agent: str = "",
    everywhere: bool = False,
) -> list[dict[str, object]]:
    """The passages that answer a question, as `recall --json` gives them."""
    asked = Question(question, selected(since, until, branch, agent, None), session)
    return [
        each._asdict() for each in recalling.recall(_stores(everywhere), asked, budget).excerpts
    ]


def search(
    words: str = "",
    *,
    file: str = "",
    most: int | None = 10,
    since: str = "",
    until: str = "",
    branch: str = "",
    agent: str = "",
    everywhere: bool = False,
) -> list[dict[str, object]]:
    """The sessions that match best, as `search --json --near` gives them."""
    selection = selected(since, until, branch, agent, most)
    asked = Search(words.strip(), file, selection=selection, most_lines=1)
    return [fields_of(hit) for hit in find(synced(_stores(everywhere)), asked)]


def _stores(everywhere: bool) -> list[store.Store]:
    return all_stores(chosen_store(None)) if everywhere else [chosen_store(None)]


def _settings() -> Settings:
    return load_settings(terminal_project())
