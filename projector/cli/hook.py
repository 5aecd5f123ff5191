"""`hook`, for its help text, and for when an option comes before its name."""

from typing import Annotated

import typer

from projector.cli.options import StoreOption
from projector.hook.run import WAIT_SECONDS, run


def command(
    wait: Annotated[
        float, typer.Option(metavar="SECONDS", help="How long to wait for the detached work.")
    ] = WAIT_SECONDS,
    no_remount: Annotated[
        bool, typer.Option("--no-remount", help="Give no view on SessionStart.")
    ] = False,
    agent: Annotated[str, typer.Option(metavar="NAME", help="The client that runs it.")] = "",
    named_store: StoreOption = None,
) -> None:
    """Handle an event from the client, given on standard input.

    Always exits 0. Failures go to a log, which `doctor` reads.
    """
    arguments = [f"--wait={wait}", f"--agent={agent}", f"--store={named_store or ''}"]
    run([*arguments, "--no-remount"] if no_remount else arguments)
