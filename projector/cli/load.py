"""`load`."""

import os
import re
import shlex
from pathlib import Path
from typing import Annotated

import typer

from projector import agents
from projector.bundle.model import Bundle
from projector.cli.options import SESSION_OR_FILE_HELP, JsonOption, StoreOption, count_option
from projector.cli.output import say, say_json, with_progress
from projector.errors import ProjectorError
from projector.sessions import choose
from projector.sessions.catalog import line_for, short_ids
from projector.sessions.choose import Located
from projector.sessions.discover import discover_all
from projector.sessions.fresh import FreshStore
from projector.sessions.gather import BUDGET, Room, view_of
from projector.sessions.locate import is_a_path, locate, opened_file
from projector.store.location import chosen_store, hook_project, remember
from projector.system import ahead
from projector.tokens.count import TokenCounter
from projector.view.facts import Style

_CLOSE = 0.75  # of the best match's score
_MOST_RUNNERS_UP = 3
_AN_ID = r"[\da-f]{8}[\da-f-]*"  # which a session here may merely mention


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
    ahead.allow()
    folder = Path(os.path.abspath(project or agents.caller().project))
    store = chosen_store(named_store, hook_project(folder) if project else None)
    if not named_store:
        remember(store)
    counter = TokenCounter()
    here = FreshStore(store, counter)
    notes: list[str] = []
    if session and is_a_path(session, store):
        bundle, show = opened_file(Path(session), store), shlex.quote(session)
    else:
        if find:
            if not named_store:
                choose.discover_latest(here, folder)
            located, notes = _best_match(here, find, only_here=bool(named_store))
            if located is None and not named_store:
                discover_all(here)
                located, notes = _best_match(here, find, only_here=False)
        elif session:
            located = locate(here, session, only_here=bool(named_store))
        else:
            located = choose.latest(here, folder, discover=not named_store)
        if located is None:
            _nothing(store.folder, find, as_json)
            return
        fresh, chosen = located
        store, bundle, show = fresh.store, fresh.read(chosen), short_ids(fresh.sessions())[chosen]
        fresh.catch_up_before(bundle.header)
        notes += fresh.notes(chosen)
        if named_store:
            show += f" --store {shlex.quote(str(named_store))}"
    style = Style(focus, standalone, show_arguments=store.gate.mask(show))
    room = Room(budget, max_chars)
    _print(bundle, view_of(bundle, store, counter, room, style, notes), counter, as_json)


def _best_match(here: FreshStore, words: str, only_here: bool) -> tuple[Located | None, list[str]]:
    """The session, and a note of the runners-up if they are close."""
    from projector.search.finder import Search, find
    from projector.sessions.selection import Selection

    exact = choose.fitting(here, words.strip())
    if len(exact) == 1:
        return Located(here, exact[0]), []
    if re.fullmatch(_AN_ID, words.strip()) and (located := _by_name(here, words, only_here)):
        return located, []
    search = Search(words, selection=Selection(most=_MOST_RUNNERS_UP + 2), most_lines=1)
    hits = find([here.store], search, with_progress("Indexing"))
    hits = [hit for hit in hits if hit.header.session not in agents.asking()]
    if not hits:
        return _by_name(here, words, only_here), []
    best, *others = hits
    notes = ["It is only a near match for the words asked for."] if best.score.is_near else []
    close = [hit for hit in others if hit.score.value >= _CLOSE * best.score.value]
    if close:
        ids = short_ids(here.sessions())
        lines = [line_for(hit.header, ids[hit.header.session], hit.label) for hit in close]
        notes.append(f"Close runners-up: {'; '.join(lines[:_MOST_RUNNERS_UP])}.")
    return Located(here, best.header.session), notes


def _by_name(here: FreshStore, name: str, only_here: bool) -> Located | None:
    """The words may be the id of another project's session."""
    try:
        return locate(here, name.strip(), only_here)
    except ProjectorError:
        return None


def _print(bundle: Bundle, view: str, counter: TokenCounter, as_json: bool) -> None:
    if as_json:
        size = {"tokens": counter.text(view), "encoding": counter.encoding}
        say_json({"session": bundle.header.session, "view": view, **size})
    else:
        print(view, end="")


def _nothing(folder: Path, words: str, as_json: bool) -> None:
    """Not a failure, which would abort the skill."""
    if as_json:
        say_json({"session": None, "view": "", "tokens": 0, "encoding": None})
    elif words:
        say(f"No session in {folder} matches. `project-transcript search --all` looks everywhere.")
    else:
        hint = "`project-transcript --all` projects old sessions."
        say(f"No bundles of an earlier session in {folder}. {hint}")
