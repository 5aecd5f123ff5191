"""The commands that matter: checks, failures, and the last that changed things."""

import re

from projector.bundle.model import Action, Bundle
from projector.bundle.tools import LOOKUPS, Kind, kind_of
from projector.notes.model import Step
from projector.notes.output import names_an_error
from projector.shell.effects import Effect, effects_in, parts_of, parts_with
from projector.shell.shorten import Shortener, ends_in_trimming
from projector.text import joined, keep_start
from projector.view.coverage import Check, checks_of, covers
from projector.view.facts import Style
from projector.view.fit import WHOLE, Item, Rank, Section
from projector.words import terms_of

_MOST_FAILURES = 3
_MOST_CHECKS_READ = 300
_RECENT_COMMANDS = 30
_LAST_CHANGES = 5
_COMMAND_CHARS = 200


def commands_in(steps: list[Step]) -> list[Step]:
    return [step for step in steps if kind_of(step.tool) is Kind.COMMAND]


def effects(step: Step) -> set[Effect]:
    return effects_in(step.tool, step.target)


def has_failed(step: Step) -> bool:
    return step.status == "failed" or step.reports_failure


def checks_run(steps: list[Step]) -> list[Step]:
    ran = [step for step in commands_in(steps) if not step.rewound and step.status != "rejected"]
    return [step for step in ran[-_MOST_CHECKS_READ:] if Effect.CHECKS in effects(step)]


def standing_failures(checks: list[Step]) -> list[Step]:
    """A failure stays until that check passes, or is run again and fails anew."""
    standing = []
    settled: set[Check] = set()
    for step in reversed(checks):
        own = checks_of(step)
        is_settled = all(any(covers(later, check) for later in settled) for check in own)
        if has_failed(step) and not is_settled:
            standing.append(step)
        if step.status in ("", "failed", "unknown"):
            settled.update(own)
    return standing[::-1]


def check_items(steps: list[Step], style: Style) -> list[Item]:
    checks = checks_run(steps)
    earlier = [step for step in standing_failures(checks) if step is not checks[-1]]
    items: list[Item] = []
    for age, step in enumerate(reversed(earlier[-_MOST_FAILURES:])):
        item = _item(
            step, style, Rank.DETAIL if age else Rank.WORK, "Earlier, and not repeated as written"
        )
        items.insert(0, item)
    tests = [step for step in checks if runs_tests(step)]
    if tests and tests[-1] is not checks[-1] and tests[-1] not in earlier:
        items.append(_item(tests[-1], style, Rank.CONTEXT, "The last tests"))
    return items + [_item(step, style, Rank.WORK, "The last") for step in checks[-1:]]


def runs_tests(step: Step) -> bool:
    checks = parts_with(Effect.CHECKS, step.target)
    checks = [part for part in checks if not any(word.startswith("-bench") for word in part.words)]
    return any(re.search(r"test|spec|jest|\bci\b", " ".join(part.words[:3])) for part in checks)


def _item(step: Step, style: Style, rank: Rank, note: str = "", age: int = 0) -> Item:
    outcome = step.status or "ok"
    if step.reports_failure and step.status in ("", "unknown"):
        outcome = "its output reports a failure"
    pointer = style.pointer(step.line) if step.has_output else ""
    about = f"{note} ({pointer})" if note and pointer else note or pointer
    lines = " ⏎ ".join(keep_start(line, _COMMAND_CHARS) for line in step.output.split("\n"))
    if outcome == "ok" and step.has_output and not lines and ends_in_trimming(step.target):
        outcome = "piped, so unknown"
    text = joined(" → ", _brief(step, 120 if lines else _COMMAND_CHARS), lines)
    label = f"{about}: [{outcome}]" if about else f"[{outcome}]"
    return Item(text, {rank: 400 if lines else 120, Rank.DETAIL: WHOLE}, label, age=age)


def _brief(step: Step, width: int) -> str:
    """The command, or if it is long, only the parts that do more than look."""
    short = step.target
    if step.tool != "PowerShell":
        short = Shortener(step.cwd).shorten(step.target, WHOLE)
    if len(short) <= width or step.tool == "PowerShell":
        return keep_start(short, width)
    parts = [part for part in parts_of(step.target) if part.effect is not Effect.LOOKS]
    checks = parts_with(Effect.CHECKS, step.target)
    texts = [keep_start(" ".join(part.words), width // 2 + 20) for part in checks or parts]
    return keep_start(" … ".join(dict.fromkeys(texts)) or short, width)


def recent_commands(steps: list[Step], style: Style) -> Section:
    ran = _last_of_each([step for step in commands_in(steps) if not step.rewound])
    focus = terms_of(style.focus)
    items: list[Item] = []
    worked_since: set[tuple[str, ...]] = set()
    for age, step in enumerate(reversed(ran[-_MOST_CHECKS_READ:])):
        is_focused = bool(focus) and not focus.isdisjoint(terms_of(step.target))
        if age >= _RECENT_COMMANDS and not is_focused:
            continue
        does = effects(step) - {Effect.LOOKS}
        is_told_elsewhere = Effect.CHECKS in does or is_milestone(step)
        programs = {part.words[:2] for part in parts_of(step.target) if part.effect in does}
        is_overcome = step.status == "failed" and programs <= worked_since
        if not step.status:
            worked_since |= programs
        if not does and step.status == "failed" and names_an_error(step.output):
            items.append(_item(step, style, Rank.BACKGROUND, age=age))  # a dead end
        if not does or ((is_told_elsewhere or is_overcome) and not is_focused):
            continue
        is_trouble = step.status not in ("", "unknown") or step.reports_failure
        if is_focused:
            items.append(_item(step, style, Rank.FOCUS, age=age))
        elif len(items) < _LAST_CHANGES or is_trouble:
            is_news = age < _LAST_CHANGES and (is_trouble or len(items) < 2)
            items.append(_item(step, style, Rank.CONTEXT if is_news else Rank.DETAIL, age=age))
    return Section("Commands that changed something or failed, the latest last", items[::-1])


def is_milestone(step: Step) -> bool:
    if step.commit or step.pull_request:
        return True
    if step.status == "unknown":
        return Effect.PUSHES in effects(step)
    return not step.status and bool(effects(step) & {Effect.COMMITS, Effect.PUSHES})


def rewound_commands(steps: list[Step], style: Style) -> Section:
    ran = [step for step in commands_in(steps) if step.rewound and step.status != "rejected"]
    changing = [step for step in _last_of_each(ran) if Effect.CHANGES in effects(step)]
    items = []
    for age, step in enumerate(reversed(changing)):
        item = _item(step, style, Rank.WORK if age < _LAST_CHANGES else Rank.DETAIL, age=age)
        item.noun = "rewound command"
        items.append(item)
    return Section("Commands in rewound turns, whose effects remain", items[::-1])


def other_calls(bundle: Bundle) -> Section:
    """The last delegations and MCP calls, which may have changed things beyond this machine."""
    calls: dict[tuple[str, str], Action] = {}
    for action in bundle.actions:
        is_other = kind_of(action.tool) in (Kind.AGENT, Kind.TOOL) and action.tool not in LOOKUPS
        if is_other and action.target and not action.rewound:
            calls.pop((action.tool, action.target), None)
            calls[action.tool, action.target] = action
    items = []
    for age, action in enumerate(reversed(list(calls.values())[-_LAST_CHANGES:])):
        label = f"{action.tool} [{action.status}]:" if action.status else f"{action.tool}:"
        rank = Rank.CONTEXT if action.status == "unfinished" else Rank.DETAIL
        items.append(Item(action.target, {rank: WHOLE}, label, age=age))
    return Section("Subagents and other tools, the latest last", items[::-1])


def _last_of_each(steps: list[Step]) -> list[Step]:
    """A rejected command does not hide the one that ran."""
    last: dict[tuple[str, bool], Step] = {}
    for step in steps:
        key = (step.target, step.status == "rejected")
        last.pop(key, None)
        last[key] = step
    return list(last.values())
