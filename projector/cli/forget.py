"""`forget`."""

from typing import Annotated

import typer

from projector.cli.options import SESSION_HELP, JsonOption, StoreOption, opened
from projector.cli.output import say, say_json
from projector.recall.choose import named
from projector.store.upkeep import forget


def command(
    session: Annotated[str, typer.Argument(help=SESSION_HELP)], store: StoreOption = None, as_json: JsonOption = False
) -> None:
    """Delete a bundle.

    It stays deleted until its transcript is named with --force. The transcript itself is not touched.
    """
    to = opened(store)
    chosen = named(to, session)
    forget(to.store, chosen, to.gate)
    if as_json:
        say_json({"forgotten": chosen})
    else:
        say(f"Forgot {chosen}.")
