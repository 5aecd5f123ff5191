"""`load`."""

from pathlib import Path
from typing import Annotated

import typer

from projector.base.budget import Budget
from projector.cli.options import SESSION_OR_FILE_HELP, JsonOption, StoreOption, count_option
from projector.cli.output import complain_of_agents, say, say_json, with_progress
from projector.projects.project import Project
from projector.view.facts import Style
from projector.view.gather import BUDGET
from projector.view.loading import Request, View, load, load_stored, project_of

_CLIENTS_CHARS = 28_000  # a client cuts the output of a command near 30,000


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
    budget: Annotated[
        int | None,
        count_option(
            "--budget",
            f"The most tokens to print. By default {BUDGET}, or fewer if the work is finished.",
        ),
    ] = None,
    max_chars: Annotated[
        int | None, count_option("--max-chars", "The most UTF-16 units to print.")
    ] = None,
    focus: Annotated[
        str, typer.Option(metavar="WORDS", help="Spend the room on this subject first.")
    ] = "",
    standalone: Annotated[
        bool, typer.Option("--standalone", help="For a colleague: no pointers, and no local state.")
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
    is_the_default = budget is None and max_chars is None
    style = Style(focus, standalone, may_be_short=is_the_default)
    room = Budget(budget or BUDGET, _CLIENTS_CHARS if is_the_default else max_chars)
    request = Request(session, project, named_store, room, style, branch)
    here = project_of(request)
    if find:
        view = _best_for(find, here, request)
    else:
        view = load(here, request, with_progress("Projecting"))
    if view is None:
        _nothing(here.store.folder, branch, find, as_json)
    elif as_json:
        size = {"tokens": here.counter.text(view.text), "encoding": here.counter.encoding}
        say_json({"session": view.header.session, "view": view.text, **size})
    else:
        print(view.text, end="")


def _best_for(words: str, here: Project, request: Request) -> View | None:
    from projector.searching.best import best_match  # SQLite and the ranking, which few loads need

    best = best_match(here, words, request.store is not None, with_progress("Indexing"))
    return load_stored(best.project, best.session, request, best.remarks) if best else None


def _nothing(folder: Path, branch: str, words: str, as_json: bool) -> None:
    """Not a failure, which would abort the skill."""
    if as_json:
        say_json({"session": None, "view": "", "tokens": 0, "encoding": None})
    elif branch:
        say(f"No earlier session in {folder} worked on the branch {branch!r}.")
    elif words:
        say(f"No session in {folder} matches. `project-transcript search --all` looks everywhere.")
    else:
        hint = "`project-transcript --all` projects old sessions."
        say(f"No bundles of an earlier session in {folder}. {hint}")
