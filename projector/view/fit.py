"""Fit a view into its room. Each item says how much of it is wanted at each rank."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from enum import IntEnum, auto
from typing import NamedTuple

from projector.text import Cut, inert, keep_start, one_line, plural

WHOLE = 100_000


class Rank(IntEnum):
    """The order in which room is spent: the state, then the person's words, then old commands."""

    IDENTITY = auto()
    STATE = auto()  # where the work stopped, and what is open
    WORK = auto()  # the files changed, and how the last commands ended
    RECENT_WORDS = auto()
    EVERY_PROMPT = auto()  # at least its opening
    CONTEXT = auto()  # what makes the recent words clear
    LONGER_WORDS = auto()
    EARLIER_WORDS = auto()  # from the sessions that this one carried on from
    WHOLE_WORDS = auto()
    DETAIL = auto()
    HISTORY = auto()


@dataclass(slots=True, eq=False)
class Item:
    text: str
    wants: dict[Rank, int]  # its width at each rank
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
    """On one line, behind our own list mark, a transcript's text can't pass for a heading or for
    the client's tags.
    """
    line = one_line(inert(text))
    return line.replace("<system-reminder", "‹system-reminder").replace("</system-", "‹/system-")


def fit(
    sections: list[Section], frame: Callable[[list[str], str], str], fits: Callable[[str], bool]
) -> str:
    """The fullest text that fits.

    `frame` takes the sections' lines and a note of what is left out.
    """
    items = [item for section in sections for item in section.items]
    steps = [(rank, item.age, item, width) for item in items for rank, width in item.wants.items()]
    steps.sort(key=lambda step: step[:2])

    def render(count: int) -> str:
        widths: dict[Item, int] = {}
        for _, _, item, width in steps[:count]:
            widths[item] = max(width, widths.get(item, 0))
        return frame(
            [line for section in sections for line in _lines(section, widths)],
            _left_out(items, widths),
        )

    whole = render(len(steps))
    if fits(whole):
        return whole
    # The search returns a count that it has tried, so the result fits even where a step makes the
    # text shorter.
    count = bisect_left(range(len(steps)), True, key=lambda count: not fits(render(count)))
    if count:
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
    notes = []
    if missing:
        counts = ", ".join(plural(count, noun) for noun, count in missing.items())
        notes.append(f"Left out: {counts}.")
    if shortened := sum(len(item.text) > width for item, width in widths.items()):
        notes.append(f"Shortened: {plural(shortened, 'text')}.")
    return " ".join(notes)
