"""`browse`."""

import signal
import subprocess
import sys

import typer

from projector.cli.listing import say_none
from projector.cli.options import AllOption, StoreOption, chosen_stores
from projector.cli.output import complain, complain_of_agents, with_progress
from projector.projects.discover import synced
from projector.projects.stores import chosen_store


def command(everywhere: AllOption = False, named_store: StoreOption = None) -> None:
    """Look through the sessions, and carry on with one."""
    if not (sys.stdin and sys.stdin.isatty() and sys.stdout.isatty()):
        complain("`browse` needs a terminal; `project-transcript list` prints the sessions")
        raise typer.Exit(2)
    complain_of_agents()
    stores = chosen_stores(named_store, everywhere)
    if not any(store.files() or store.guests for store in stores):
        projects = synced(stores, bool(named_store), with_progress("Storing"))
        if not any(project.ids() for project in projects):
            say_none(named_store)
            return

    from projector.browse.screen import Browser

    if launch := Browser(chosen_store(named_store), bool(named_store), everywhere).run():
        signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl+C is the client's to handle
        raise typer.Exit(subprocess.call(launch.arguments, cwd=launch.folder))
