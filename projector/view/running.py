"""How things are run here: the commands that built, tested, started or deployed."""

import re
from typing import NamedTuple

from projector.base.paths import relative, resolved
from projector.extract.output import names_an_error, opens_a_record
from projector.model.notes import Step
from projector.model.work import has_failed
from projector.shell import programs, totals
from projector.shell.effects import Effect
from projector.shell.parts import Part, parts_of
from projector.shell.shorten import Shortener
from projector.shell.verdicts import Status, Verdict
from projector.view.commands import effects
from projector.view.fit import WHOLE, Item, Rank, Section

_MOST_FIRST = 5
_MOST_KINDS = 16
_MOST_WAYS = 2
_LONGEST = 400
# A script given on the spot, or a value that only the command's own loop had.
_ONE_OFF = r"^\S*(?:python|node|ruby|bash|sh)[\d.]* (?:-[ce] |-$|- )|^\S*python[\d.]*$|\n|^\$|…"


class _Use(NamedTuple):
    text: str
    part: Part
    place: int
    has_worked: bool


def how_things_are_run(ran: list[Step], home: str, shown: str) -> Section:
    """`shown` is what the view says of the checks already."""
    kinds: dict[tuple[str, ...], list[_Use]] = {}
    for place, step in enumerate(ran):
        has_worked = _may_have_worked(step)
        for part in parts_of(step.target) if has_worked or _only_tests_failed(step) else ():
            if _is_worth_knowing(part) and not part.is_one_way:
                use = _Use(_as_run(part, step, home), part, place, has_worked)
                kinds.setdefault(_kind(part), []).append(use)
    ordered = sorted(kinds.values(), key=_need, reverse=True)[:_MOST_KINDS]
    items = []
    for age, uses in enumerate(ordered):
        rank = Rank.CONTEXT if age < _MOST_FIRST else Rank.WHOLE_WORDS
        uses = [use for use in uses if use.has_worked] or uses
        plainest = min(reversed(uses), key=lambda use: len(use.part.words))
        # One for each set of options, the latest of each.
        ways = {frozenset(w for w in use.part.words if w.startswith("-")): use.text for use in uses}
        later = Rank.WHOLE_WORDS if age < _MOST_FIRST else Rank.BACKGROUND
        others = dict.fromkeys(list(ways.values())[-_MOST_WAYS:], later)
        for text, wanted in (others | {plainest.text: rank}).items():
            if text not in shown:
                items.append(Item(text, {wanted: 200, max(wanted, Rank.DETAIL): WHOLE}, age=age))
    return Section("How things were run (parts of commands)", items)


def _may_have_worked(step: Step) -> bool:
    if step.verdict is Verdict.UNTOLD and (
        names_an_error(step.output) or "no tests to" in step.output
    ):
        return False
    return step.status in (Status.OK, Status.UNKNOWN, Status.UNFINISHED) and not has_failed(step)


def _only_tests_failed(step: Step) -> bool:
    """Then the command itself was right."""
    return any(map(totals.is_failing_total, step.output.split("\n"))) and "***" not in step.output


def _is_worth_knowing(part: Part) -> bool:
    program = part.words[0]
    if program in programs.LOOKERS or program in programs.CHORES or program == "curl":
        return False
    if part.effect is Effect.LOOKS and program in programs.WELL_KNOWN:
        return False
    is_help = not {"--help", "--version", "version"}.isdisjoint(part.words)
    is_short = bool(part.text) and len(part.with_settings) < _LONGEST
    return is_short and not is_help and not re.search(_ONE_OFF, part.with_settings)


def _kind(part: Part) -> tuple[str, ...]:
    """The program, with the words that name what it is to do."""
    verbs = []
    for word in part.words[1:4]:
        if not re.fullmatch(r"[a-z][a-z:_-]*|[\w/-]+\.(?:py|sh|js)", word):
            break
        verbs.append(word)
    return part.words[0], *verbs[: 2 if verbs[:1] in (["run"], ["exec"]) else 1]


def _need(uses: list[_Use]) -> tuple[bool, int, int]:
    return uses[-1].part.effect is Effect.CHECKS, min(len(uses), 3), uses[-1].place


def _as_run(part: Part, step: Step, home: str) -> str:
    text = part.with_settings
    if not part.folder:
        text = Shortener(home).shorten(text, WHOLE)
    folder = relative(resolved(part.folder, step.folder or home), home)
    is_elsewhere = folder not in ("", ".", home) and not folder.endswith(":")
    return f"cd {folder} && {text}" if is_elsewhere else text


def records_opened(ran: list[Step]) -> Section:
    """The first and the latest, such as the issue that the work began with and the one in hand."""
    opened: dict[str, list[str]] = {}
    for step in ran:
        parts = parts_of(step.target) if step.output and not step.status else ()
        if parts and Effect.CHECKS not in effects(step) and opens_a_record(parts[0]):
            command = "; ".join(part.plainly for part in parts if opens_a_record(part))
            opened.pop(command, None)
            opened[command] = step.output.split("\n")
    items: list[Item] = []
    for age, (command, lines) in enumerate(reversed(opened.items())):
        is_wanted = age < 2 or age == len(opened) - 1
        wants = {Rank.LONGER_WORDS if is_wanted else Rank.DETAIL: len(command) + len(lines[0]) + 4}
        if is_wanted:
            wants[Rank.DETAIL] = WHOLE
        if is_wanted or age < _MOST_FIRST:
            items.insert(0, Item(f"{command} → {' ⏎ '.join(lines)}", wants, age=age))
    return Section("Looked up", items)
