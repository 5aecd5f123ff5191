"""A session's edits and commands, from the transcript where it reaches and else the bundle."""

from bisect import bisect_right
from collections.abc import Iterator

from projector.bundle.model import Action, Bundle, Prompt
from projector.bundle.paths import relative
from projector.bundle.tools import Kind, kind_of
from projector.view.facts import Excerpts, Step
from projector.view.story import positions_of


def steps_of(bundle: Bundle, excerpts: Excerpts | None) -> list[Step]:
    prompts = bundle.prompts
    positions = positions_of(prompts)
    stored = _stored_steps(bundle, positions)
    if excerpts is None:
        return list(stored)
    for step in excerpts.steps:
        turn = bisect_right(positions, step.line) - 1
        step.rewound = turn >= 0 and prompts[turn].rewound
    # Only the bundle has the turns that the transcript lost, and those before its quoted end.
    quoted = set(excerpts.earlier_lines.values())
    beyond_reach = [
        step for step in stored if step.line < excerpts.first_line - 1 and step.line not in quoted
    ]
    return beyond_reach + excerpts.steps


def _stored_steps(bundle: Bundle, positions: list[int]) -> Iterator[Step]:
    header, upcoming = bundle.header, iter(positions)
    line, time = min([0, *positions]), header.ts
    for entry in bundle.entries:
        if isinstance(entry, Prompt):
            line, time = next(upcoming), entry.ts or time
        elif isinstance(entry, Action) and kind_of(entry.tool) in (Kind.CHANGE, Kind.COMMAND):
            target = entry.target
            if kind_of(entry.tool) is Kind.CHANGE:
                target = relative(target, header.cwd)
            step = Step(line, entry.tool, target, entry.status, entry.commit, time)
            step.rewound = entry.rewound
            yield step
