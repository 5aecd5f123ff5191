"""A session's commits: which were made, which took another's place, and which were pushed."""

import re
from collections import defaultdict, deque
from dataclasses import dataclass, field
from enum import Enum, auto
from itertools import pairwise
from typing import NamedTuple

from projector.base.paths import is_inside
from projector.base.text import ELLIPSIS
from projector.model.notes import Step
from projector.shell import git_output
from projector.shell.effects import Effect
from projector.shell.parts import Part, parts_of
from projector.shell.verdicts import Status, Verdict

# As in: commit -am "Stop stacking", and: commit -m "$(cat <<'EOF'⏎Stop stacking
_GIVEN = r"""(?x) \bcommit\ [^;&|"'<]{0,200}?
    (?: -\w*m\ ?(?: "\$\(cat\ <<-?\W*\w+\W*?\s+([^\n…]+) | "([^"\n…]+) | '([^'\n…]+) )
      | <<-?\W*\w+.*\n(.+) | <<-?\W*\w+\W?\ (\w[^\n…;]+) )
"""
# As git printed it, and as `git log` and a bundle have it.
_PRINTED = r"(?m)^(?:\[(\S+) (?:[^\]\n]* )?)?([0-9a-f]{7,40})\]? (?:\(HEAD[^)\n]*\) )?(.*)"
# As in: 12c48f6^, origin/main, and $(git merge-base main HEAD)
_A_BASE = r"[0-9a-f]{7,40}[~^]?\d?|(?:\w+/)?(?:main|master)|\$\(git merge-base.*"
_TAKES_A_VALUE = r"-\w*[mFCc]|--(?:message|file|author|date|fixup|trailer)"
_MOVE_HEAD = ("checkout", "switch", "merge", "pull")
_MAY_MATTER = r"\b(?:git|gt|jj)\b"


class Evidence(Enum):
    PRINTED = auto()  # git gave its id
    STATUS = auto()  # the command succeeded, and nothing hid that
    NONE = auto()  # it was tried, and how that ended is not on record


class Reach(Enum):
    """Which changes a commit took, beside those that were named."""

    NO_OTHERS = auto()
    UNKNOWN = auto()
    TRACKED = auto()  # as with `commit -a`
    ALL = auto()  # as after `add -A`


class Pushed(Enum):
    YES = auto()
    REFUSED = auto()
    NOT_ON_RECORD = auto()


@dataclass(eq=False)
class Commit:
    step: Step
    evidence: Evidence
    id: str = ""
    subject: str = ""
    branch: str = ""  # if git named it
    folder: str = ""  # empty in the session's own repository
    reach: Reach = Reach.UNKNOWN
    paths: list[str] = field(default_factory=list)  # that it, or a `git add` before it, named
    skipped_hooks: bool = False
    pushed: Pushed = Pushed.NOT_ON_RECORD
    is_undone: bool = False  # amended, reset or squashed away
    pull_request: str = ""  # the address of the next that the session opened
    successor: "Commit | None" = None  # which took its place

    @property
    def final(self) -> "Commit":
        """The one that has its changes in the end."""
        commit = self
        while commit.successor:
            commit = commit.successor
        return commit

    def may_be_on(self, branch: str) -> bool:
        return not branch or self.branch in ("", branch)

    def names(self, path: str) -> bool:
        rooted = "/" + path.replace("\\", "/") + "/"
        return any(f"/{given}/" in f"/{rooted}" for given in self.paths)


class Push(NamedTuple):
    step: Step
    outcome: Pushed
    folder: str


@dataclass
class _Repository:
    standing: list[Commit] = field(default_factory=list)
    on_this_branch: int = 0  # how many of the last of them are surely at the top of the branch
    taken_back: list[Commit] = field(default_factory=list)  # whose changes await a commit
    added: list[str] = field(default_factory=list)  # the words of each `git add` since a commit

    @property
    def on_top(self) -> list[Commit]:
        return self.standing[len(self.standing) - self.on_this_branch :]


class CommitHistory:
    """Follows the session's git commands, in order."""

    def __init__(self) -> None:
        self.commits: list[Commit] = []
        self.pushes: list[Push] = []
        self._repositories: dict[str, _Repository] = defaultdict(_Repository)

    def add(self, step: Step) -> None:
        if not step.commit and not re.search(_MAY_MATTER, step.target):
            return
        parts = [part for part in parts_of(step.target) if part.words[0] in ("git", "gt", "jj")]
        making = [part for part in parts if part.effect is Effect.COMMITS]
        waiting = deque(_commits_by(step, making))
        has_run = bool(waiting) or step.status in (Status.OK, Status.UNKNOWN)
        for part in parts:
            folder = _folder_of(step, part)
            if part.effect is Effect.COMMITS:
                # One part may make several, as a cherry-pick of a range does.
                for _ in range(len(waiting) if part is making[-1] else min(1, len(waiting))):
                    self._commit(waiting.popleft(), part, folder)
            elif part.effect is Effect.PUSHES:
                self._push(step, part, folder)
            elif has_run and part.effect is Effect.CHANGES:
                _change(self._repositories[folder], part)
        for commit in waiting:  # a script made it
            self._commit(commit, Part(Effect.COMMITS, ("git", "commit")), step.committed_in)

    def _commit(self, commit: Commit, part: Part, folder: str) -> None:
        repository = self._repositories[folder]
        commit.folder = folder
        _set_reach(commit, part, repository.added)
        commit.skipped_hooks = bool({"--no-verify", "-n"}.intersection(part.words))
        self.commits.append(commit)
        if commit.evidence is Evidence.NONE:
            return
        earlier = [each for each in repository.standing if each.may_be_on(commit.branch)]
        replaced = repository.taken_back
        if commit.branch == "detached":  # a rebase has made it again, and may stand anywhere
            replaced = [each for each in repository.standing if each.subject == commit.subject]
        elif "--amend" in part.words and (repository.on_this_branch or commit.branch):
            replaced = earlier[-1:] + replaced
        for old in replaced:
            _undo(repository, old, commit)
        if "--amend" in part.words and replaced:
            commit.subject = commit.subject or replaced[0].subject
        repository.standing.append(commit)
        repository.on_this_branch += 1
        repository.taken_back, repository.added = [], []

    def _push(self, step: Step, part: Part, folder: str) -> None:
        said, went_through = git_output.push_line(step.push_line)
        outcome = Pushed.NOT_ON_RECORD
        if went_through or (not said and step.verdict is Verdict.PASSED):
            outcome = Pushed.YES
        elif said:
            outcome = Pushed.REFUSED
        self.pushes.append(Push(step, outcome, folder))
        if {"--delete", "-d", "--tags"}.intersection(part.words) or "[new tag]" in said:
            return
        repository, named = self._repositories[folder], re.search(r"(\S+) -> ", said)
        on_top = repository.on_top
        for commit in repository.standing:
            is_taken = commit in on_top
            if named and named[1] != "HEAD" and commit.branch not in ("", "detached"):
                is_taken = commit.branch == named[1]
            if is_taken and commit.pushed is not Pushed.YES and outcome is not Pushed.NOT_ON_RECORD:
                commit.pushed = outcome


def _commits_by(step: Step, making: list[Part]) -> list[Commit]:
    """By git's own lines, and only without them by the command."""
    ids = step.commit.split()
    given = ["".join(groups).strip() for groups in re.findall(_GIVEN, step.target)]
    if ids:
        lines = re.findall(_PRINTED, step.commit_lines)
        printed = {id: (branch, subject) for branch, id, subject in lines}
        commits = []
        for number, id in enumerate(ids):
            branch, subject = printed.get(id, ("", given[number] if len(given) == len(ids) else ""))
            commits.append(Commit(step, Evidence.PRINTED, id, subject.strip(), branch))
        return commits
    if not making or step.status is Status.FAILED or step.verdict is Verdict.FAILED:
        return []
    is_whole = bool(step.folder)  # as the notes have it, with any pipe that hid its status
    is_vouched = is_whole and not step.status and all(part.is_vouched for part in making)
    evidence = Evidence.STATUS if is_vouched or step.verdict is Verdict.PASSED else Evidence.NONE
    return [Commit(step, evidence, subject=subject) for subject in given or [""]]


def _folder_of(step: Step, part: Part) -> str:
    """Only a step that commits or pushes knows. A bundle from before verdicts has only the text."""
    is_decisive = part.effect in (Effect.COMMITS, Effect.PUSHES)
    if step.committed_in or step.commit or (step.verdict and is_decisive):
        return step.committed_in
    may_be_elsewhere = re.match(r"[/~$]|\.\.|\w:", part.folder)
    return part.folder if may_be_elsewhere and not is_inside(part.folder, step.folder) else ""


def _operands(part: Part) -> list[str]:
    """Without options, and without a commit's message."""
    pairs = [pair for pair in pairwise(part.words[1:]) if not pair[1].startswith("-")]
    return [word for before, word in pairs if not re.fullmatch(_TAKES_A_VALUE, before)]


def _set_reach(commit: Commit, part: Part, added: list[str]) -> None:
    """A commit that is given paths takes only those."""
    given = _operands(part) if part.text and part.words[1] == "commit" else []
    words = given or added
    commit.paths = [word.removeprefix("./").strip("/") for word in words if word[:1] != "-"]
    is_unclear = not words or any(re.search(r"[*$…]|^\.\.|^-", word) for word in words)
    adds_all = {"-A", "--all"}.intersection(words) and not commit.paths
    if adds_all or ("." in words and ELLIPSIS not in words):
        commit.reach = Reach.ALL
    elif any(re.fullmatch(r"-[a-z]*a[a-z]*|--all", word) for word in part.words[2:]):
        commit.reach = Reach.TRACKED
    elif not is_unclear and part.text:
        commit.reach = Reach.NO_OTHERS


def _change(repository: _Repository, part: Part) -> None:
    """What a command other than a commit or a push does to what we know."""
    verb, operands = part.words[1] if part.words[1:] else "", _operands(part)
    if verb in ("add", "rm", "mv"):
        repository.added += part.words[2:]
        if not part.text or (part.folder and "." in operands):  # it was cut, or is of a subfolder
            repository.added.append(ELLIPSIS)
    elif verb == "reset" and len(operands) == 1 and "--" not in part.words:
        _reset(repository, operands[0], is_hard="--hard" in part.words)
    elif verb == "rebase" and "--autosquash" in part.words:
        _squash_fixups(repository)
    elif verb in _MOVE_HEAD and {"--", "-b", "-c"}.isdisjoint(part.words):
        repository.on_this_branch, repository.taken_back = 0, []


def _squash_fixups(repository: _Repository) -> None:
    for commit in list(repository.standing):
        kind, _, subject = commit.subject.partition("! ")
        if kind in ("fixup", "squash"):
            targets = (each for each in repository.standing if each.subject == subject)
            _undo(repository, commit, next(targets, None))


def _reset(repository: _Repository, revision: str, is_hard: bool) -> None:
    on_top = repository.on_top
    ids = [commit.id[:7] for commit in on_top]
    if steps_back := re.fullmatch(r"(?:HEAD|@)(?:~(\d+)|([~^]+))", revision):
        count = int(steps_back[1] or len(steps_back[2]))
        undone = on_top[max(0, len(on_top) - count) :]
    elif revision[:7] in ids:
        undone = on_top[ids.index(revision[:7]) + 1 :]
    elif not is_hard and re.fullmatch(_A_BASE, revision):
        undone = on_top  # it is none of the session's own, so it lies before them
    else:
        return
    for commit in undone:
        _undo(repository, commit, None)
    repository.taken_back = [] if is_hard else undone + repository.taken_back


def _undo(repository: _Repository, commit: Commit, successor: Commit | None) -> None:
    commit.is_undone, commit.successor = True, successor
    if commit in repository.standing:
        repository.standing.remove(commit)
        repository.on_this_branch = max(0, repository.on_this_branch - 1)
