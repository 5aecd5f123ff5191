"""`search`."""

import os
from typing import Annotated

import typer

from projector.cli.listing import Listed
from projector.cli.options import AllOption, JsonOption, StoreOption, chosen_stores
from projector.cli.output import say, say_json
from projector.recall.catalog import line_for, recency, short_ids
from projector.recall.search import Hit, search_file, search_words


def command(
    words: Annotated[
        list[str] | None, typer.Argument(help="Words that must all appear, in any case.")
    ] = None,
    file: Annotated[
        str | None,
        typer.Option(metavar="PATH", help="Find the sessions that changed or read this file."),
    ] = None,
    everywhere: AllOption = False,
    named_store: StoreOption = None,
    as_json: JsonOption = False,
) -> None:
    """Find sessions by their words, or by a file."""
    wanted = " ".join(words or ()).split()
    if not wanted and not file:
        raise typer.BadParameter("give WORDS or --file PATH")
    found: list[tuple[Listed, Hit]] = []
    for store in chosen_stores(named_store, everywhere):
        hits = (
            search_file(store, file, os.path.abspath(file)) if file else search_words(store, wanted)
        )
        if file and wanted:
            worded = {hit.header.session for hit in search_words(store, wanted)}
            hits = [hit for hit in hits if hit.header.session in worded]
        ids = short_ids(store.files())
        found += [
            (Listed(store, hit.header, ids.get(hit.header.session, hit.header.session)), hit)
            for hit in hits
        ]
    found.sort(key=lambda each: (each[1].changed, recency(each[1].header)), reverse=True)
    if as_json:
        say_json(
            [each.as_json() | {"match": hit.text, "line": hit.line or None} for each, hit in found]
        )
        return
    for each, hit in found:
        say(line_for(each.header, each.short_id, f"[{each.place}]" if everywhere else ""))
        say(f"  L{hit.line}: {hit.text}" if hit.line else f"  {hit.text}")
    if not found:
        hint = "" if everywhere else " `--all` looks in every project."
        say(f"No session matches.{hint}")
