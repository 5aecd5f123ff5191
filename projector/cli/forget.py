"""`forget`."""

from typing import Annotated

import typer

from projector.cli.options import SESSION_HELP, JsonOption, StoreOption
from projector.cli.output import say, say_json
from projector.projects.choose import named
from projector.projects.location import chosen_store
from projector.projects.project import Project
from projector.searching.cachefile import discard
from projector.store.removal import forget


def command(
    session: Annotated[str, typer.Argument(help=SESSION_HELP)],
    named_store: StoreOption = None,
    as_json: JsonOption = False,
) -> None:
    """Delete a bundle and its notes.

    It stays deleted until its transcript is named with --force. The transcript itself is not
    touched.
    """
    store = chosen_store(named_store)
    chosen = named(Project(store), session)
    forget(store, chosen)
    discard(store, {chosen})
    if as_json:
        say_json({"forgotten": chosen})
    else:
        say(f"Forgot {chosen}.")
