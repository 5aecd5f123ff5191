"""`list`, and the way that it and `search` name sessions."""

import shutil
import sys
from pathlib import Path

from projector import agents
from projector.base.text import joined, keep_start
from projector.cli import options
from projector.cli.output import Styled, say, say_json, table, tokens
from projector.model.bundle import Header
from projector.projects.listing import GONE, Listed, as_fields, findings_of, listed
from projector.projects.names import day, line_for, pull_request_of
from projector.projects.stores import chosen_store
from projector.store.store import Store

_WIDE = 110  # columns, from which there is room for the size
_PLACE_CHARS = 24


def details(header: Header, store: Store, everywhere: bool) -> str:
    """The agent, unless it is the usual one, and the project if there are several."""
    return joined(" ", header.agent, f"[{_place(store)}]" if everywhere else "")


def _place(store: Store) -> str:
    return (store.project or store.folder).name


def say_none(named_store: Path | None) -> None:
    folder = chosen_store(named_store).folder
    missing = ", which does not exist" if named_store and not folder.exists() else ""
    say(f"No bundles in {folder}{missing}. `project-transcript --all` projects old sessions.")


def command(
    since: options.SinceOption = "",
    until: options.UntilOption = "",
    branch: options.BranchOption = "",
    agent: options.AgentOption = "",
    most: options.MostOption = None,
    everywhere: options.AllOption = False,
    named_store: options.StoreOption = None,
    as_json: options.JsonOption = False,
) -> None:
    """List the stored sessions, the newest first."""
    selection = options.selection(since, until, branch, agent, most)
    stores = options.chosen_stores(named_store, everywhere)
    found = listed(stores, selection)
    if as_json:
        say_json([_as_json(each) for each in found])
    elif not found and any(store.files() for store in stores):
        say("No session matches.")
    elif not found:
        say_none(named_store)
    elif sys.stdout.isatty():
        _tabulate(found, everywhere)
    else:
        say("\n".join(_line(each, everywhere) for each in found))


def _as_json(each: Listed) -> dict[str, object]:
    size = {"tokens": each.row.tokens, "encoding": each.row.encoding}
    return as_fields(each.header, each.store) | size


def _line(each: Listed, everywhere: bool) -> str:
    size = f"{each.row.tokens}t" if each.row.is_exact else f"~{each.row.tokens}t"
    detail = joined(" ", size, details(each.header, each.project.store, everywhere))
    return line_for(each.header, each.short_id, each.label, detail)


def _tabulate(found: list[Listed], everywhere: bool) -> None:
    """At a narrow terminal, the description gets the room of the size."""
    is_wide = shutil.get_terminal_size().columns >= _WIDE
    columns: dict[str, list[Styled]] = {
        "session": [(each.short_id, "cyan") for each in found],
        "date": [day(each.header) for each in found],
    }
    if any(each.header.agent for each in found):
        columns["agent"] = [agents.name_in(each.header) for each in found]
    if is_wide:
        columns["tokens"] = [tokens(each.row.tokens, each.row.is_exact) for each in found]
    width = _PLACE_CHARS if is_wide else _PLACE_CHARS // 2
    if everywhere:
        columns["project"] = [keep_start(_place(each.project.store), width) for each in found]
    if is_wide or not everywhere:
        columns["branch"] = [keep_start(each.header.branch, width) for each in found]
    if any(each.header.pr for each in found):
        columns["PR"] = [pull_request_of(each.header) for each in found]
    columns["findings"] = [(word, "dim" if word == GONE else "") for word in findings_of(found)]
    columns["about"] = [each.label for each in found]
    table(list(columns), zip(*columns.values(), strict=True), numeric=("tokens",))
