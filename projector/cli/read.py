"""`read`."""

import os
import sys
from pathlib import Path
from typing import Annotated

import typer

from projector.base.errors import ProjectorError
from projector.base.files import shown, write_atomically
from projector.cli.options import SESSION_OR_FILE_HELP, StoreOption, line_number
from projector.cli.output import complain_of_agents, say
from projector.model.session import Session
from projector.projects.choose import is_a_path, located, opened_file
from projector.projects.discover import sync_with_earlier
from projector.projects.latest import latest
from projector.projects.project import Project
from projector.projects.stores import chosen_store


def command(
    name: Annotated[
        str,
        typer.Argument(
            metavar="SESSION",
            help=f"{SESSION_OR_FILE_HELP} By default, your last.",
            show_default=False,
        ),
    ] = "",
    html: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write a web page that stands alone.")
    ] = None,
    first: Annotated[str, typer.Option("--from", metavar="LINE", help="Such as L12.")] = "",
    last: Annotated[str, typer.Option("--to", metavar="LINE", help="Such as L40.")] = "",
    named_store: StoreOption = None,
) -> None:
    """Read a whole conversation, or save it as a web page."""
    from rich.console import Console

    from projector.conversation.blocks import conversation_of
    from projector.conversation.markdown import as_markdown, at_a_terminal
    from projector.conversation.page import as_page

    start = line_number(first) if first else 0
    end = line_number(last) if last else sys.maxsize
    if start > end:
        raise typer.BadParameter("--from lies after --to")
    if html and html.suffix.lower() not in (".html", ".htm"):
        raise typer.BadParameter("the page's name must end in .html")
    complain_of_agents()
    project, session = _opened(Project(chosen_store(named_store)), name, bool(named_store))
    conversation = conversation_of(session, project.store, start, end)
    if not conversation.blocks:
        raise ProjectorError("nothing was said or done in those lines")
    if html:
        write_atomically(html, as_page(conversation, session.header.cwd))
        say(f"Wrote {shown(html)}. Masking can miss a secret, so read it before you send it.")
    elif sys.stdout.isatty():
        os.environ.setdefault("LESS", "-FRX")
        console = Console()
        with console.pager(styles=sys.platform != "win32"):
            console.print(*at_a_terminal(conversation), sep="\n")
    else:
        print(as_markdown(conversation), end="")


def _opened(project: Project, name: str, only_here: bool) -> tuple[Project, Session]:
    if name and is_a_path(name, project.store):
        return project, opened_file(Path(name), project.store, takes_notes=True)
    if name:
        project, name = located(project, name, only_here)
    elif not (name := latest(project, Path.cwd(), only_here)):
        raise ProjectorError("there is no session here; `project-transcript --all` stores old ones")
    sync_with_earlier(project, name)
    return project, project.open(name)
