"""The parts of a view about files: what was changed, and what became of it."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import replace
from types import MappingProxyType

from projector.base.paths import absolute, relative
from projector.base.text import ELLIPSIS
from projector.extract.names import is_prose
from projector.model.bundle import Action, Bundle
from projector.model.edits import Edit, Fate, is_outside
from projector.model.session import Session
from projector.model.tools import Kind, kind_of
from projector.shell.effects import Effect
from projector.shell.parts import effects_of
from projector.shell.verdicts import Status
from projector.view.facts import Worktree
from projector.view.fit import WHOLE, Item, Rank, Section

_FILES_FIRST = 3
_MOST_DOCUMENTS = 5
_MOST_NAMED = 10  # in a list that is not the session's own edits
_MOST_OTHERS = 100
_MOST_NAMES = 6
_BY_GIT = {
    Fate.UNCOMMITTED: "changed, not yet committed (git shows changes in them now)",
    Fate.STASHED: "changed, then stashed (git shows no change in them, and a later stash has them)",
    Fate.UNDONE: "changed, but git shows no change in them now, and no commit of them since",
    Fate.DELETED: "deleted, or moved (they are not there now)",
    Fate.UNKNOWN: "changed, and git can't tell what became of them",
    Fate.BEFORE_A_COMMIT: "changed, then a commit (this clone has no later commit of them)",
    Fate.COMMITTED: "changed and committed",
    Fate.OUTSIDE_GIT: "changed, outside git or ignored by it",
}
_BY_THE_RECORD = {
    Fate.UNCOMMITTED: "changed, not yet committed by any call on record",
    Fate.STASHED: "changed, then git was told to stash them",
    Fate.UNDONE: "changed, then git was told to restore them",
    Fate.DELETED: "deleted, or moved",
    Fate.UNKNOWN: "changed, then a `git commit` whose result is unknown",
    Fate.CLEAN: "changed, then git showed no change in them",
    Fate.BEFORE_A_COMMIT: "changed, then a commit (which may not hold them all)",
    Fate.COMMITTED: "changed and committed",
    Fate.OUTSIDE_GIT: "changed, outside the session's folder",
}


def _touched(bundle: Bundle, *kinds: Kind) -> Iterator[tuple[str, Action]]:
    """Each file of these kinds of call, and each that a subagent changed."""
    for action in bundle.actions:
        paths = list(action.files)
        if kind_of(action.tool) in kinds and action.target and not action.status:
            paths.append(relative(action.target, bundle.header.cwd))
        yield from ((path, action) for path in paths if not action.rewound)


def changed_files(bundle: Bundle) -> list[str]:
    """Each once, the last changed last."""
    paths = [path for path, _ in _touched(bundle, Kind.CHANGE)]
    return list(dict.fromkeys(reversed(paths)))[::-1]


def files_in_play(bundle: Bundle) -> list[str]:
    """Files changed or read, those most worked on lately first."""
    scores: Counter[str] = Counter()
    for age, (path, action) in enumerate(reversed([*_touched(bundle, Kind.CHANGE, Kind.READ)])):
        weight = 1 if kind_of(action.tool) is Kind.READ else 2 + min(action.count, 3)
        scores[path] += 1 + int(1000 * weight * 0.85**age)
    return [path for path, _ in scores.most_common() if path != "."]


def fates_of(session: Session, worktree: Worktree | None) -> Mapping[str, Fate]:
    """By git if it is here, and else by the record. The file that was changed last comes last."""
    if worktree and worktree.fates is not None:
        return worktree.fates
    fates = {}
    for path, edit in session.work.last_edits.items():
        fates[path] = Fate.DELETED if edit.step.deleted else edit.fate
        if is_outside(path) and fates[path] is Fate.UNCOMMITTED:
            fates[path] = Fate.OUTSIDE_GIT
    return fates


def file_sections(
    session: Session, fates: Mapping[str, Fate], worktree: Worktree | None
) -> list[Section]:
    edits, sections = session.work.edits, []
    headings = _BY_GIT if worktree and worktree.fates is not None else _BY_THE_RECORD
    for older, (fate, heading) in enumerate(headings.items()):
        paths = [path for path in fates if fates[path] is fate]
        named = [edit for edit in edits if not edit.commit or fate is not Fate.UNCOMMITTED]
        names = {} if fate in (Fate.DELETED, Fate.UNDONE) else _names_by_file(named)
        if root := _shared_folder(paths):
            heading = f"{heading}, in {root}"
            paths = [relative(path, root) for path in paths]
            names = {relative(path, root): own for path, own in names.items() if is_outside(path)}
        items = by_folder(paths, Rank.WORK, older, names=names)
        sections.append(Section(f"Files {heading}", items))
    others = list(worktree.others) if worktree else []
    items = by_folder(others[:_MOST_NAMED], Rank.CONTEXT, noun="other change")
    items += by_folder(others[_MOST_NAMED:_MOST_OTHERS], Rank.DETAIL, noun="other change")
    heading = f"Other uncommitted changes in git ({len(others)}, in no edit call of this session)"
    return [*sections, Section(heading, items)]


def _shared_folder(paths: list[str]) -> str:
    """Of files that all lie outside the session's folder, as those of another worktree do."""
    if len(paths) < 2 or not all(map(is_outside, paths)):
        return ""
    folder = paths[0]
    while folder and not all(path.startswith(f"{folder}/") for path in paths):
        folder = folder.rpartition("/")[0]
    return folder


def _names_by_file(edits: list[Edit]) -> dict[str, list[str]]:
    """Those that the edits wrote, and did not take out again."""
    names: dict[str, dict[str, None]] = {}
    for step in (edit.step for edit in edits):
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
    name, wanted = file.text, Rank.BACKGROUND if most == 1 else Rank.FINDINGS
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
        is_told = (worktree.fates or {}).get(path) is Fate.DELETED
        if (path in worktree.gone and not is_told) or path in worktree.modified:
            rank = Rank.WORK if path in changed and age < _MOST_NAMED else Rank.BACKGROUND
            group = "Not there now:" if path in worktree.gone else "Newer on disk:"
            items.append(Item(path, {rank: WHOLE}, noun="stale file", group=group, age=age))
    return Section("Since the session", items)


def to_reopen(bundle: Bundle, fates: Mapping[str, Fate], worktree: Worktree | None) -> Section:
    gone = {path for path, fate in fates.items() if fate is Fate.DELETED}
    paths = [path for path in files_in_play(bundle) if path not in gone]
    paths = [path for path in paths if not worktree or path not in worktree.gone]
    inside = [path for path in paths if absolute(path, bundle.header.cwd) != path] or paths
    items = [Item(path, {Rank.WHOLE_WORDS: WHOLE}) for path in inside[:_FILES_FIRST]]
    changed = set(changed_files(bundle))
    read = [path for path in inside[_FILES_FIRST:] if is_prose(path) and path not in changed]
    for path in read[-_MOST_DOCUMENTS:]:  # the first that it read, which set the work up
        items.append(Item(path, {Rank.WHOLE_WORDS: WHOLE}, group="Documents that it read:"))
    return Section("Files worth reopening first", items)
