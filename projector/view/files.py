"""The parts of a view about files: what was changed, what became of it, and what is unchecked."""

import re
from collections import Counter
from itertools import takewhile

from projector.bundle.model import Action, Bundle
from projector.bundle.paths import absolute, relative
from projector.bundle.tools import Kind, kind_of
from projector.notes.model import Step
from projector.shell.effects import Effect, Part, parts_of, parts_with
from projector.view.commands import checks_run, runs_tests
from projector.view.facts import Fate, Worktree
from projector.view.fit import WHOLE, Item, Rank, Section

_FILES_TO_REOPEN = 8
_MOST_NAMED = 10  # in a list that is not the session's own edits
_MOST_OTHERS = 100
_ELSEWHERE = r"[/~$]|\.\.|\w:"
_THE_CLIENTS_NOTES = r"[/\\]\.claude[/\\](?:plans|projects)[/\\]"  # plans and memories
_UNDOING = r"restore|checkout|--hard"
_BY_GIT = {
    Fate.UNCOMMITTED: "not yet committed",
    Fate.STASHED: "then stashed",
    Fate.UNDONE: "then reverted (git shows no change, and no commit has the edit)",
    Fate.REMOVED: "then moved, deleted or reverted (they are gone, and no commit has them)",
    Fate.UNKNOWN: "and git can't tell what became of them",
    Fate.COMMITTED: "and committed",
    Fate.OUTSIDE_GIT: "outside git",
}
_BY_THE_RECORD = {
    Fate.UNCOMMITTED: "not yet committed (no commit by the session follows)",
    Fate.COMMITTED: "then a commit (which may not hold them all)",
    Fate.OUTSIDE_GIT: "outside the project",
}


def _done(bundle: Bundle, *kinds: Kind) -> list[Action]:
    return [
        action
        for action in bundle.actions
        if kind_of(action.tool) in kinds and action.target and _went_through(action)
    ]


def _went_through(call: Action | Step) -> bool:
    return not call.status and not call.rewound


def is_edit(step: Step) -> bool:
    return kind_of(step.tool) is Kind.CHANGE and bool(step.target) and _went_through(step)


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
    return [path for path, _ in scores.most_common()]


def commits_here(step: Step) -> bool:
    went_wrong = bool(step.status) or step.reports_failure
    if kind_of(step.tool) is not Kind.COMMAND or (went_wrong and not step.commit):
        return False
    if not re.search(r"commit|\bgt ", step.target):
        return False
    commits = parts_with(Effect.COMMITS, step.target)
    folders = [relative(part.folder, step.cwd) for part in commits]
    return any(not re.match(_ELSEWHERE, folder) for folder in folders)


def takes_back(step: Step, path: str) -> bool:
    """Whether this command had git restore the file, or every file."""
    has_run = kind_of(step.tool) is Kind.COMMAND and not step.status
    if not has_run or not re.search(_UNDOING, step.target):
        return False
    for part in parts_of(step.target):
        if part.words[:2] == ("git", "reset") and "--hard" in part.words:
            return True
        if part.words[:2] in (("git", "restore"), ("git", "checkout")):
            named = {word.removeprefix("./") for word in part.words[2:]}
            if "--staged" not in named and not named.isdisjoint((path, ".")):
                return True
    return False


def file_sections(bundle: Bundle, steps: list[Step], worktree: Worktree | None) -> list[Section]:
    changed = changed_files(bundle)
    if worktree and worktree.fates is not None:
        fates, headings = worktree.fates, _BY_GIT
    else:
        fates, headings = _fates_on_record(bundle, steps, changed), _BY_THE_RECORD
    sections = []
    for older, (fate, heading) in enumerate(headings.items()):
        paths = [path for path in changed if fates[path] is fate]
        sections.append(Section(f"Files changed, {heading}", by_folder(paths, Rank.WORK, older)))
    others = list(worktree.others) if worktree else []
    items = by_folder(others[:_MOST_NAMED], Rank.CONTEXT, noun="other change")
    items += by_folder(others[_MOST_NAMED:_MOST_OTHERS], Rank.DETAIL, noun="other change")
    heading = f"Other uncommitted changes in git ({len(others)}; by commands, subagents or people)"
    return [*sections, Section(heading, items)]


def _fates_on_record(bundle: Bundle, steps: list[Step], changed: list[str]) -> dict[str, Fate]:
    typed_commits = [
        Step(prompt.line, "Bash", prompt.prompt[1:])
        for prompt in bundle.prompts
        if prompt.via == "shell"
    ]
    waiting = set()
    for step in sorted([*typed_commits, *steps], key=lambda step: step.line)[::-1]:
        if commits_here(step):
            break
        if is_edit(step):
            waiting.add(step.target)
    else:
        waiting = set(changed)
    cwd, fates = bundle.header.cwd, {}
    for path in changed:
        if cwd and absolute(path, cwd) == path:
            fates[path] = Fate.OUTSIDE_GIT
        else:
            fates[path] = Fate.UNCOMMITTED if path in waiting else Fate.COMMITTED
    return fates


def by_folder(
    paths: list[str], rank: Rank, older: int = 0, noun: str = "changed file"
) -> list[Item]:
    items = []
    for position, path in enumerate(paths):
        folder, slash, _ = path.replace("\\", "/").rstrip("/").rpartition("/")
        group = f"{folder}/:" if slash else "./:"
        name = path[len(folder) + len(slash) :]
        age = len(paths) - position + 10 * older
        items.append(Item(name, {rank: WHOLE}, noun=noun, group=group, age=age))
    return sorted(items, key=lambda item: (item.group, item.text))


def unchecked(bundle: Bundle, steps: list[Step]) -> list[Item]:
    checks = checks_run(steps)
    ended = [step for step in checks if _gave_a_verdict(step)]
    tests = [step for step in ended if runs_tests(step)]
    paths = _edited_after(steps, ended[-1] if ended else None)
    if ended:
        group = "Edited since, so not checked:"
    elif checks:
        group = "Edited, and still not checked:"
    elif _done(bundle, Kind.AGENT):
        group = "No check is on record, so not checked, unless by a subagent:"
    else:
        group = "No check is on record, so not checked:"
    untested = []
    if tests:
        untested = [path for path in _edited_after(steps, tests[-1]) if path not in paths]
    items = _named(paths, group, Rank.WORK)
    return items + _named(untested, "Edited after the tests:", Rank.CONTEXT)


def _gave_a_verdict(check: Step) -> bool:
    """A check that follows `git stash` is of the tree without the edits."""
    before = takewhile(lambda part: part.effect is not Effect.CHECKS, parts_of(check.target))
    stashes = [part.words for part in before if part.words[:2] == ("git", "stash")]
    is_set_aside = bool(stashes) and {"pop", "apply", "list"}.isdisjoint(stashes[-1])
    return check.status not in ("unfinished", "interrupted") and not is_set_aside


def _edited_after(steps: list[Step], check: Step | None) -> list[str]:
    paths = []
    for step in takewhile(lambda step: step is not check, reversed(steps)):
        if is_edit(step) and not re.search(_THE_CLIENTS_NOTES, step.target):
            paths.append(step.target)
        elif _went_through(step) and re.search(r"\b(?:sed|perl) -\w*i", step.target):
            paths += [part.words[-1] for part in parts_of(step.target) if _edits_in_place(part)]
    return list(dict.fromkeys(paths))


def _edits_in_place(part: Part) -> bool:
    names_a_file = re.fullmatch(r"[\w./-]+\.\w+", part.words[-1]) is not None
    return part.words[0] in ("sed", "perl") and part.effect is Effect.CHANGES and names_a_file


def _named(paths: list[str], group: str, rank: Rank) -> list[Item]:
    names = [re.split(r"[/\\]", path)[-1] for path in paths]
    counts = Counter(names)
    shown = [name if counts[name] == 1 else path for name, path in zip(names, paths, strict=True)]
    if len(shown) > _MOST_NAMED:
        shown[_MOST_NAMED:] = [f"and {len(shown) - _MOST_NAMED} more"]
    return [Item(name, {rank: WHOLE}, group=group) for name in shown]


def edits_in_doubt(bundle: Bundle) -> Section:
    changes = [action for action in bundle.actions if kind_of(action.tool) is Kind.CHANGE]
    last_made = {action.target: n for n, action in enumerate(changes) if _went_through(action)}
    items: dict[str, Item] = {}  # of each file, only the last word
    for position, action in enumerate(changes):
        made = last_made.get(action.target)
        note = _doubt(action, redone=made is not None and made > position)
        if note and made is not None and made < position and action.status == "rejected":
            note = "Changed, but a further edit was rejected:"
        if note:
            age, wants = len(changes) - position, {Rank.WORK: WHOLE}
            items[action.target] = Item(
                action.target, wants, noun="doubtful edit", group=note, age=age
            )
    return Section("Edits that did not go through", list(items.values()))


def _doubt(edit: Action, redone: bool) -> str:
    if edit.status == "rejected":
        return "Rejected, then changed another way:" if redone else "Rejected, so not made:"
    if edit.rewound:
        return "" if edit.status else "Rewound, and perhaps still on disk:"
    if not edit.status or redone:
        return ""
    if edit.status == "unknown":
        return "Attempted, with no outcome on record:"
    if edit.status == "failed":
        return "The last attempt failed:"
    return "The last attempt was cut short:"


def since_the_session(bundle: Bundle, worktree: Worktree | None) -> Section:
    if worktree is None:
        return Section("", [])
    header, notes = bundle.header, []
    if header.cwd and not worktree.exists:
        notes.append("The folder is not on this machine, or is gone.")
    if worktree.moved_to:
        notes.append(f"The project is now in {worktree.moved_to}.")
    if header.branch and worktree.branch not in ("", header.branch):
        now = "HEAD is now detached" if worktree.branch == "HEAD" else "The branch is now"
        where = ", and not on" if worktree.branch == "HEAD" else f" {worktree.branch}, not"
        notes.append(f"{now}{where} {header.branch}.")
    items = [Item(note, {Rank.STATE: 400}) for note in notes]
    changed = set(changed_files(bundle))
    for age, path in enumerate(files_in_play(bundle)):
        if path in worktree.gone or path in worktree.modified:
            rank = Rank.WORK if path in changed and age < _MOST_NAMED else Rank.BACKGROUND
            group = "Gone:" if path in worktree.gone else "Modified:"
            items.append(Item(path, {rank: WHOLE}, group=group, age=age))
    return Section("Since the session", items)


def to_reopen(bundle: Bundle, worktree: Worktree | None) -> Section:
    paths = [path for path in files_in_play(bundle) if not worktree or path not in worktree.gone]
    inside = [path for path in paths if absolute(path, bundle.header.cwd) != path] or paths
    items = [
        Item(path, {Rank.WHOLE_WORDS if age < 3 else Rank.BACKGROUND: WHOLE}, age=age)
        for age, path in enumerate(inside[:_FILES_TO_REOPEN])
    ]
    return Section("Files worth reopening first", items)
