"""`forget`."""

from typing import Annotated

import typer

from projector.cli.options import SESSION_HELP, JsonOption, StoreOption
from projector.cli.output import say, say_json
from projector.projects.choose import fitting, located
from projector.projects.project import Project
from projector.projects.stores import chosen_store, forget_everywhere


def command(
    names: Annotated[list[str], typer.Argument(metavar="SESSION...", help=SESSION_HELP)],
    named_store: StoreOption = None,
    as_json: JsonOption = False,
) -> None:
    """Delete sessions: their bundles, their notes, and every copy of ours.

    One stays deleted until its transcript is named with --force. The transcript itself is not
    touched.
    """
    here = Project(chosen_store(named_store))
    chosen = [_session_called(name, here, only_here=bool(named_store)) for name in names]
    forget_everywhere(here.store, set(chosen))
    if as_json:
        say_json({"forgotten": chosen[0], "sessions": chosen})
    else:
        say("\n".join(f"Forgot {session}." for session in chosen))


def _session_called(name: str, here: Project, only_here: bool) -> str:
    """One that is forgotten already may still have copies, if that was cut short."""
    forgotten = [each for each in here.store.forgotten() if each.startswith(name)]
    if len(forgotten) == 1 and not fitting(here, name):
        return forgotten[0]
    return located(here, name, only_here)[1]
