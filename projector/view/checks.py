"""The checks since the last edit, and the edits since the last check."""

import re
from collections import Counter
from itertools import takewhile

from projector.base.paths import is_inside, relative
from projector.extract.names import is_prose
from projector.model.edits import is_outside
from projector.model.notes import Step
from projector.model.session import Session
from projector.model.work import has_failed, is_edit
from projector.shell.effects import Effect
from projector.shell.parts import Part, parts_of, parts_with
from projector.shell.verdicts import Status
from projector.view.commands import mark, row
from projector.view.facts import Style
from projector.view.fit import WHOLE, Item, Rank, Section

_MOST_SINCE = 6
_MOST_BEFORE = 12  # among which an earlier failure is still worth telling
_MOST_NAMED = 10
_HEADING = "Checks (no mark means that we give no verdict)"


def checks_section(session: Session, style: Style) -> Section:
    steps, checks = session.steps, session.work.checks
    places = {id(step): place for place, step in enumerate(steps)}
    last_edit = max((places[id(step)] for step in steps if _edited_by(step)), default=-1)
    since = [check for check in checks if places[id(check)] >= last_edit]
    before = checks[: len(checks) - len(since)]
    items = [
        row(step, style, rank, "Before the last edit", *_where(step))
        for step, rank in _still_telling(before, since)
    ]
    latest = list(dict.fromkeys((_identity(step), step.folder) for step in reversed(since)))
    runs: dict[object, Step] = {}
    for step in since:
        key = _identity(step), step.folder
        if mark(step) or key not in runs or has_failed(runs[key]):  # else it tells nothing new
            runs[key] = step
    for age, key in reversed(list(enumerate(latest[:_MOST_SINCE]))):
        rank = Rank.WORK if age < 2 or has_failed(runs[key]) else Rank.WHOLE_WORDS
        items.append(row(runs[key], style, rank, *_where(runs[key]), age=age))
    has_unmarked = any(not item.label.endswith("]") for item in items)
    return Section(_HEADING if has_unmarked else "Checks", items + _unchecked(session))


def _identity(check: Step) -> tuple[tuple[str, ...], ...]:
    parts = parts_with(Effect.CHECKS, check.target) or parts_with(Effect.CHANGES, check.target)
    return tuple((part.folder, *part.words) for part in parts)


def _programs(check: Step) -> set[str]:
    return {words[1] for words in _identity(check)}


def _where(check: Step) -> list[str]:
    details = ["with edits stashed"] if _is_of_a_stashed_tree(check) else []
    starts_elsewhere = check.folder and not check.cwd and not check.target.startswith("cd /")
    return [*details, f"from {check.folder}"] if starts_elsewhere else details


def _still_telling(before: list[Step], since: list[Step]) -> list[tuple[Step, Rank]]:
    """The last check, the last tests, and the last failure of a program that only failed since."""
    ranks: dict[int, Rank] = {}
    later = {_identity(step) for step in since}
    has_tests = any(map(_runs_tests, since))
    mended = {name for step in since if not has_failed(step) for name in _programs(step)}
    has_a_failure = False
    for place in reversed(range(len(before))[-_MOST_BEFORE:]):
        step = before[place]
        is_open = has_failed(step) and not has_a_failure and mended.isdisjoint(_programs(step))
        if not later:
            ranks[place] = Rank.WORK
        elif _identity(step) not in later and (is_open or (_runs_tests(step) and not has_tests)):
            ranks[place] = Rank.CONTEXT
        later.add(_identity(step))
        has_tests = has_tests or _runs_tests(step)
        has_a_failure = has_a_failure or has_failed(step)
        mended |= set() if has_failed(step) else _programs(step)
    return [(before[place], ranks[place]) for place in sorted(ranks)]


def _runs_tests(step: Step) -> bool:
    checks = parts_with(Effect.CHECKS, step.target)
    return any(re.search(r"test|spec|jest|\bci\b", " ".join(part.words[:3])) for part in checks)


def _is_of_a_stashed_tree(check: Step) -> bool:
    before = list(parts_of(check.target))
    while before and before.pop().effect is not Effect.CHECKS:
        pass  # up to its last check
    stashes = [part.words for part in before if part.words[:2] == ("git", "stash")]
    return bool(stashes) and {"pop", "apply", "list"}.isdisjoint(stashes[-1])


def _edited_by(step: Step) -> list[str]:
    """Prose needs no check, and a file outside the project is none of its checks' business."""
    paths = []
    if is_edit(step) and not step.deleted:
        paths = [step.target]
    elif not step.status and not step.rewound and re.search(r"(?:sed|perl) -\w*i", step.target):
        paths = [part.words[-1] for part in parts_of(step.target) if _edits_in_place(part)]
        paths = [relative(p, step.cwd) if is_inside(p, step.cwd) else p for p in paths]
    return [path for path in paths if not is_prose(path) and not is_outside(path)]


def _edits_in_place(part: Part) -> bool:
    names_a_file = re.fullmatch(r"[\w./-]+\.\w+", part.words[-1]) is not None
    return part.words[0] in ("sed", "perl") and part.effect is Effect.CHANGES and names_a_file


def _unchecked(session: Session) -> list[Item]:
    """A commit ends the list too, since its hooks may have run the checks."""
    work = session.work
    ending = [check for check in work.checks if _has_seen_the_edits(check)]
    ending += [each.step for each in work.standing if not each.folder and not each.skipped_hooks]
    ended = set(map(id, ending))
    after = list(takewhile(lambda step: id(step) not in ended, reversed(session.steps)))
    paths = list(dict.fromkeys(path for step in after for path in _edited_by(step)))
    names = [re.split(r"[/\\]", path)[-1] for path in paths]
    counts = Counter(names)
    shown = [name if counts[name] == 1 else path for name, path in zip(names, paths, strict=True)]
    if len(shown) > _MOST_NAMED:
        shown[_MOST_NAMED:] = [f"and {len(shown) - _MOST_NAMED} more"]
    group = "Edited, and then not checked by a command that we know as a check:"
    items = [Item(name, {Rank.WORK: WHOLE}, group=group) for name in shown]
    if items and any(commit.skipped_hooks and commit.step in after for commit in work.standing):
        items.append(Item("They were committed with git's hooks skipped.", {Rank.WORK: WHOLE}))
    return items


def _has_seen_the_edits(check: Step) -> bool:
    return check.status is not Status.INTERRUPTED and not _is_of_a_stashed_tree(check)
