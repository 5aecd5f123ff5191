"""Fit a view into its room. Each item says how much of it is wanted at each rank; lower ranks are served first."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from projector.masking.gate import Cut, inert, keep_start, one_line
from projector.words import plural

WHOLE = 100_000


@dataclass(slots=True, eq=False)
class Item:
    text: str
    wants: dict[int, int]  # rank to width
    label: str = ""
    cut: Cut = keep_start
    noun: str = ""  # what to call it when it is left out
    group: str = ""  # items of a group share a line
    age: int = 0  # within a rank, the recent are served first

    def __post_init__(self) -> None:
        self.text, self.label, self.group = map(flat, (self.text, self.label, self.group))


class Section(NamedTuple):
    heading: str
    items: list[Item]


def flat(text: str) -> str:
    """On one line, behind our own list mark, a transcript's text can't pass for a heading or for the client's tags."""
    return one_line(inert(text)).replace("<system-reminder", "‹system-reminder").replace("</system-", "‹/system-")


def fit(sections: list[Section], frame: Callable[[list[str], str], str], fits: Callable[[str], bool]) -> str:
    """The fullest text that fits. `frame` takes the sections' lines and a note of what is left out."""
    items = [item for section in sections for item in section.items]
    steps = [(rank, item.age, item, width) for item in items for rank, width in item.wants.items()]
    steps.sort(key=lambda step: step[:2])

    def render(count: int) -> str:
        widths: dict[Item, int] = {}
        for _, _, item, width in steps[:count]:
            widths[item] = max(width, widths.get(item, 0))
        return frame([line for section in sections for line in _lines(section, widths)], _left_out(items, widths))

    if fits(whole := render(len(steps))):
        return whole
    # The search returns a count that it has tried, so the result fits even where a step makes the text shorter.
    if count := bisect_left(range(len(steps)), True, key=lambda count: not fits(render(count))):
        return render(count - 1)
    bare = render(0)
    length = bisect_left(range(len(bare)), True, key=lambda length: not fits(f"{bare[:length]}\n"))
    return f"{bare[: length - 1]}\n" if length else ""


def _lines(section: Section, widths: dict[Item, int]) -> list[str]:
    groups: dict[object, list[Item]] = {}
    for item in section.items:
        if item in widths:
            groups.setdefault(item.group or item, []).append(item)
    lines = []
    for shown in groups.values():
        texts = ", ".join(item.cut(item.text, widths[item]) for item in shown)
        lines.append(f"- {shown[0].group} {shown[0].label} {texts}")
    heading = [f"## {section.heading}"] if section.heading else []
    return ["", *heading, *map(one_line, lines)] if lines else []


def _left_out(items: list[Item], widths: dict[Item, int]) -> str:
    missing = Counter(item.noun for item in items if item.noun and item not in widths)
    notes = [f"Left out: {', '.join(plural(count, noun) for noun, count in missing.items())}."] if missing else []
    if shortened := sum(len(item.text) > width for item, width in widths.items()):
        notes.append(f"Shortened: {plural(shortened, 'text')}.")
    return " ".join(notes)
