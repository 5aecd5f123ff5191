"""`show`."""

from dataclasses import asdict
from typing import Annotated

import typer

from projector.bundle.codec import to_records
from projector.bundle.model import ANSWER_SIGN, Action, Bundle, Compaction, Entry, Prompt
from projector.cli.options import SESSION_HELP, JsonOption, StoreOption
from projector.cli.output import Styled, say, say_json
from projector.errors import ProjectorError
from projector.masking.values import MASK
from projector.recall.choose import named
from projector.recall.excerpts import read_detail
from projector.recall.gather import session_gate, transcript_of
from projector.settings import Settings
from projector.store.location import chosen_store
from projector.text import joined


def command(
    session: Annotated[str, typer.Argument(help=SESSION_HELP)],
    line: Annotated[
        int | None,
        typer.Option(
            min=1, metavar="N", help="Print what this line of the transcript holds, masked."
        ),
    ] = None,
    named_store: StoreOption = None,
    as_json: JsonOption = False,
) -> None:
    """Print a whole bundle, or the detail behind a pointer."""
    store = chosen_store(named_store)
    bundle = store.read(named(store, session))
    if line:
        parts = _detail(bundle, line, store.settings)
        if as_json:
            say_json(
                {"line": line, "parts": [{"label": label, "text": text} for label, text in parts]}
            )
        else:
            for label, text in parts:
                say((f"L{line}, {label}:\n", "dim"), text)
    elif as_json:
        say_json(list(to_records(bundle)))
    else:
        say(*_whole(bundle))


def _detail(bundle: Bundle, line: int, settings: Settings) -> list[tuple[str, str]]:
    pointed = [
        entry for entry in bundle.entries if not isinstance(entry, Action) and entry.line == line
    ]
    transcript = transcript_of(bundle.header)
    time = pointed[0].ts if pointed else ""
    is_compaction = any(isinstance(entry, Compaction) for entry in pointed)
    parts = read_detail(transcript, line, time, is_compaction) if transcript else None
    prompts = [entry.prompt for entry in pointed if isinstance(entry, Prompt)]
    if any(prompt.rpartition(ANSWER_SIGN)[2] == MASK for prompt in prompts):
        # A lone secret, perhaps too short to spread.
        return [("person", prompt) for prompt in prompts]
    if transcript and parts is not None:
        gate = session_gate(transcript, settings)
        return [(gate.line(label, 100), gate.mask(text.strip())) for label, text in parts] or [
            ("no text", "")
        ]
    cause = "has changed, or has no such line" if transcript else "is gone"
    if prompts:
        return [(f"as the bundle has it (the transcript {cause})", text) for text in prompts]
    raise ProjectorError(f"line {line} can't be shown: the transcript {cause}")


def _whole(bundle: Bundle) -> list[Styled]:
    parts: list[Styled] = []
    for name, value in asdict(bundle.header).items():
        if value:
            parts += [
                (f"{name:<16}", "dim"),
                f"{', '.join(value) if isinstance(value, tuple) else value}\n",
            ]
    for entry in bundle.entries:
        parts += _entry(entry)
    if bundle.tasks:
        parts += [
            ("\nTasks\n", "bold"),
            *(f"  [{task.status}] {task.task}\n" for task in bundle.tasks),
        ]
    return [*parts[:-1], parts[-1].rstrip() if isinstance(parts[-1], str) else parts[-1]]


def _entry(entry: Entry) -> list[Styled]:
    if isinstance(entry, Action):
        return [
            (f"    {entry.tool} ", "cyan"),
            entry.target.replace("\n", " "),
            (_notes(entry), "yellow"),
            "\n",
        ]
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
