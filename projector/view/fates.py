"""What became of each edit, by the session's own record."""

import re
from fnmatch import translate

from projector.base.paths import absolute, is_windows, relative, resolved
from projector.model.bundle import Action
from projector.model.notes import Step
from projector.model.tools import Kind, kind_of
from projector.shell.effects import Effect
from projector.shell.parts import Part, parts_of
from projector.shell.verdicts import Status, Verdict
from projector.view.facts import Fate

_MAY_TELL = ("commit", "gt ", "restore", "checkout", "--hard", "stash", "rm ", "mv ")
_MOST_READ = 300  # of the commands that may tell, the latest


def went_through(call: Action | Step) -> bool:
    return not call.status and not call.rewound


def is_edit(step: Step) -> bool:
    return kind_of(step.tool) is Kind.CHANGE and bool(step.target) and went_through(step)


def is_outside(path: str) -> bool:
    """Paths inside the session's folder are relative."""
    return path.startswith(("/", "~", "../")) or is_windows(path)


def commits(step: Step) -> bool:
    """Whether it made a commit or, as far as the record shows, may have."""
    if step.commit:
        return True
    if "commit" not in step.target and "gt " not in step.target:
        return False
    has_ended_well = (
        step.status in (Status.OK, Status.UNKNOWN) and step.verdict is not Verdict.FAILED
    )
    if kind_of(step.tool) is not Kind.COMMAND or not has_ended_well:
        return False
    return any(part.effect is Effect.COMMITS for part in parts_of(step.target))


def place_of_commit(step: Step) -> str:
    """Empty for the session's own repository. A bundle from before verdicts has only the text."""
    if step.verdict or step.committed_in:
        return step.committed_in
    folders = [part.folder for part in parts_of(step.target) if part.effect is Effect.COMMITS]
    return next((folder for folder in folders if re.match(r"[/~$]|\.\.", folder)), "")


def commits_here(step: Step) -> bool:
    return commits(step) and not place_of_commit(step)


class _Files:
    """The changed files, by each folder that holds them, so that no command looks at them all."""

    def __init__(self, changed: list[str], home: str) -> None:
        self.home = home
        self.inside = {path for path in changed if not is_outside(path)}
        self._under: dict[str, set[str]] = {}
        for path in changed:
            for spelling in (path, absolute(path, home)):
                place = _comparable(spelling)
                while place:
                    self._under.setdefault(place, set()).add(path)
                    place = place.rpartition("/")[0]

    def under(self, place: str) -> set[str]:
        """The file of that name, or those in that folder."""
        return self._under.get(_comparable(place), set())


def _comparable(path: str) -> str:
    return path.replace("\\", "/").lower() if is_windows(path) else path


def fates_on_record(steps: list[Step], changed: list[str], home: str) -> dict[str, Fate]:
    """The first command that tells anything after a file's last edit."""
    fates = dict.fromkeys(changed, Fate.UNCOMMITTED)
    telling = [s for s in steps if s.verdict is Verdict.CLEAN or s.commit or _may_tell(s)][
        -_MOST_READ:
    ]
    read = set(map(id, telling))
    files = _Files(changed, home)
    waiting: set[str] = set()  # edited, and not yet told of
    stashed: set[str] = set()
    for step in steps:
        if is_edit(step) and step.target in fates:
            fates[step.target] = Fate.UNCOMMITTED
            waiting.add(step.target)
        elif step.commit or id(step) in read:
            if re.search(r"stash (?:pop|apply)", step.target):
                fates |= dict.fromkeys(stashed, Fate.UNCOMMITTED)
                waiting |= stashed
                stashed.clear()
            told = _told_by(step, waiting, files)
            if "stash" in step.target:
                stashed |= {path for path, fate in told.items() if fate is Fate.UNDONE}
            fates |= told
            waiting.difference_update(told)
    for path in changed:
        if is_outside(path) and fates[path] is Fate.UNCOMMITTED:
            fates[path] = Fate.OUTSIDE_GIT
    return fates


def _may_tell(step: Step) -> bool:
    return kind_of(step.tool) is Kind.COMMAND and any(sign in step.target for sign in _MAY_TELL)


def _told_by(step: Step, waiting: set[str], files: _Files) -> dict[str, Fate]:
    told: dict[str, Fate] = {}
    if step.verdict is Verdict.CLEAN:
        told = dict.fromkeys(waiting & files.inside, Fate.CLEAN)
    elif commits_here(step):
        told = dict.fromkeys(waiting & files.inside, Fate.BEFORE_A_COMMIT)
    elif commits(step):
        there = resolved(place_of_commit(step), files.home)
        told = dict.fromkeys(waiting & files.under(there), Fate.BEFORE_A_COMMIT)
    for part in parts_of(step.target) if step.status in (Status.OK, Status.UNKNOWN) else ():
        if part.words[0] in ("rm", "mv") or part.words[:2] in (("git", "rm"), ("git", "mv")):
            told |= dict.fromkeys(_named_by(part, step, waiting, files), Fate.REMOVED)
        elif _takes_all_back(part, step):
            told = dict.fromkeys(waiting & files.inside, Fate.UNDONE) | told
        elif (
            part.words[:2] in (("git", "restore"), ("git", "checkout"))
            and "--staged" not in part.words
        ):
            told |= dict.fromkeys(_named_by(part, step, waiting, files), Fate.UNDONE)
    return told


def _takes_all_back(part: Part, step: Step) -> bool:
    if part.folder:
        return False
    if part.words[:2] == ("git", "reset"):
        return "--hard" in part.words
    return (
        part.words in (("git", "stash"), ("git", "stash", "-u")) and "stash pop" not in step.target
    )


def _named_by(part: Part, step: Step, paths: set[str], files: _Files) -> set[str]:
    operands = [word for word in part.words[1:] if not word.startswith("-")]
    if "--cached" in part.words:
        return set()
    if "mv" in part.words[:2]:
        operands = operands[:-1]
    folder = resolved(part.folder, step.folder or files.home)
    named: set[str] = set()
    for name in {relative(resolved(word, folder), files.home) for word in operands}:
        if name == ".":
            return paths
        named |= paths & files.under(name)
        if re.search(r"[*?\[]", name):
            named.update(filter(re.compile(translate(name)).match, paths))
    return named
