"""`load`."""

from pathlib import Path
from typing import Annotated

import typer

from projector.base.tokens import TokenCounter
from projector.cli.options import SESSION_OR_FILE_HELP, JsonOption, StoreOption, count_option
from projector.cli.output import complain_of_agents, say, say_json, with_progress
from projector.view.facts import Style
from projector.view.gather import BUDGET, Room
from projector.view.loading import Request, load


def command(
    session: Annotated[
        str,
        typer.Argument(
            metavar="SESSION",
            help=f"{SESSION_OR_FILE_HELP} By default, the one just cleared, or else your last.",
            show_default=False,
        ),
    ] = "",
    find: Annotated[
        str, typer.Option(metavar="WORDS", help="Load the best match, in place of SESSION.")
    ] = "",
    branch: Annotated[
        str,
        typer.Option(metavar="NAME", help="Load all the work on a branch, in place of SESSION."),
    ] = "",
    budget: Annotated[int, count_option("--budget", "The most tokens to print.")] = BUDGET,
    max_chars: Annotated[
        int | None, count_option("--max-chars", "The most UTF-16 units to print.")
    ] = None,
    focus: Annotated[
        str, typer.Option(metavar="WORDS", help="Spend the room on this subject first.")
    ] = "",
    standalone: Annotated[
        bool,
        typer.Option("--standalone", help="For a colleague: no pointers, and no local state."),
    ] = False,
    project: Annotated[
        str, typer.Option(metavar="DIR", help="Where the session started, if not here.")
    ] = "",
    named_store: StoreOption = None,
    as_json: JsonOption = False,
) -> None:
    """Print the view that lets a fresh agent carry on."""
    if session and find:
        raise typer.BadParameter("give either SESSION or --find WORDS")
    if branch and (session or find):
        raise typer.BadParameter("give --branch NAME without SESSION or --find WORDS")
    complain_of_agents()
    counter, room, style = TokenCounter(), Room(budget, max_chars), Style(focus, standalone)
    request = Request(session, find, project, named_store, room, style, branch)
    loaded = load(request, counter, with_progress("Indexing"))
    if loaded.header is None:
        _nothing(loaded.store, request, as_json)
    elif as_json:
        size = {"tokens": counter.text(loaded.view), "encoding": counter.encoding}
        say_json({"session": loaded.header.session, "view": loaded.view, **size})
    else:
        print(loaded.view, end="")


def _nothing(folder: Path, request: Request, as_json: bool) -> None:
    """Not a failure, which would abort the skill."""
    if as_json:
        say_json({"session": None, "view": "", "tokens": 0, "encoding": None})
    elif request.branch:
        say(f"No earlier session in {folder} worked on the branch {request.branch!r}.")
    elif request.words:
        say(f"No session in {folder} matches. `project-transcript search --all` looks everywhere.")
    else:
        hint = "`project-transcript --all` projects old sessions."
        say(f"No bundles of an earlier session in {folder}. {hint}")
