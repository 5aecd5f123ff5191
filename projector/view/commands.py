"""How a view tells of one command, and the last commands that are told nowhere else."""

from projector.base.text import ELLIPSIS, joined, keep_ends, keep_start
from projector.base.words import terms_of
from projector.model.bundle import Action, Bundle
from projector.model.notes import Notes, Speaker, Step
from projector.model.tools import LOOKUPS, Kind, kind_of
from projector.model.work import MOST_READ, has_failed, is_check
from projector.shell.effects import Effect
from projector.shell.parts import effects_of, parts_of
from projector.shell.shorten import Shortener
from projector.shell.verdicts import DECISIVE, Status, Verdict
from projector.view.facts import Style
from projector.view.fit import WHOLE, Item, Rank, Section, labelled

_RECENT_COMMANDS = 20
_LAST_CHANGES = 4
_COMMAND_CHARS = 200
_LINE_CHARS = 160
_LEAST_PART_CHARS = 40
_MARKS = {
    Status.REJECTED: "rejected",
    Status.INTERRUPTED: "interrupted",
    Status.UNFINISHED: "no end on record",
}


def commands_in(steps: list[Step]) -> list[Step]:
    return [step for step in steps if kind_of(step.tool) is Kind.COMMAND]


def effects(step: Step) -> set[Effect]:
    """Beyond looking."""
    return effects_of(step.target) - {Effect.LOOKS}


def mark(step: Step) -> str:
    """Empty where nothing tells how it ended."""
    if step.status in _MARKS:
        return f"[{_MARKS[step.status]}]"
    if has_failed(step):
        return "[failed]"
    return "[ok]" if step.verdict is Verdict.PASSED else ""


def row(step: Step, style: Style, rank: Rank, *details: str, age: int = 0) -> Item:
    quoted = " ⏎ ".join(keep_start(line, _LINE_CHARS) for line in step.output.split("\n"))
    pointer = style.pointer(step.line) if step.output and not step.by_subagent else ""
    typed = "typed by the person" if step.is_typed else ""
    about = joined(", ", *details, typed, "by a subagent" if step.by_subagent else "", pointer)
    label = joined(" ", f"{about}:" if about else "", mark(step))
    text = joined(" → ", brief(step, _LINE_CHARS if quoted else _COMMAND_CHARS), quoted)
    wants = {rank: 420 if quoted else 140, max(rank, Rank.DETAIL): WHOLE}
    return Item(text, wants, label, age=age)


def brief(step: Step, width: int) -> str:
    """The command or, if it is long, only the parts that its mark is about."""
    if step.tool == "PowerShell":
        return keep_start(step.target, width)
    keep_pipes = step.verdict is Verdict.UNTOLD
    short = Shortener(step.cwd).shorten(step.target, WHOLE, keep_pipes=keep_pipes)
    if len(short) <= width:
        return short
    doing = [part for part in parts_of(step.target) if part.effect is not Effect.LOOKS]
    is_blamed = step.status is Status.FAILED
    named = [p for p in doing if p.effect in DECISIVE or (is_blamed and p.is_suspect)] or doing
    if is_blamed and "set -e" in step.target:  # then any part may have ended it
        named = doing
    texts = [_shortened(part.text or part.plainly, step) for part in named]
    if len(parts_of(step.target)) == 1 or not texts:
        return keep_start(short, width)
    texts = list(dict.fromkeys(texts))
    # Any part of one that failed may be the cause. Of the others, the last ones do the work.
    kept = texts if has_failed(step) else texts[-max(1, width // _LEAST_PART_CHARS) :]
    share = max(_LEAST_PART_CHARS, width // len(kept))
    shown = f" {ELLIPSIS} ".join(keep_start(text, share) for text in kept)
    if len(kept) < len(texts):
        shown = f"{ELLIPSIS} {shown}"
    goes_on = named[-1].text not in parts_of(step.target)[-1].text
    return f"{shown} {ELLIPSIS}" if goes_on and not shown.endswith(ELLIPSIS) else shown


def _shortened(command: str, step: Step) -> str:
    return Shortener(step.cwd).shorten(command, WHOLE)


def recent_commands(steps: list[Step], style: Style, shown: set[str]) -> Section:
    """`shown` are those that the view has already, as ways to run things."""
    ran = _last_of_each([step for step in commands_in(steps) if not step.rewound])
    focus = terms_of(style.focus)
    items: list[Item] = []
    run_since: set[tuple[str, ...]] = set()
    for age, step in enumerate(reversed(ran[-MOST_READ:])):
        if focus and not focus.isdisjoint(terms_of(step.target)) and effects(step):
            items.append(row(step, style, Rank.FOCUS, age=age))
            continue
        if age >= _RECENT_COMMANDS or step.is_typed or step.commit or is_check(step):
            continue
        does = effects(step)
        programs = {part.words[:2] for part in parts_of(step.target) if part.effect in does}
        whole = {part.words for part in parts_of(step.target) if part.effect in does}
        if programs == {("git", "add")} or ("git", "stash") in programs:  # told elsewhere
            continue
        is_overcome = has_failed(step) and whole <= run_since
        if not step.status:
            run_since |= whole
        if does == {Effect.CHANGES} or (does and step.status is Status.REJECTED):
            is_trouble = has_failed(step) or step.status in _MARKS
            is_new = len(items) < _LAST_CHANGES and not _is_among(step, shown)
            if not is_overcome and (is_trouble or is_new):
                is_news = age < _LAST_CHANGES and (is_trouble or len(items) < 2)
                rank = Rank.DETAIL if is_trouble else Rank.BACKGROUND
                items.append(row(step, style, Rank.CONTEXT if is_news else rank, age=age))
    return Section("Other commands, the latest last", items[::-1])


def rewound_commands(steps: list[Step], style: Style) -> Section:
    rewound = [step for step in commands_in(steps) if step.rewound]
    ran = [step for step in rewound if step.status is not Status.REJECTED]
    changing = [step for step in _last_of_each(ran) if Effect.CHANGES in effects(step)]
    items = []
    for age, step in enumerate(reversed(changing)):
        item = row(step, style, Rank.WORK if age < _LAST_CHANGES else Rank.DETAIL, age=age)
        item.noun = "rewound command"
        items.append(item)
    return Section("Commands in rewound turns, whose effects remain", items[::-1])


def other_calls(bundle: Bundle, notes: Notes | None, style: Style) -> Section:
    """The last delegations and MCP calls, which may have changed things beyond this machine."""
    calls: dict[tuple[str, str], Action] = {}
    for action in bundle.actions:
        is_other = kind_of(action.tool) in (Kind.AGENT, Kind.TOOL) and action.tool not in LOOKUPS
        if is_other and action.target and not action.rewound:
            calls.pop((action.tool, action.target), None)
            calls[action.tool, action.target] = action
    items = []
    for age, action in enumerate(reversed(list(calls.values())[-_LAST_CHANGES:])):
        label, rank = f"{action.tool}:", Rank.LONGER_WORDS if age < 2 else Rank.BACKGROUND
        if action.status not in (Status.OK, Status.UNKNOWN):
            label = f"{action.tool} [{_MARKS.get(action.status, action.status)}]:"
        items.append(Item(action.target, {rank: WHOLE}, label, age=age))
    briefs = notes.of(Speaker.BRIEF) if notes else []
    if briefs and notes and briefs[-1].line > max([0, *(m.line for m in notes.of(Speaker.PERSON))]):
        label = labelled("This turn's last brief to a subagent", style.pointer(briefs[-1].line))
        wants = {Rank.WHOLE_WORDS: 300, Rank.BACKGROUND: 2000}
        items.insert(0, Item(briefs[-1].text, wants, label, keep_ends))
    return Section("Subagents and other tools, the latest last", items[::-1])


def _last_of_each(steps: list[Step]) -> list[Step]:
    """A rejected command does not hide the one that ran."""
    last: dict[tuple[str, bool], Step] = {}
    for step in steps:
        key = (step.target, step.status is Status.REJECTED)
        last.pop(key, None)
        last[key] = step
    return list(last.values())


def _is_among(step: Step, texts: set[str]) -> bool:
    doing = [part for part in parts_of(step.target) if part.effect is not Effect.LOOKS]
    return all(_shortened(part.with_settings, step) in texts for part in doing)
