"""What `browse` lists and shows, and how it starts a client. Nothing here draws."""

import os
import shutil
from collections.abc import Iterator, Sequence
from heapq import merge
from pathlib import Path
from typing import NamedTuple

from rich.console import Group, RenderableType
from rich.text import Text

from projector import agents
from projector.agents import Agent
from projector.base.errors import ProjectorError
from projector.base.files import NAME, can_enter, write_atomically
from projector.base.launcher import in_own_shell, own_program
from projector.base.text import Progress
from projector.conversation.blocks import conversation_of
from projector.conversation.markdown import at_a_terminal
from projector.conversation.page import as_page
from projector.model.bundle import Header, short_id
from projector.projects.project import Project
from projector.projects.selection import Selection
from projector.searching.search import Search, find
from projector.store.store import Store
from projector.view.facts import Style
from projector.view.gather import view_of

_MOST_HITS = 100
_MOST_BLOCKS = 200  # of a conversation, in the pane


class Row(NamedTuple):
    store: Store
    header: Header
    name: str
    match: int = 0  # the line at which the search's words were found


class Launch(NamedTuple):
    arguments: list[str]
    folder: Path


def newest(stores: Sequence[Store]) -> Iterator[Row]:
    def rows_of(project: Project) -> Iterator[Row]:
        return (Row(project.store, each, project.label(each)) for each in project.headers())

    lists = [rows_of(Project(store)) for store in stores]
    return merge(*lists, key=lambda row: row.header.ended, reverse=True)


def matching(stores: Sequence[Store], words: str, progress: Progress) -> Iterator[Row]:
    search = Search(words, selection=Selection(most=_MOST_HITS))
    for hit in find([Project(store) for store in stores], search, progress):
        match = next((line.pointer for line in hit.lines if line.pointer), 0)
        yield Row(hit.project.store, hit.header, hit.label, match)


def preview(row: Row, as_conversation: bool) -> RenderableType:
    project = Project(row.store)
    session = project.open(row.header.session)
    if not as_conversation:
        return Text(view_of(session, project, style=Style(may_be_short=True)))
    conversation = conversation_of(session, row.store)
    blocks = conversation.blocks
    start = max((n for n, block in enumerate(blocks) if 0 < block.line <= row.match), default=0)
    shown = conversation._replace(blocks=blocks[start : start + _MOST_BLOCKS])
    pieces = list(at_a_terminal(shown))
    if len(shown.blocks) < len(blocks):
        pieces.append(Text(f"\n`{NAME} read {short_id(session.id)}` has all of it.", "dim"))
    return Group(*pieces)


def save_page(row: Row) -> Path:
    session = Project(row.store).open(row.header.session)
    path = Path.cwd() / f"{session.id}.html"
    write_atomically(path, as_page(conversation_of(session, row.store), row.header.cwd))
    return path


def resuming(row: Row) -> Launch | None:
    """None if its transcript has expired, or its folder is gone."""
    way = Project(row.store).way_to_resume(row.header)
    return _launch(*way) if way else None


def installed_agents() -> list[Agent]:
    return [agent for agent in reversed(agents.AGENTS) if shutil.which(agent.client.start[0])]


def fresh_start(row: Row, agent: Agent) -> Launch:
    """The agent is told to load the view. In a prompt, each @name of it would attach a file."""
    folder = Path(row.header.cwd)
    if not folder.is_absolute() or not can_enter(folder):
        folder = row.store.project or Path.cwd()
    load = f"{in_own_shell(own_program())} load {row.header.session}"
    if not row.store.project:
        load += f" --store {in_own_shell(str(row.store.folder)).removeprefix('& ')}"
    prompt = f"Run `{load}` and read all of it. Say where that work stands, then wait for me."
    return _launch([*agent.client.start, prompt], folder)


def _launch(arguments: list[str], folder: Path) -> Launch:
    program = shutil.which(arguments[0])
    if program is None:
        raise ProjectorError(f"`{arguments[0]}` is not on the PATH")
    return Launch([os.path.abspath(program), *arguments[1:]], folder)
