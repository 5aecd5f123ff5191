"""The parts of a view about files: what was changed, and what became of it."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from types import MappingProxyType

from projector.base.paths import absolute, relative
from projector.base.text import ELLIPSIS
from projector.extract.names import is_prose
from projector.model.bundle import Action, Bundle
from projector.model.notes import Step
from projector.model.tools import Kind, kind_of
from projector.shell.effects import Effect
from projector.shell.parts import effects_of
from projector.shell.verdicts import Status
from projector.view.facts import Fate, Worktree
from projector.view.fates import commits_here, fates_on_record, is_edit, went_through
from projector.view.fit import WHOLE, Item, Rank, Section

_FILES_FIRST = 3
_MOST_DOCUMENTS = 5
_MOST_NAMED = 10  # in a list that is not the session's own edits
_MOST_OTHERS = 100
_MOST_NAMES = 6
_BY_GIT = {
    Fate.UNCOMMITTED: "not yet committed (git shows changes in them now)",
    Fate.STASHED: "then stashed (git shows no change in them, and a later stash has them)",
    Fate.UNDONE: "but git shows no change in them now",
    Fate.REMOVED: "but they are not there now",
    Fate.UNKNOWN: "and git can't tell what became of them",
    Fate.BEFORE_A_COMMIT: "then a commit (this clone has no later commit of them)",
    Fate.PERHAPS_COMMITTED: "then committed or dropped (git shows no change, and a later commit)",
    Fate.COMMITTED: "and committed (git shows no change in them, and a later commit)",
    Fate.OUTSIDE_GIT: "outside git, or ignored by it",
}
_BY_THE_RECORD = {
    Fate.UNCOMMITTED: "not yet committed by any call on record (git was not asked)",
    Fate.REMOVED: "then named by an `rm` or `mv`",
    Fate.UNDONE: "then git was told to restore or stash them",
    Fate.CLEAN: "then `git status` showed a clean tree",
    Fate.BEFORE_A_COMMIT: "then a commit (which may not hold them all)",
    Fate.OUTSIDE_GIT: "outside the session's folder",
}
_MAY_STAND = set(Fate) - {Fate.REMOVED, Fate.UNDONE}


def _done(bundle: Bundle, *kinds: Kind) -> list[Action]:
    return [
        action
        for action in bundle.actions
        if kind_of(action.tool) in kinds and action.target and went_through(action)
    ]


def changed_files(bundle: Bundle) -> list[str]:
    """Each once, the last changed last."""
    paths = [relative(action.target, bundle.header.cwd) for action in _done(bundle, Kind.CHANGE)]
    return list(dict.fromkeys(reversed(paths)))[::-1]


def files_in_play(bundle: Bundle) -> list[str]:
    """Files changed or read, those most worked on lately first."""
    scores: Counter[str] = Counter()
    for age, action in enumerate(reversed(_done(bundle, Kind.CHANGE, Kind.READ))):
        weight = 2 + min(action.count, 3) if kind_of(action.tool) is Kind.CHANGE else 1
        scores[relative(action.target, bundle.header.cwd)] += 1 + int(1000 * weight * 0.85**age)
    return [path for path, _ in scores.most_common() if path != "."]


def file_sections(bundle: Bundle, steps: list[Step], worktree: Worktree | None) -> list[Section]:
    changed = changed_files(bundle)
    if worktree and worktree.fates is not None:
        fates, headings = worktree.fates, _BY_GIT
    else:
        fates, headings = fates_on_record(steps, changed, bundle.header.cwd), _BY_THE_RECORD
    sections, names = [], _names_by_file(steps)
    last_commit = max((n for n, step in enumerate(steps) if commits_here(step)), default=0)
    pending = _names_by_file(steps[last_commit:])
    for older, (fate, heading) in enumerate(headings.items()):
        paths = [path for path in changed if fates[path] is fate]
        named = pending if fate is Fate.UNCOMMITTED else names if fate in _MAY_STAND else {}
        items = by_folder(paths, Rank.WORK, older, names=named)
        sections.append(Section(f"Files changed, {heading}", items))
    others = list(worktree.others) if worktree else []
    items = by_folder(others[:_MOST_NAMED], Rank.CONTEXT, noun="other change")
    items += by_folder(others[_MOST_NAMED:_MOST_OTHERS], Rank.DETAIL, noun="other change")
    heading = f"Other uncommitted changes in git ({len(others)}, in no edit call of this session)"
    return [*sections, Section(heading, items)]


def _names_by_file(steps: list[Step]) -> dict[str, list[str]]:
    """Those that the edits wrote, and did not take out again."""
    names: dict[str, dict[str, None]] = {}
    for step in filter(is_edit, steps):
        standing = names.setdefault(step.target, {})
        for name in step.lost_names.split():
            standing.pop(name, None)
        standing |= dict.fromkeys(step.new_names.split())
    return {path: list(standing) for path, standing in names.items()}


def by_folder(
    paths: list[str],
    rank: Rank,
    older: int = 0,
    noun: str = "changed file",
    names: Mapping[str, list[str]] = MappingProxyType({}),
) -> list[Item]:
    items = []
    for position, path in enumerate(paths):
        folder, slash, _ = path.replace("\\", "/").rstrip("/").rpartition("/")
        group = f"{folder}/:" if slash else "./:"
        name = path[len(folder) + len(slash) :]
        age = len(paths) - position + 10 * older
        item = Item(name, {rank: WHOLE}, noun=noun, group=group, age=age)
        items.append(_with_names(item, names[path], rank) if names.get(path) else item)
    return sorted(items, key=lambda item: (item.group, item.text))


def _with_names(file: Item, names: list[str], rank: Rank) -> Item:
    """As in "cart.py (+total +Fee)". A test's name is long and says little, so one is enough."""
    most = 1 if re.search(r"(?i)test|spec", file.text) else _MOST_NAMES
    shown = [f"+{name}" for name in names[:most]] + ([ELLIPSIS] if names[most:] else [])
    name, wanted = file.text, Rank.DETAIL if most == 1 else Rank.FINDINGS
    return replace(
        file,
        text=f"{name} ({' '.join(shown)})",
        wants={rank: 1, wanted: WHOLE},
        cut=lambda text, width: text if width == WHOLE else name,
    )


def edits_in_doubt(bundle: Bundle) -> Section:
    """Of each file, only the last word. A later command that names it may have made the change."""
    doubts: dict[str, str] = {}
    for action in bundle.actions:
        kind = kind_of(action.tool)
        if kind is Kind.CHANGE and (action.status or not action.rewound):
            # Also one of the same name, whose folder may have been a slip.
            for path in list(doubts)[-_MOST_NAMED:]:
                if _name(path) == _name(action.target) and "failed" in doubts[path]:
                    del doubts[path]
            doubts.pop(action.target, None)
        if kind is Kind.CHANGE and (doubt := _doubt(action)):
            doubts[action.target] = doubt
        elif kind is Kind.COMMAND and not action.status:
            named = [path for path in list(doubts)[-_MOST_NAMED:] if _name(path) in action.target]
            for path in named if named and Effect.CHANGES in effects_of(action.target) else ():
                del doubts[path]
    items = [
        Item(path, {Rank.WORK: WHOLE}, noun="doubtful edit", group=doubt, age=len(doubts) - place)
        for place, (path, doubt) in enumerate(doubts.items())
    ]
    return Section("Edits that did not go through, or may not have", items)


def _name(path: str) -> str:
    return re.split(r"[/\\]", path)[-1]


def _doubt(edit: Action) -> str:
    if edit.rewound:
        return "" if edit.status else "Rewound, and perhaps still on disk:"
    if edit.status in (Status.REJECTED, Status.FAILED, Status.INTERRUPTED):
        verb = Status.FAILED if edit.status is Status.FAILED else f"was {edit.status}"
        return f"Its last edit call {verb}:"
    return "Its last edit call has no outcome on record:" if edit.status else ""


def since_the_session(bundle: Bundle, worktree: Worktree | None) -> Section:
    if worktree is None:
        return Section("", [])
    header, notes = bundle.header, []
    if worktree.moved_to:
        notes.append(f"Its folder is not here, so what follows is of {worktree.moved_to}.")
    if header.branch not in ("", "HEAD") and worktree.branch not in ("", header.branch):
        now = "HEAD is now detached" if worktree.branch == "HEAD" else "The branch is now"
        where = ", and not on" if worktree.branch == "HEAD" else f" {worktree.branch}, not"
        notes.append(f"{now}{where} {header.branch}.")
    items = [Item(note, {Rank.STATE: 400}) for note in notes]
    changed = set(changed_files(bundle))
    for age, path in enumerate(files_in_play(bundle)):
        if path in worktree.gone or path in worktree.modified:
            rank = Rank.WORK if path in changed and age < _MOST_NAMED else Rank.BACKGROUND
            group = "Not there now:" if path in worktree.gone else "Newer on disk:"
            items.append(Item(path, {rank: WHOLE}, noun="stale file", group=group, age=age))
    return Section("Since the session", items)


def to_reopen(bundle: Bundle, steps: list[Step], worktree: Worktree | None) -> Section:
    fates = fates_on_record(steps, changed_files(bundle), bundle.header.cwd)
    gone = {path for path, fate in fates.items() if fate is Fate.REMOVED}
    paths = [path for path in files_in_play(bundle) if path not in gone]
    paths = [path for path in paths if not worktree or path not in worktree.gone]
    inside = [path for path in paths if absolute(path, bundle.header.cwd) != path] or paths
    items = [Item(path, {Rank.WHOLE_WORDS: WHOLE}) for path in inside[:_FILES_FIRST]]
    changed = set(changed_files(bundle))
    read = [path for path in inside[_FILES_FIRST:] if is_prose(path) and path not in changed]
    for path in read[-_MOST_DOCUMENTS:]:  # the first that it read, which set the work up
        items.append(Item(path, {Rank.WHOLE_WORDS: WHOLE}, group="Documents that it read:"))
    return Section("Files worth reopening first", items)
