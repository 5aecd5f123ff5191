"""`load`."""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from projector.cli.options import SESSION_HELP, JsonOption, StoreOption
from projector.cli.output import say, say_json
from projector.recall import choose
from projector.recall.fresh import FreshStore
from projector.recall.gather import BUDGET, Room, view_of
from projector.store.location import chosen_store
from projector.tokens.count import TokenCounter
from projector.view.facts import Style


def command(
    session: Annotated[
        str | None,
        typer.Argument(
            help=f"{SESSION_HELP} By default, the one just cleared, or else the newest."
        ),
    ] = None,
    budget: Annotated[
        int, typer.Option(min=1, metavar="TOKENS", help="The most tokens to print.")
    ] = BUDGET,
    max_chars: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="The most UTF-16 units to print.")
    ] = None,
    focus: Annotated[
        str, typer.Option(metavar="WORDS", help="Spend the room on this subject first.")
    ] = "",
    standalone: Annotated[
        bool,
        typer.Option("--standalone", help="For a colleague: no pointers, and no local state."),
    ] = False,
    named_store: StoreOption = None,
    as_json: JsonOption = False,
) -> None:
    """Print the view that lets a fresh agent carry on."""
    store, counter = chosen_store(named_store), TokenCounter()
    fresh = FreshStore(store, counter)
    if session and not named_store:
        choose.discover_named(fresh, session)
    chosen = None
    if not session:
        chosen = choose.latest(fresh, discover=not named_store)
    elif fresh.sessions():
        chosen = choose.named(fresh, session)
    if not chosen:
        _nothing(store.folder, as_json)
        return
    bundle = fresh.read(chosen)
    options = f" --store {shlex.quote(store.gate.mask(str(named_store)))}" if named_store else ""
    style = Style(focus, standalone, show_options=options)
    notes = [] if standalone else fresh.notes(chosen)
    view = view_of(bundle, store, counter, Room(budget, max_chars), style, notes)
    if as_json:
        say_json(
            {
                "session": chosen,
                "view": view,
                "tokens": counter.text(view),
                "encoding": counter.encoding,
            }
        )
    else:
        print(view, end="")


def _nothing(folder: Path, as_json: bool) -> None:
    """Not a failure, which would abort the skill."""
    if as_json:
        say_json({"session": None, "view": "", "tokens": 0, "encoding": None})
    else:
        hint = "`project-transcript --all` projects old sessions."
        say(f"No bundles of an earlier session in {folder}. {hint}")
