"""A session's edits, and what became of each as far as its own record shows."""

import re
from dataclasses import dataclass
from enum import Enum, auto
from fnmatch import fnmatchcase

from projector.base.paths import absolute, is_inside, is_windows, relative, resolved
from projector.model.commits import Commit, Evidence, Reach
from projector.model.notes import Step
from projector.shell.effects import Effect
from projector.shell.parts import Part, parts_of
from projector.shell.verdicts import Status, Verdict, is_whole_status

_MAY_TELL = r"\b(?:restore|checkout|stash|rm|mv|status)\b|--hard"
MOST_SHOWN = 30  # files of a `git status` that the notes keep


class Fate(Enum):
    UNCOMMITTED = auto()
    STASHED = auto()
    UNDONE = auto()
    DELETED = auto()
    UNKNOWN = auto()
    CLEAN = auto()  # git showed no change in it
    BEFORE_A_COMMIT = auto()  # which may not hold it
    COMMITTED = auto()
    OUTSIDE_GIT = auto()


@dataclass(eq=False)
class Edit:
    step: Step
    fate: Fate = Fate.UNCOMMITTED
    commit: Commit | None = None  # that took it, or may have

    @property
    def path(self) -> str:
        """Relative, if it lies in the session's folder."""
        return self.step.target

    @property
    def verb(self) -> str:
        if self.step.deleted:
            return "deleted"
        return "wrote" if self.step.tool == "Write" else "changed"


class EditHistory:
    """Follows the edits through the commands that come after them."""

    def __init__(self, home: str) -> None:
        self.edits: list[Edit] = []
        self._home = home
        self._waiting: dict[str, list[Edit]] = {}  # by their file, until their fate is sure
        self._stashed: dict[str, list[Edit]] = {}
        self._new: set[str] = set()  # files that git may not track

    def add_edit(self, step: Step) -> None:
        edit = Edit(step)
        self.edits.append(edit)
        self._waiting.setdefault(edit.path, []).append(edit)
        if edit.verb == "wrote":
            self._new.add(edit.path)

    def add_command(self, step: Step, commits: list[Commit]) -> None:
        """`commits` are those that it made."""
        for commit in commits:
            self._commit(commit)
        if step.verdict is Verdict.CLEAN:
            self._settle(self._inside(), Fate.CLEAN)
        has_run = step.status in (Status.OK, Status.UNKNOWN)
        if not (has_run and self.edits and re.search(_MAY_TELL, step.target)):
            return
        parts = parts_of(step.target)
        for part in parts:
            self._take_back(part, step)
        doing = [part for part in parts if part.effect is not Effect.LOOKS or is_whole_status(part)]
        if step.shown_files and doing and is_whole_status(doing[-1]):
            self._compare_with_a_status(step.shown_files.split("\n"))

    def _inside(self) -> list[str]:
        return [path for path in self._waiting if not is_outside(path)]

    def _commit(self, commit: Commit) -> None:
        paths = self._inside()
        if commit.folder:
            there = resolved(commit.folder, self._home)
            paths = [each for each in self._waiting if is_inside(absolute(each, self._home), there)]
        is_made = commit.evidence is not Evidence.NONE
        for path in paths:
            is_taken = commit.reach is Reach.ALL or commit.names(absolute(path, self._home))
            is_taken = is_taken or (commit.reach is Reach.TRACKED and path not in self._new)
            if commit.reach is Reach.NO_OTHERS and not is_taken:
                continue
            for edit in self._waiting[path]:
                if not edit.commit or edit.fate is Fate.UNCOMMITTED:
                    edit.fate = Fate.BEFORE_A_COMMIT if is_made else Fate.UNKNOWN
                    edit.commit = edit.commit or (commit if is_made else None)
            if is_made and is_taken:
                self._settle([path], Fate.COMMITTED)
                self._new.discard(path)

    def _take_back(self, part: Part, step: Step) -> None:
        verb = part.words[:2]
        if part.words[0] in ("rm", "mv") or verb in (("git", "rm"), ("git", "mv")):
            self._settle(self._named_by(part, step), Fate.DELETED)
        elif verb in (("git", "restore"), ("git", "checkout")) and "--staged" not in part.words:
            self._settle(self._named_by(part, step), Fate.UNDONE)
        elif verb == ("git", "reset") and "--hard" in part.words and not part.folder:
            self._settle([path for path in self._inside() if path not in self._new], Fate.UNDONE)
        elif verb == ("git", "stash") and {"pop", "apply"}.intersection(part.words):
            for path, edits in self._stashed.items():
                self._waiting.setdefault(path, []).extend(edits)
                for edit in edits:
                    edit.fate = Fate.BEFORE_A_COMMIT if edit.commit else Fate.UNCOMMITTED
            self._stashed.clear()
        elif part.words in (("git", "stash"), ("git", "stash", "-u")) and not part.folder:
            self._stashed |= {path: self._waiting[path] for path in self._inside()}
            self._settle(self._inside(), Fate.STASHED)

    def _compare_with_a_status(self, shown: list[str]) -> None:
        for path in self._inside():
            last = self._waiting[path][-1]
            if any(is_shown_as(path, name) for name in shown):
                last.fate, last.commit = Fate.UNCOMMITTED, None
            elif len(shown) < MOST_SHOWN and re.fullmatch(r"(?a)[\w./@-]+", path):
                self._settle([path], Fate.CLEAN)
        for path, last in {edit.path: edit for edit in self.edits}.items():
            if last.fate is Fate.COMMITTED and path in shown:  # something changed it again
                last.fate, self._waiting[path] = Fate.UNCOMMITTED, [last]

    def _settle(self, paths: list[str], fate: Fate) -> None:
        """What a commit has taken can't be undone in the working tree."""
        for path in paths:
            for edit in self._waiting.pop(path):
                if edit.commit and fate is Fate.CLEAN:
                    edit.fate = Fate.COMMITTED
                elif not edit.commit or fate in (Fate.COMMITTED, Fate.DELETED):
                    edit.fate = fate

    def _named_by(self, part: Part, step: Step) -> list[str]:
        operands = [word for word in part.words[1:] if not word.startswith("-")]
        if "--cached" in part.words:
            return []
        if "mv" in part.words[:2]:
            operands = operands[:-1]
        folder = resolved(part.folder, step.folder or self._home)
        names = {relative(resolved(word, folder), self._home) for word in operands}
        if "." in names:
            return self._inside()
        return [path for path in self._waiting if any(_covers(name, path) for name in names)]


def _covers(name: str, path: str) -> bool:
    return is_inside(path, name) or path == name or ("*" in name and fnmatchcase(path, name))


def is_shown_as(edited: str, shown: str) -> bool:
    """Git may count from another folder, and names a new folder for all that is in it."""
    edited, shown = f"/{edited}", f"/{shown}"
    is_its_folder = shown.endswith("/") and shown in edited
    return edited.endswith(shown) or shown.endswith(edited) or is_its_folder


def is_outside(path: str) -> bool:
    """Paths inside the session's folder are relative."""
    return path.startswith(("/", "~", "../")) or is_windows(path)
