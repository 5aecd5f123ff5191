"""`show`."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from projector.base.text import joined
from projector.cli.options import SESSION_OR_FILE_HELP, JsonOption, StoreOption, line_number
from projector.cli.output import Styled, say, say_json
from projector.model.bundle import Action, Bundle, Entry, Prompt
from projector.model.bundle_codec import to_records
from projector.projects.choose import is_a_path, located, opened_file
from projector.projects.detail import detail_of
from projector.projects.project import Project
from projector.projects.stores import chosen_store


def command(
    session: Annotated[str, typer.Argument(metavar="SESSION", help=SESSION_OR_FILE_HELP)],
    line: Annotated[
        str, typer.Option(metavar="N", help="Print this line of the transcript, or lines 14-40.")
    ] = "",
    named_store: StoreOption = None,
    as_json: JsonOption = False,
) -> None:
    """Print a whole bundle, or the detail behind a pointer."""
    lines = _range(line) if line else None
    project = Project(chosen_store(named_store))
    if is_a_path(session, project.store):
        bundle = opened_file(Path(session), project.store).bundle
    else:
        project, chosen = located(project, session, only_here=bool(named_store))
        bundle = project.bundle(chosen)
    if lines:
        excerpts = detail_of(bundle, lines, project)
        if as_json:
            say_json({"line": lines[0], "parts": [each._asdict() for each in excerpts]})
        else:
            for number, label, text in excerpts:
                say((f"L{number}, {label}:\n", "dim"), text)
    elif as_json:
        say_json(list(to_records(bundle)))
    else:
        say(*_whole(bundle))


def _range(text: str) -> range:
    first, dash, last = text.partition("-")
    lines = range(line_number(first), line_number(last if dash else first) + 1)
    if not lines:
        raise typer.BadParameter("the range ends before it starts")
    return lines


def _whole(bundle: Bundle) -> list[Styled]:
    parts: list[Styled] = []
    for name, value in asdict(bundle.header).items():
        if value:
            text = ", ".join(value) if isinstance(value, tuple) else value
            parts += [(f"{name:<16}", "dim"), f"{text}\n"]
    for entry in bundle.entries:
        parts += _entry(entry)
    if bundle.tasks:
        parts.append(("\nTasks\n", "bold"))
        parts += [f"  [{task.status}] {task.task}\n" for task in bundle.tasks]
    return [*parts[:-1], parts[-1].rstrip() if isinstance(parts[-1], str) else parts[-1]]


def _entry(entry: Entry) -> list[Styled]:
    if isinstance(entry, Action):
        target = entry.target.replace("\n", " ")
        return [(f"    {entry.tool} ", "cyan"), target, (_notes(entry), "yellow"), "\n"]
    heading = joined(" ", entry.ts, f"L{entry.line}" if entry.line else "")
    if not isinstance(entry, Prompt):
        return [(f"\n{heading} compaction", "dim"), "\n"]
    heading = joined(" ", heading, entry.via, "(rewound)" if entry.rewound else "")
    quoted = "> " + entry.prompt.replace("\n", "\n> ")
    return [(f"\n{heading}\n", "dim"), (quoted, "bold"), "\n"]


def _notes(action: Action) -> str:
    notes = ""
    if action.count > 1:
        notes += f" (×{action.count})"
    if action.status:
        notes += f" ({action.status})"
    if action.commit:
        notes += f" (commit {action.commit})"
    if action.rewound:
        notes += " (rewound)"
    return notes
