"""The parts of a view that say what was done: files, commands and other calls."""

import re
from collections import Counter
from collections.abc import Iterable
from itertools import takewhile

from projector.bundle.model import Action, Bundle, Prompt
from projector.bundle.paths import absolute, relative
from projector.bundle.tools import LOOKUPS, Kind, kind_of
from projector.view.facts import Worktree
from projector.view.fit import WHOLE, Item, Rank, Section

_COMMITS = (
    r"(?:^|[;&|(] ?)(?:\w+=\S* )*"
    r"(?:git (?:-[cC] \S+ )*commit|jj commit|gt (?:create|modify))\b(?!.*--dry-run)"
)
_CHECKS = (
    r"(?:^|[;&(] ?)(?! |git|gh |grep|rg |sed|cat|ls|echo|find|cd |rm )[^;&|\"']*"
    r"\b(?:\w*test|tests|check|lint|r?spec|jest|mypy|tsc)\b(?![/.])"
)
_LAST_COMMANDS = 5
_RECENT_COMMANDS = 30
_FILES_TO_REOPEN = 8


def of_kind(bundle: Bundle, *kinds: Kind) -> list[Action]:
    return [action for action in bundle.actions if kind_of(action.tool) in kinds]


def changed_files(bundle: Bundle) -> list[str]:
    """Each once, the last changed last."""
    changes = [
        a for a in of_kind(bundle, Kind.CHANGE) if a.target and not a.status and not a.rewound
    ]
    return list(
        dict.fromkeys(relative(action.target, bundle.header.cwd) for action in reversed(changes))
    )[::-1]


def file_sections(bundle: Bundle, worktree: Worktree) -> list[Section]:
    changed = changed_files(bundle)
    if worktree.uncommitted is not None:
        waiting, beyond = worktree.uncommitted, worktree.beyond_git
        headings = ("not yet committed", "with nothing left to commit", "outside git")
    else:
        waiting = frozenset(_since_last_commit(bundle))
        beyond = frozenset(
            path
            for path in changed
            if bundle.header.cwd and absolute(path, bundle.header.cwd) == path
        )
        headings = (
            "not yet committed (no commit by the session follows)",
            "then a commit",
            "outside the project",
        )
    groups = (waiting - beyond, set(changed) - waiting - beyond, beyond)
    return [
        Section(
            f"Files changed, {heading}",
            by_folder([path for path in changed if path in group], Rank.WORK, older),
        )
        for older, (heading, group) in enumerate(zip(headings, groups, strict=True))
    ]


def by_folder(
    paths: list[str], rank: Rank, older: int = 0, noun: str = "changed file"
) -> list[Item]:
    items = []
    for position, path in enumerate(paths):
        folder, slash, name = path.replace("\\", "/").rpartition("/")
        age = len(paths) - position + 10 * older
        items.append(
            Item(name, {rank: WHOLE}, noun=noun, group=f"{folder if slash else '.'}/:", age=age)
        )
    return sorted(items, key=lambda item: (item.group, item.text))


def _since_last_commit(bundle: Bundle) -> set[str]:
    waiting: set[str] = set()
    for entry in bundle.entries:
        if isinstance(entry, Prompt) and entry.via == "shell" and _commits_here(entry.prompt[1:]):
            waiting.clear()
        elif isinstance(entry, Action) and not entry.status:
            if kind_of(entry.tool) is Kind.CHANGE:
                waiting.add(relative(entry.target, bundle.header.cwd))
            elif kind_of(entry.tool) is Kind.COMMAND and _commits_here(entry.target):
                waiting.clear()
    return waiting


def _commits_here(command: str) -> bool:
    bare = re.sub(r"""(?<!cd )(?<!-C )(?:"[^"]*+"?|'[^']*+'?)""", "''", command)
    commit = re.search(_COMMITS, bare)
    return commit is not None and not re.search(
        r"""(?:\bcd|-C) ["']?(?:[/~$]|\.\.|\w:)""", bare[: commit.end()]
    )


def edits_in_doubt(bundle: Bundle) -> Section:
    changes = of_kind(bundle, Kind.CHANGE)
    last_made = {
        action.target: n
        for n, action in enumerate(changes)
        if not action.status and not action.rewound
    }
    notes: dict[tuple[str, str], int] = {}
    for position, action in enumerate(changes):
        if note := _doubt(action, redone=last_made.get(action.target, -1) > position):
            notes[note, action.target] = position
    items = [
        Item(
            path, {Rank.WORK: WHOLE}, noun="edit in doubt", group=note, age=len(changes) - position
        )
        for (note, path), position in notes.items()
    ]
    return Section("Edits that did not go through", items)


def _doubt(edit: Action, redone: bool) -> str:
    if edit.status == "rejected":
        return "Rejected, then changed another way:" if redone else "Rejected, so not made:"
    if edit.rewound:
        return "" if edit.status else "Rewound, and perhaps still on disk:"
    if edit.status and not redone:
        return (
            "The last attempt failed:"
            if edit.status == "failed"
            else "The last attempt was cut short:"
        )
    return ""


def last_commands(bundle: Bundle) -> Section:
    commands = _last_of_each(
        action for action in of_kind(bundle, Kind.COMMAND) if not action.rewound
    )
    checks = [action for action in commands[-200:] if re.search(_CHECKS, action.target)]
    # A failure that a passing check has followed is old news, and would read as the present state.
    recent = takewhile(
        lambda a: a.status or not re.search(_CHECKS, a.target),
        reversed(commands[-_RECENT_COMMANDS:]),
    )
    failures = [action for action in recent if action.status == "failed"]
    telling = set(map(id, (*commands[-_LAST_COMMANDS:], *checks[-1:], *failures[:2])))
    items = []
    for position, action in enumerate(commands):
        age, noted = len(commands) - position, id(action) in telling
        wants = {Rank.WORK: 100, Rank.DETAIL: WHOLE} if noted else {Rank.HISTORY: WHOLE}
        ago = f", {age - 1} commands before the last" if noted and age > _LAST_COMMANDS else ""
        items.append(
            Item(action.target, wants, f"[{_outcome(action)}{ago}]", noun="command", age=age)
        )
    return Section(
        "Last commands, oldest first (ok: no error status, which a pipe can hide)", items
    )


def rewound_commands(bundle: Bundle) -> Section:
    ran = _last_of_each(
        a for a in of_kind(bundle, Kind.COMMAND) if a.rewound and a.status != "rejected"
    )
    items = [
        Item(
            action.target,
            {Rank.WORK if age < _LAST_COMMANDS else Rank.DETAIL: 160},
            f"[{_outcome(action)}]",
            noun="rewound command",
            age=age,
        )
        for age, action in reversed(list(enumerate(reversed(ran))))
    ]
    return Section("Commands in rewound turns, whose effects remain", items)


def other_calls(bundle: Bundle) -> Section:
    calls = _last_of_each(
        a for a in of_kind(bundle, Kind.AGENT, Kind.TOOL) if not a.rewound and a.tool not in LOOKUPS
    )
    items = [
        Item(
            action.target or "(no detail)",
            {Rank.DETAIL if len(calls) - position <= _LAST_COMMANDS else Rank.HISTORY: WHOLE},
            f"{action.tool} [{action.status}]:" if action.status else f"{action.tool}:",
            noun="other call",
            age=len(calls) - position,
        )
        for position, action in enumerate(calls)
    ]
    return Section("Subagents and other tools", items)


def files_in_play(bundle: Bundle) -> list[str]:
    """Files changed or read, those most worked on lately first."""
    scores: Counter[str] = Counter()
    touched = [
        a
        for a in of_kind(bundle, Kind.CHANGE, Kind.READ)
        if a.target and not a.status and not a.rewound
    ]
    for age, action in enumerate(reversed(touched)):
        weight = 2 + min(action.count, 3) if kind_of(action.tool) is Kind.CHANGE else 1
        scores[relative(action.target, bundle.header.cwd)] += 1 + int(1000 * weight * 0.85**age)
    return [path for path, _ in scores.most_common()]


def to_reopen(bundle: Bundle, in_play: list[str], worktree: Worktree) -> Section:
    paths = [path for path in in_play if path not in worktree.gone]
    inside = [path for path in paths if absolute(path, bundle.header.cwd) != path] or paths
    items = [
        Item(path, {Rank.CONTEXT if age < 4 else Rank.DETAIL: WHOLE}, age=age)
        for age, path in enumerate(inside[:_FILES_TO_REOPEN])
    ]
    return Section("Files worth reopening first", items)


def _last_of_each(actions: Iterable[Action]) -> list[Action]:
    """A rejected call does not hide the one that ran."""
    last: dict[tuple[str, str, bool], Action] = {}
    for action in actions:
        key = (action.tool, action.target, action.status == "rejected")
        last.pop(key, None)
        last[key] = action
    return list(last.values())


def _outcome(action: Action) -> str:
    return action.status or "ok"
