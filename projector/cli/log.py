"""`log`."""

import sys
from collections.abc import Iterator
from dataclasses import asdict
from datetime import date, timedelta
from itertools import groupby

from projector import agents
from projector.base.text import joined, keep_start, plural
from projector.base.times import local
from projector.cli import options
from projector.cli.output import Styled, complain_of_agents, say, say_json, with_progress
from projector.history.log import Logged, last_active_day, logged
from projector.projects.discover import synced
from projector.view.fit import escaped, flat

_DAYS = 7
_MOST_ASKED = 3
_MOST_OPEN = 5
_LABEL_CHARS = 80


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
    """Tell what was done on each day, by default of the last seven."""
    is_the_default = not since and not until
    if not since:
        end = options.selection("", until, "", "", None).until
        last = max(local(end).date(), date(1971, 1, 1)) if until else date.today()
        since = (last - timedelta(days=_DAYS - 1)).isoformat()
    selection = options.selection(since, until, branch, agent, most)
    stores = options.chosen_stores(named_store, everywhere)
    complain_of_agents()
    progress = with_progress("Reading")
    projects = synced(stores, bool(named_store), progress, with_asker=True)
    parts = logged(projects, selection, progress)
    if as_json:
        say_json([_as_json(part) for part in parts])
        return
    if not parts:
        last_day = last_active_day(projects, selection)
        hint = (
            f"The last active day was {last_day}." if last_day else "`--since` looks further back."
        )
        say(f"No session since {since} matches. {hint}")
        if last_day and is_the_default:
            parts = logged(projects, options.selection(last_day, "", branch, agent, most), progress)
    if parts:
        say(*list(_pieces(parts, everywhere))[1:])


def _as_json(part: Logged) -> dict[str, object]:
    header = part.header
    about = {"session": header.session, "agent": agents.name_in(header), "label": part.label}
    return about | {"scripted": header.scripted, "store": str(part.store.folder)} | asdict(part.day)


def _text(text: str) -> str:
    """People's words are never markup."""
    return flat(text) if sys.stdout.isatty() else escaped(text)


def _pieces(parts: list[Logged], everywhere: bool) -> Iterator[Styled]:
    for store, own in groupby(parts, key=lambda part: part.store):
        if everywhere:
            yield from (
                "\n\n",
                (f"# {_text((store.project or store.folder).name)}", "bold magenta"),
            )
        for day, grouped in groupby(own, key=lambda part: part.day.date):
            yield from ("\n\n", (f"## {day}, {date.fromisoformat(day):%A}", "bold"), "\n")
            of_the_day = list(grouped)
            for part in of_the_day:
                yield from () if part.header.scripted else _session(part)
            if runs := [part for part in of_the_day if part.header.scripted]:
                commits = sum(len(part.day.commits) for part in runs)
                made = f", with {plural(commits, 'commit')}" if commits else ""
                yield f"\n- {plural(len(runs), 'run')} of a script{made}", "dim"


def _session(part: Logged) -> Iterator[Styled]:
    day = part.day
    about = joined(", ", part.short_id, part.header.agent, *day.branches)
    yield from (
        "\n- ",
        (_text(keep_start(part.label, _LABEL_CHARS)), "cyan"),
        (f" ({_text(about)})", "dim"),
    )
    asked = [
        text for text in day.asked if not part.label.startswith(text.rstrip("…")[:_LABEL_CHARS])
    ]
    rows = [("Asked:", text, "") for text in _some(asked, _MOST_ASKED)]
    rows += [("Outcome, in the agent's words:", day.outcome, "")] if day.outcome else []
    for commit in day.commits:
        label = joined(" ", "Commit", commit["id"])
        rows.append((f"{label}:", commit["subject"] or "(subject unknown)", "green"))
    rows += [("Pull request:", each, "green") for each in dict.fromkeys(day.pull_requests)]
    rows += [("Last check failed:", each, "red") for each in day.failing]
    rows += [
        ("Open, as last listed:", each, "yellow") for each in _some(day.open_tasks, _MOST_OPEN)
    ]
    for label, text, colour in rows:
        yield from ("\n  - ", (label, colour or "dim"), f" {_text(text)}")


def _some(texts: list[str], most: int) -> list[str]:
    return texts if len(texts) <= most + 1 else [*texts[:most], f"({len(texts) - most} more)"]
