"""`show`."""

from dataclasses import asdict
from typing import Annotated

import typer

from projector.bundle.codec import to_records
from projector.bundle.model import Action, Bundle, Entry, Prompt
from projector.cli.options import SESSION_HELP, JsonOption, StoreOption, opened
from projector.cli.output import Styled, say, say_json
from projector.errors import ProjectorError
from projector.masking.gate import Gate
from projector.reading.excerpts import read_detail
from projector.recall.choose import named
from projector.recall.view import transcript_of


def command(
    session: Annotated[str, typer.Argument(help=SESSION_HELP)],
    line: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Print what this line of the transcript holds, masked.")
    ] = None,
    store: StoreOption = None,
    as_json: JsonOption = False,
) -> None:
    """Print a whole bundle, or the detail behind a pointer."""
    to = opened(store)
    bundle = to.store.read(named(to, session), to.gate.mask)
    if line:
        parts = _detail(bundle, line, to.gate)
        if as_json:
            say_json({"line": line, "parts": [{"label": label, "text": text} for label, text in parts]})
        for label, text in () if as_json else parts:
            say((f"L{line}, {label}:\n", "dim"), text)
    elif as_json:
        say_json(list(to_records(bundle)))
    else:
        say(*_whole(bundle))


def _detail(bundle: Bundle, line: int, gate: Gate) -> list[tuple[str, str]]:
    pointed = [entry for entry in bundle.entries if not isinstance(entry, Action) and entry.line == line]
    transcript = transcript_of(bundle.header)
    parts = read_detail(transcript, line, pointed[0].ts if pointed else "") if transcript else None
    if parts is not None:
        return [(gate.line(label, 100), gate.mask(text.strip())) for label, text in parts] or [("no text", "")]
    cause = "has changed, or has no such line" if transcript else "is gone"
    if kept := [entry.prompt for entry in pointed if isinstance(entry, Prompt)]:
        return [(f"as the bundle has it (the transcript {cause})", text) for text in kept]
    raise ProjectorError(f"line {line} can't be shown: the transcript {cause}")


def _whole(bundle: Bundle) -> list[Styled]:
    parts: list[Styled] = []
    for name, value in asdict(bundle.header).items():
        if value:
            parts += [(f"{name:<16}", "dim"), f"{', '.join(value) if isinstance(value, tuple) else value}\n"]
    for entry in bundle.entries:
        parts += _entry(entry)
    if bundle.tasks:
        parts += [("\nTasks\n", "bold"), *(f"  [{task.status}] {task.task}\n" for task in bundle.tasks)]
    return [*parts[:-1], parts[-1].rstrip() if isinstance(parts[-1], str) else parts[-1]]


def _entry(entry: Entry) -> list[Styled]:
    if isinstance(entry, Action):
        notes = filter(None, (f"×{entry.count}" * (entry.count > 1), entry.status, "rewound" * entry.rewound))
        return [(f"    {entry.tool} ", "cyan"), entry.target, ("".join(f" ({n})" for n in notes), "yellow"), "\n"]
    where = " ".join(filter(None, (entry.ts, f"L{entry.line}" * bool(entry.line))))
    if isinstance(entry, Prompt):
        heading = " ".join(filter(None, (where, entry.via, "(rewound)" * entry.rewound)))
        return [(f"\n{heading}\n", "dim"), ("> " + entry.prompt.replace("\n", "\n> "), "bold"), "\n"]
    return [(f"\n{where} compaction", "dim"), "\n"]
