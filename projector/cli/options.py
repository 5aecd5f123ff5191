"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

from projector.store.location import all_stores, chosen_store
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
DryRunOption = Annotated[
    bool, typer.Option("--dry-run", help="Say what would change, and change nothing.")
]
SESSION_HELP = "An id, a unique prefix of one, or a title."


def paths_argument(about: str) -> object:
    return typer.Argument(metavar="PATH", readable=False, help=about)


def chosen_stores(named: Path | None, everywhere: bool) -> list[Store]:
    here = chosen_store(named)
    return all_stores(here) if everywhere else [here]
