"""`search`."""

import re
import shutil
import sys
from typing import Annotated

import typer

from projector.base.text import joined, keep_start
from projector.cli import options
from projector.cli.listing import details
from projector.cli.output import Styled, complain_of_agents, fitted, say, say_json, with_progress
from projector.projects.discover import synced
from projector.projects.names import day, short_ids
from projector.searching.search import Hit, Search, fields_of, find, resume_line, snippet

_BEST = 10
_PIPED_COLUMNS = 130


def command(
    words: Annotated[
        list[str] | None,
        typer.Argument(metavar="WORDS", help='Keywords, a question, a "phrase", or a commit.'),
    ] = None,
    file: Annotated[
        str, typer.Option(metavar="PATH", help="Why did this file, folder or glob change?")
    ] = "",
    near: Annotated[
        bool, typer.Option("--near", help="With --json: the full ranking, near matches too.")
    ] = False,
    since: options.SinceOption = "",
    until: options.UntilOption = "",
    branch: options.BranchOption = "",
    agent: options.AgentOption = "",
    most: options.MostOption = None,
    everywhere: options.AllOption = False,
    named_store: options.StoreOption = None,
    as_json: options.JsonOption = False,
) -> None:
    """Find sessions from memory, or by a file or a commit."""
    query = " ".join(words or ()).strip()
    if not query and not file:
        raise typer.BadParameter("give WORDS or --file PATH")
    selection = options.selection(since, until, branch, agent, most if as_json else most or _BEST)
    search = Search(query, file, near or not as_json, selection, 1 if as_json else 3)
    stores = options.chosen_stores(named_store, everywhere)
    complain_of_agents()
    progress = with_progress("Indexing")
    projects = synced(stores, bool(named_store), progress)
    hits = find(projects, search, progress)
    if as_json:
        say_json([fields_of(hit) for hit in hits])
        return
    ids = short_ids({session for each in projects for session in each.ids()})
    for hit in hits:
        _describe(hit, ids[hit.header.session], everywhere)
    if not hits:
        hint = "" if everywhere else " `--all` looks in every project."
        say(f"No session matches.{hint}")


def _describe(hit: Hit, short_id: str, everywhere: bool) -> None:
    width = shutil.get_terminal_size().columns if sys.stdout.isatty() else _PIPED_COLUMNS
    notes = joined(" ", day(hit.header), details(hit.header, hit.project.store, everywhere))
    near = "(near) " if hit.is_near else ""
    room = width - len(f"{short_id} {notes} {near}")
    say((short_id, "cyan"), f" {notes} ", (near, "yellow"), (fitted(hit.label, room), "bold"))
    for line in hit.lines:
        speaker = joined(" ", line.source, f"L{line.pointer}" if line.pointer else "")
        room = max(20, width - len(speaker) - 4)
        if not hit.stems:  # the reason is what was asked for, so it may take more than a line
            say((f"  {speaker}: ", "dim"), keep_start(line.text, 3 * room))
        else:
            text = fitted(snippet(line.text, hit.stems, room), room)
            say((f"  {speaker}: ", "dim"), *_highlighted(text, hit))
    if command := resume_line(hit):
        say((f"  resume: {command}", "dim"))


def _highlighted(text: str, hit: Hit) -> list[Styled]:
    needles = sorted(map(re.escape, hit.stems), key=len, reverse=True)
    pieces = re.split(f"(?i)((?:{'|'.join(needles)})[a-z]*)", text)
    return [(piece, "bold yellow" if n % 2 else "") for n, piece in enumerate(pieces)]
