"""What git prints. It takes no lock, runs none of the repository's programs, and never fetches."""

import os
import re
import subprocess
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from projector.base.paths import relative

_SECONDS = 3
_HISTORY_SECONDS = 60
_MOST_EARLIER = 300
_MOST_STASHES = 20
_MOST_PATHS = 100  # on a command line
# No lock that could get in the way of the person's own git, and no program named by the repository.
_SAFELY = (
    "--no-optional-locks",
    "-c", "core.fsmonitor=false", "-c", "log.showSignature=false",
)  # fmt: skip
# What would change the output of `git log`, whatever the person has set.
_PLAINLY = (
    "-c", "log.follow=false", "-c", "log.diffMerges=separate", "-c", "log.date=default",
    "-c", "i18n.logOutputEncoding=UTF-8",
)  # fmt: skip
_FILE_NAMES = ("-z", "--name-only", "--no-renames", "--format=%x01%ct %P")
# Never a commit's notes, where other tools record sessions.
_LOG = ("--literal-pathspecs", "log", "-z", "--name-only", "--root", "--no-notes")
_FORMAT = "--format=%x01%H%x02%at%x02%ct%x02%s%x02%b%x02"


class Changes(NamedTuple):
    branch: str  # "HEAD" when detached
    marks: dict[Path, str]  # such as " M", "??" for untracked, and "!!" for ignored


class Commit(NamedTuple):
    id: str
    authored: int
    committed: int
    subject: str
    body: str
    files: list[str]  # from the top of the checkout


def program() -> str | None:
    """Never one in the current folder, where Windows and a relative PATH would look."""
    name = "git.exe" if sys.platform == "win32" else "git"
    for folder in filter(os.path.isabs, os.get_exec_path()):
        path = os.path.join(folder, name)
        if os.path.isfile(path) and os.access(path, os.X_OK):
            return path
    return None


def ask(folder: Path, *arguments: str, seconds: float = _SECONDS) -> str | None:
    """Git's output, not masked, or None if git is missing, slow or refuses."""
    git = program()
    if git is None:
        return None
    elsewhere = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE")
    environment = {name: value for name, value in os.environ.items() if name not in elsewhere}
    environment |= {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": ""}
    try:
        done = subprocess.run(
            [git, *_SAFELY, *_PLAINLY, "-C", str(folder), *arguments],
            env=environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=seconds,
            check=True,
        )
    except (OSError, ValueError, subprocess.SubprocessError):
        return None
    return os.fsdecode(done.stdout)


class Repository(NamedTuple):
    """What git prints about a checkout, masked on its way in.

    Files keep their real names, so that they can be found. `name_of` gives one to show.
    """

    root: Path
    mask: Callable[[str], str]

    def is_readable(self) -> bool:
        return ask(self.root, "rev-parse", "--git-dir") is not None

    def name_of(self, file: Path, folder: Path) -> str:
        """As seen from `folder`. A folder's name ends in a slash."""
        ending = "/" if file.is_dir() else ""
        return self.mask(relative(str(file), str(folder)) + ending)

    def status(self) -> Changes | None:
        """With every filter turned off, and without entering submodules, which have their own."""
        output = self._ask_without_filters(
            *("status", "--porcelain", "-z", "--branch", "--no-ahead-behind", "--no-renames"),
            *("--untracked-files=normal", "--ignored=matching", "--ignore-submodules=dirty"),
        )
        if not output:
            return None
        heading, *changes = filter(None, output.split("\0"))
        branch = heading.removeprefix("## ").removeprefix("No commits yet on ").partition("...")[0]
        marks = {self.root / change[3:]: change[:2] for change in changes}
        return Changes(self.mask(branch.split()[0]), marks)

    def submodules(self) -> list[Path]:
        """Those that are checked out."""
        root = self.root
        if not os.path.isfile(root / ".gitmodules"):
            return []
        listed = ask(root, "config", "-z", "--file", ".gitmodules", "--get-regexp", r"\.path$")
        names = [entry.partition("\n")[2] for entry in (listed or "").split("\0")]
        folders = [(root / name).resolve() for name in names]
        return [each for each in folders if root in each.parents and os.path.exists(each / ".git")]

    def last_committed(self, since: float, files: list[Path]) -> dict[Path, int] | None:
        """When each of these files was last in a commit of any branch, if that was `since`."""
        paths = []
        if len(files) <= _MOST_PATHS:
            paths = [file.relative_to(self.root).as_posix() for file in files]
        log = ("--literal-pathspecs", "log", *_FILE_NAMES, "--root")
        revisions = ("--ignore-missing", "--branches", "--remotes", "HEAD", "--full-history", "-c")
        output = ask(self.root, *log, f"--max-age={max(1, int(since))}", *revisions, "--", *paths)
        if output is None:
            return None
        times: dict[Path, int] = {}
        for time, _, names in _files_by_commit(output):
            for name in names:
                times[self.root / name] = max(time, times.get(self.root / name, 0))
        return times

    def last_stashed(self, since: float) -> dict[Path, int]:
        """When each file was last put in a stash that is still there, if that was `since`."""
        walk = ("--walk-reflogs", f"--max-count={_MOST_STASHES}", "-m", "--first-parent")
        output = ask(self.root, "log", *_FILE_NAMES, *walk, "refs/stash", "--") or ""
        times: dict[Path, int] = {}
        for time, parents, names in _files_by_commit(output):
            if time < since:
                continue
            for untracked in parents[2:]:
                listed = ask(self.root, "ls-tree", "-rz", "--name-only", untracked) or ""
                names += listed.split("\0")
            for name in filter(None, names):
                times.setdefault(self.root / name, time)
        return times

    def commit_at(self, revision: str) -> Commit | None:
        if revision.startswith("-"):
            return None
        found = ask(self.root, "rev-parse", "--verify", "--quiet", f"{revision}^{{commit}}")
        if not found:
            return None
        return next(iter(self._log("-1", "--no-renames", found.strip(), "--")), None)

    def times_of(self, ids: Sequence[str]) -> dict[str, int]:
        """When each was committed, of those that this repository has."""
        return {commit: int(time) for commit, time in self._fields_of(ids, "%ct").items()}

    def subjects_of(self, ids: Sequence[str]) -> dict[str, str]:
        """Of those that this repository has."""
        return {each: self.mask(subject) for each, subject in self._fields_of(ids, "%s").items()}

    def _fields_of(self, ids: Sequence[str], field: str) -> dict[str, str]:
        known = [each for each in dict.fromkeys(ids) if re.fullmatch("[0-9a-f]{7,64}", each)]
        log = ("log", "--no-walk", "--ignore-missing", f"--format=%H {field}")
        found: dict[str, str] = {}
        for start in range(0, len(known), _MOST_PATHS):
            some = known[start : start + _MOST_PATHS]
            for line in (ask(self.root, *log, *some, "--") or "").split("\n"):
                commit, _, value = line.partition(" ")
                found |= {each: value for each in some if commit.startswith(each)}
        return found

    def commits_of_file(self, path: str, most: int) -> list[Commit]:
        """The latest first, each with only that file, under the name that it had."""
        return self._log(f"-{most}", "--no-merges", "--follow", "HEAD", "--", path)

    def last_authored(self, revision: str, files: Sequence[str], since: int) -> dict[str, int]:
        """When each of these files was last changed up to that revision, if that was `since`."""
        limits = (f"-{_MOST_EARLIER}", f"--max-age={max(1, since)}", "--no-renames", "--no-merges")
        times: dict[str, int] = {}
        for commit in self._log(*limits, revision, "--", *files[:_MOST_PATHS]):
            for name in commit.files:
                times.setdefault(name, commit.authored)
        return times

    def blame(self, path: str, first: int, last: int) -> list[tuple[str, str]] | None:
        """Each line's commit, with the file's name in it. An uncommitted line has no id."""
        output = self._ask_without_filters(
            *("-c", "core.quotePath=false", "blame", "--line-porcelain", "--no-textconv", "-M"),
            *(f"-L{first},{last}", "--", path),
            seconds=_HISTORY_SECONDS,
        )
        if output is None:
            return None
        ids = re.findall(r"(?m)^([0-9a-f]{40,64}) \d+ \d+", output)
        names = re.findall(r"(?m)^filename (.*)", output)
        return [(id if id.strip("0") else "", name) for id, name in zip(ids, names, strict=False)]

    def _log(self, *arguments: str) -> list[Commit]:
        output = ask(self.root, *_LOG, _FORMAT, *arguments, seconds=_HISTORY_SECONDS) or ""
        commits = []
        for entry in output.split("\x01")[1:]:
            with suppress(ValueError):  # a message may hold our separators
                commit, authored, committed, subject, body, names = entry.split("\x02")
                times = int(authored), int(committed)
                files = [name for name in names.lstrip("\0\n").split("\0") if name]
                commits.append(Commit(commit, *times, self.mask(subject), self.mask(body), files))
        return commits

    def _ask_without_filters(self, *arguments: str, seconds: float = _SECONDS) -> str | None:
        """A filter is a program that git would run to read a file."""
        listed = ask(self.root, "config", "--list", "--name-only", "-z")
        if listed is None:
            return None
        names = listed.split("\0")
        filters = {name.rpartition(".")[0] for name in names if name.startswith("filter.")}
        if any("=" in name for name in filters):  # which `-c` can't turn off
            return None
        options = []
        for name in sorted(filters):
            for setting in ("clean=", "process=", "required=false"):
                options += ["-c", f"{name}.{setting}"]
        return ask(self.root, *options, *arguments, seconds=seconds)


def _files_by_commit(output: str) -> list[tuple[int, list[str], list[str]]]:
    """Each commit's time, parents and files."""
    commits = []
    for entry in output.split("\x01")[1:]:
        heading, *names = entry.split("\0")
        time, *parents = heading.split() or [""]
        if time.isdecimal():
            commits.append((int(time), parents, [name.lstrip("\n") for name in names if name]))
    return commits
