"""Options that several commands share."""

import re
from pathlib import Path
from typing import Annotated, Any

import typer

from projector import agents
from projector.agents import Agent
from projector.base.errors import ProjectorError
from projector.projects.selection import Selection, selected
from projector.projects.stores import all_stores, chosen_store
from projector.store.store import Store

# `readable=False` leaves the check to us: typer would call an unreadable path wrong usage, and stop
# the whole batch.
StoreOption = Annotated[
    Path | None,
    typer.Option(
        "--store",
        metavar="DIR",
        readable=False,
        help="The folder of bundles, if not this project's.",
    ),
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON.")]
AllOption = Annotated[bool, typer.Option("--all", help="In every project.")]
UserOption = Annotated[
    bool, typer.Option("--user", help="In the user's settings, for every project.")
]
ClientOption = Annotated[
    str,
    typer.Option(
        "--agent",
        metavar="NAME",
        help=f"The client: {agents.names()}. By default, {agents.usual().name}.",
    ),
]
DryRunOption = Annotated[
    bool, typer.Option("--dry-run", help="Say what would change, and change nothing.")
]
SESSION_HELP = "An id, a unique prefix of one, or a title."
SESSION_OR_FILE_HELP = "An id or its start, a title, or the path of a bundle or a transcript."


def count_option(name: str, about: str) -> Any:
    """A number from 1 up. typer's own `min` would put "[x>=1]" in the help."""

    def checked(value: int | None) -> int | None:
        if value is not None and value < 1:
            raise typer.BadParameter("it must be 1 or more")
        return value

    return typer.Option(name, metavar="N", help=about, callback=checked)


SinceOption = Annotated[
    str, typer.Option("--since", metavar="WHEN", help="A date, or an age such as 7d.")
]
UntilOption = Annotated[
    str, typer.Option("--until", metavar="WHEN", help="A date, which is included, or an age.")
]
BranchOption = Annotated[str, typer.Option("--branch", metavar="NAME", help="Only this branch.")]
AgentOption = Annotated[
    str, typer.Option("--agent", metavar="NAME", help=f"One of {agents.names()}.")
]
MostOption = Annotated[int | None, count_option("-n", "The most sessions to print.")]


def selection(since: str, until: str, branch: str, agent: str, most: int | None) -> Selection:
    try:
        return selected(since, until, branch, agent, most)
    except ProjectorError as error:
        raise typer.BadParameter(str(error)) from None


def checked_agent(name: str) -> Agent:
    try:
        return agents.called(name) if name else agents.usual()
    except ProjectorError as error:
        raise typer.BadParameter(str(error)) from None


def paths_argument(about: str) -> object:
    return typer.Argument(metavar="PATH", readable=False, help=about)


def chosen_stores(named: Path | None, everywhere: bool) -> list[Store]:
    here = chosen_store(named)
    return (all_stores(here) or [here]) if everywhere else [here]


def line_number(pointer: str) -> int:
    """Of a pointer such as L12, or of a plain number."""
    found = re.fullmatch(r"[Ll]?([1-9]\d{0,11})", pointer.strip())
    if not found:
        raise typer.BadParameter("a line is a number from 1 up, such as 12 or L12")
    return int(found[1])
