"""`load`."""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from projector.cli.options import SESSION_HELP, JsonOption, StoreOption
from projector.cli.output import say, say_json
from projector.recall import choose
from projector.recall.gather import BUDGET, transcript_of, view_of
from projector.store.location import chosen_store
from projector.tokens.count import TokenCounter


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
    named_store: StoreOption = None,
    as_json: JsonOption = False,
) -> None:
    """Print the view that lets a fresh agent carry on."""
    store, counter = chosen_store(named_store), TokenCounter()
    if session and not named_store:
        choose.discover_named(store, counter, session)
    chosen = None
    if not session:
        chosen = choose.latest(store, counter, discover=not named_store)
    elif store.files():
        chosen = choose.named(store, session)
    if not chosen:
        _nothing(store.folder, as_json)
        return
    header = store.read(chosen, header_only=True).header
    choose.catch_up(store, counter, transcript_of(header))
    bundle, earlier = choose.with_ancestry(store, chosen)
    options = f" --store {shlex.quote(store.gate.mask(str(named_store)))}" if named_store else ""
    view = view_of(bundle, store.settings, counter, budget, max_chars, earlier, options)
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
