"""A session's edits and commands, from the notes where they reach and else the bundle."""

from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import replace

from projector.base.paths import relative
from projector.model.bundle import Action, Bundle, Prompt, commits_of
from projector.model.notes import Notes, Speaker, Step
from projector.model.tools import Kind, kind_of
from projector.view.story import positions_of


def with_earlier_lines(bundle: Bundle, notes: Notes) -> Bundle:
    """A copy whose prompts stand in order among the notes from the session's earlier files."""
    lines = {each.ts: each.line for each in notes.of(Speaker.PERSON) if each.line < 0}
    entries = list(bundle.entries)
    for position, entry in enumerate(entries):
        if isinstance(entry, Prompt) and not entry.line and entry.ts in lines:
            entries[position] = replace(entry, line=lines[entry.ts])
    return replace(bundle, entries=entries)


def steps_of(bundle: Bundle, notes: Notes | None) -> list[Step]:
    prompts = bundle.prompts
    positions = positions_of(prompts)
    stored = _stored_steps(bundle, positions)
    if notes is None or notes.lacks_steps:
        return list(stored)
    for step in notes.steps:
        turn = bisect_right(positions, step.line) - 1
        step.rewound = turn >= 0 and prompts[turn].rewound
    # Only the bundle has the turns that the transcript lost, and those before its quoted end.
    quoted = {message.line for message in notes.messages if message.line < 0}
    beyond_reach = [
        step for step in stored if step.line < notes.first_line - 1 and step.line not in quoted
    ]
    return beyond_reach + notes.steps


def _stored_steps(bundle: Bundle, positions: list[int]) -> Iterator[Step]:
    header, upcoming = bundle.header, iter(positions)
    line, time = min([0, *positions]), header.ts
    for entry in bundle.entries:
        if isinstance(entry, Prompt):
            line, time = next(upcoming), entry.ts or time
            if entry.via == "shell":
                typed = Step(line, "Bash", entry.prompt[1:], time, "unknown", is_typed=True)
                yield _with_outcome(typed, entry)
        elif isinstance(entry, Action) and kind_of(entry.tool) in (Kind.CHANGE, Kind.COMMAND):
            target = entry.target
            if kind_of(entry.tool) is Kind.CHANGE:
                target = relative(target, header.cwd)
            step = Step(line, entry.tool, target, time, entry.status, committed_in=entry.folder)
            yield _with_outcome(step, entry)


def _with_outcome(step: Step, entry: Action | Prompt) -> Step:
    step.verdict, step.rewound = entry.verdict, entry.rewound
    step.commit = " ".join(commits_of(entry))
    return step
