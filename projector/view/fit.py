"""Fit a view into its room. Each item says how much of it is wanted at each rank."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from enum import IntEnum, auto
from typing import NamedTuple

from projector.base.text import ELLIPSIS, Cut, inert, joined, keep_start, one_line, plural

WHOLE = 100_000
_MARKUP = r"(^[#+-]|(?<=^\d)[.)]|[\\`*\[\]<>|~&]|(?<!\w)[_@]|_(?!\w))"
_LEAST_PART = 200  # characters of a long text that are worth showing


class Rank(IntEnum):
    """The order in which room is spent."""

    IDENTITY = auto()
    STATE = auto()  # where the work stopped, and what is open
    FOCUS = auto()  # what `--focus` asks for
    WORK = auto()  # the files changed, and how the checks ended
    RECENT_WORDS = auto()
    EVERY_PROMPT = auto()  # at least its opening
    CONTEXT = auto()  # what makes the recent words clear
    KEY_FINDINGS = auto()
    LONGER_WORDS = auto()
    FINDINGS = auto()
    WHOLE_WORDS = auto()
    MORE_FINDINGS = auto()
    DETAIL = auto()
    BACKGROUND = auto()  # only for a budget above the usual one


@dataclass(slots=True, eq=False)
class Item:
    text: str
    wants: dict[Rank, int]  # its width at each rank
    label: str = ""
    cut: Cut = keep_start
    noun: str = ""  # what to call it when it is left out
    group: str = ""  # items of a group share a line
    age: int = 0  # within a rank, the lowest is served first
    is_nested: bool = False  # under the prompt before it
    place: int | None = None  # a sentence's number in its message, so that a gap shows
    block: int | None = None  # of a sentence in a list or a table, the number of its item or row

    def __post_init__(self) -> None:
        self.text, self.label, self.group = map(flat, (self.text, self.label, self.group))


class Section(NamedTuple):
    heading: str
    items: list[Item]


def labelled(label: str, *details: str) -> str:
    return f"{label} ({joined(', ', *details)}):" if any(details) else f"{label}:"


def flat(text: str) -> str:
    """On one line, behind our own mark, a text can't pass for a heading or the client's tags."""
    return without_tags(one_line(inert(text)))


def escaped(text: str) -> str:
    """So that Markdown shows it as it is."""
    return re.sub(_MARKUP, r"\\\1", flat(text))


def without_tags(text: str) -> str:
    return text.replace("<system-", "‹system-").replace("</system-", "‹/system-")


def fit(
    sections: list[Section], frame: Callable[[list[str], str], str], fits: Callable[[str], bool]
) -> str:
    """The fullest text that fits. `frame` takes the sections' lines, and what is left out."""
    items = [item for section in sections for item in section.items]
    steps = [(rank, item.age, item, width) for item in items for rank, width in item.wants.items()]
    steps.sort(key=lambda step: step[:2])

    def render(count: int) -> str:
        widths: dict[Item, int] = {}
        for _, _, item, width in steps[:count]:
            widths[item] = max(width, widths.get(item, 0))
        lines = [line for section in sections for line in _lines(section, widths)]
        return frame(lines, _left_out(items, widths))

    if fits(render(len(steps))):
        return render(len(steps))
    # The search returns a count that it has tried, so the result fits even where a step makes the
    # text shorter.
    too_many = bisect_left(range(len(steps)), True, key=lambda count: not fits(render(count)))
    if not too_many:
        return _cut_to_fit(render(0), fits)
    # The step that did not fit may be a long text, part of which does.
    rank, age, item, width = steps[too_many - 1]

    def narrowed(chars: int) -> str:
        steps[too_many - 1] = rank, age, item, chars
        return render(too_many)

    if item.place is None:
        widths = range(_LEAST_PART, min(width, len(item.text)), _LEAST_PART // 2)
        if fitting := bisect_left(widths, True, key=lambda chars: not fits(narrowed(chars))):
            return narrowed(widths[fitting - 1])
    # Sentences that are needed alike stand or fall together, as a claim and its retraction do.
    count = too_many - 1
    while item.place is not None and count and steps[count - 1][:2] == (rank, age):
        count -= 1
    return render(count) if fits(render(count)) else render(too_many - 1)


def _cut_to_fit(text: str, fits: Callable[[str], bool]) -> str:
    length = bisect_left(range(len(text)), True, key=lambda length: not fits(f"{text[:length]}\n"))
    return f"{text[: length - 1]}\n" if length else ""


def _lines(section: Section, widths: dict[Item, int]) -> list[str]:
    groups: dict[object, list[Item]] = {}
    for item in section.items:
        if item in widths:
            groups.setdefault((item.group, item.label) if item.group else item, []).append(item)
    if not groups:
        return []
    heading = [f"## {section.heading}"] if section.heading else []
    return ["", *heading, *(_line(shown, widths) for shown in groups.values())]


def _line(shown: list[Item], widths: dict[Item, int]) -> str:
    first = shown[0]
    texts = [item.cut(item.text, widths[item]) for item in shown]
    mark = "  -" if first.is_nested else "-"
    if first.place is None:
        return joined(" ", mark, first.group, first.label, ", ".join(texts))
    lines, block = [joined(" ", mark, first.label)], None
    for position, (item, text) in enumerate(zip(shown, texts, strict=True)):
        has_gap = position > 0 and item.place != (shown[position - 1].place or 0) + 1
        if item.block != block:
            lines.append(mark if item.block is None else f"  {mark}")
        is_under_its_label = item.block != block and item.block is None
        lines[-1] = joined(" ", lines[-1], ELLIPSIS if has_gap or is_under_its_label else "", text)
        block = item.block
    return "\n".join(lines)


def _left_out(items: list[Item], widths: dict[Item, int]) -> str:
    wanted = [item for item in items if item.noun and item.wants]
    missing = Counter(item.noun for item in wanted if item not in widths)
    if not missing:
        return ""
    return f"Left out: {', '.join(plural(count, noun) for noun, count in missing.items())}."
