"""`load`."""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from projector.cli.options import SESSION_HELP, JsonOption, StoreOption, opened
from projector.cli.output import say, say_json
from projector.recall import choose
from projector.recall.view import BUDGET, render, transcript_of
from projector.tokens.count import Counter


def command(
    session: Annotated[
        str | None, typer.Argument(help=f"{SESSION_HELP} By default, the one just cleared, or else the newest.")
    ] = None,
    budget: Annotated[int, typer.Option(min=1, metavar="TOKENS", help="The most tokens to print.")] = BUDGET,
    max_chars: Annotated[int | None, typer.Option(min=1, metavar="N", help="The most UTF-16 units to print.")] = None,
    store: StoreOption = None,
    as_json: JsonOption = False,
) -> None:
    """Print the view that lets a fresh agent carry on."""
    to, counter = opened(store), Counter()
    if session and not store:
        choose.discover_named(to, counter, session)
    if session and to.store.files():
        chosen: str | None = choose.named(to, session)
    else:
        chosen = None if session else choose.latest(to, counter, discover=not store)
    if not chosen:
        _nothing(to.store.folder, as_json)
        return
    header = to.store.read(chosen, to.gate.mask, header_only=True).header
    choose.catch_up(to, counter, transcript_of(header))
    bundle, earlier = choose.with_ancestry(to, chosen)
    options = f" --store {shlex.quote(to.gate.mask(str(store)))}" if store else ""
    view = render(bundle, to.gate, counter, budget, max_chars, earlier, options)
    if as_json:
        say_json({"session": chosen, "view": view, "tokens": counter.text(view), "encoding": counter.encoding})
    else:
        print(view, end="")


def _nothing(folder: Path, as_json: bool) -> None:
    """Not a failure, which would abort the skill."""
    if as_json:
        say_json({"session": None, "view": "", "tokens": 0, "encoding": None})
    else:
        say(f"No bundles of an earlier session in {folder}. `project-transcript --all` projects old sessions.")
