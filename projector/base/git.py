"""What git prints. It takes no lock, runs none of the repository's programs, and never fetches."""

import os
import re
import subprocess
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from projector.base.checkouts import git_folder
from projector.base.files import listed_in
from projector.base.paths import relative
from projector.base.times import from_epoch

_SECONDS = 3
_HISTORY_SECONDS = 60
_MOST_EARLIER = 300
_IGNORED_REVISIONS = ".git-blame-ignore-revs"
_EPOCH = from_epoch(0)
FILTERED = "~~"  # the mark of a file that may only look changed, since its filter was not run
_MOST_STASHES = 20
_MOST_PATHS = 100  # on a command line
# No lock that could get in the way of the person's own git, and no program named by the repository.
_SAFELY = (
    "--no-optional-locks",
    "-c", "core.fsmonitor=false", "-c", "log.showSignature=false",
)  # fmt: skip
# What would change git's output, whatever the person has set.
_PLAINLY = (
    "-c", "log.follow=false", "-c", "log.diffMerges=separate", "-c", "log.date=default",
    "-c", "i18n.logOutputEncoding=UTF-8", "-c", "core.quotePath=false",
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
    authored: datetime
    committed: datetime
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
        ending = "/" if os.path.isdir(file) else ""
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
        changed = [change[3:] for change in changes if change[:2] == " M"][:_MOST_PATHS]
        attributes = ask(self.root, "check-attr", "-z", "filter", "--", *changed) if changed else ""
        fields = (attributes or "").split("\0")
        for name, value in zip(fields[::3], fields[2::3], strict=False):
            if value not in ("unspecified", "unset"):
                marks[self.root / name] = FILTERED
        return Changes(self.mask(branch.split()[0]), marks)

    def is_on_a_remote(self, commit: str) -> bool | None:
        """As far as this clone knows. None if it lacks the commit, or has no remote branch."""
        listing = ("for-each-ref", "--count=1", "refs/remotes")
        if not re.fullmatch("[0-9a-f]{7,64}", commit) or not ask(self.root, *listing):
            return None
        holding = ask(self.root, *listing, f"--contains={commit}")
        return None if holding is None else bool(holding)

    def submodules(self) -> list[Path]:
        """Those that are checked out."""
        root = self.root
        if not os.path.isfile(root / ".gitmodules"):
            return []
        listed = ask(root, "config", "-z", "--file", ".gitmodules", "--get-regexp", r"\.path$")
        names = [entry.partition("\n")[2] for entry in (listed or "").split("\0")]
        folders = [(root / name).resolve() for name in names]
        return [each for each in folders if root in each.parents and os.path.exists(each / ".git")]

    def last_committed(
        self, since: float, files: list[Path], lines: Sequence[str] = ()
    ) -> dict[Path, int] | None:
        """When each of these files was last in a commit of HEAD or these `lines`, if `since`."""
        paths = []
        if len(files) <= _MOST_PATHS:
            paths = [file.relative_to(self.root).as_posix() for file in files]
        log = ("--literal-pathspecs", "log", *_FILE_NAMES, "--root")
        revisions = ("--ignore-missing", "--full-history", "-c", "HEAD", *lines)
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
        if not revision or revision.startswith("-"):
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
        latest = (f"-{most}", "--no-merges")
        followed = self._log(*latest, "--follow", "HEAD", "--", path)
        # Following a rename needs the contents, which a partial clone may lack.
        return followed or self._log(*latest, "--no-renames", "HEAD", "--", path)

    def commits_in(self, revisions: str, most: int) -> list[Commit] | None:
        """Of a range such as main..topic, the earliest first. None if it is no range."""
        ends = re.split(r"\.{2,3}", revisions, maxsplit=1)
        if len(ends) != 2 or not all(self.commit_at(end or "HEAD") for end in ends):
            return None
        return self._log(f"-{most}", "--no-merges", "--no-renames", revisions, "--")[::-1]

    def commits_saying(self, *texts: str) -> list[Commit]:
        patterns = [f"--grep={text}" for text in texts]
        return self._log(
            "--no-renames", "--fixed-strings", *patterns, "HEAD", "--branches", "--remotes", "--"
        )

    def is_in_head(self, path: str) -> bool:
        return bool(ask(self.root, "--literal-pathspecs", "ls-tree", "HEAD", "--", path))

    def is_a_boundary(self, commit: str) -> bool:
        """In a shallow clone, it seems to have written all that is older."""
        shared = git_folder(self.root)
        return shared is not None and commit in listed_in(shared / "shallow")

    def added_by(self, commit: str) -> dict[str, list[str]]:
        """The lines that it added to each file, not masked."""
        plainly = ("--no-ext-diff", "--no-textconv", "--no-renames", "--no-prefix", "--unified=0")
        patch = ask(self.root, "diff-tree", "-p", *plainly, commit) or ""
        _, *pieces = re.split(r"(?m)^--- .*\n\+\+\+ (.*?)\t?$", patch)
        diffs = zip(pieces[::2], pieces[1::2], strict=True)
        return {name: re.findall(r"(?m)^\+(.*)", diff) for name, diff in diffs}

    def last_authored(
        self, revision: str, files: Sequence[str], since: datetime
    ) -> dict[str, datetime]:
        """When each of these files was last changed up to that revision, if that was `since`."""
        age = f"--max-age={max(1, int(since.timestamp()))}"
        limits = (f"-{_MOST_EARLIER}", age, "--no-renames", "--no-merges")
        times: dict[str, datetime] = {}
        for commit in self._log(*limits, revision, "--", *files[:_MOST_PATHS]):
            for name in commit.files:
                times.setdefault(name, commit.authored)
        return times

    def blame(self, path: str, first: int, last: int) -> list[tuple[str, str]] | None:
        """Each line's commit, with the file's name in it. An uncommitted line has no id."""
        # The person's setting may name a list that is missing, so only the usual one is taken.
        ignored = ["--no-ignore-revs-file"]
        if (self.root / _IGNORED_REVISIONS).is_file():
            ignored.append(f"--ignore-revs-file={_IGNORED_REVISIONS}")
        blame = ("blame", "--line-porcelain", "--no-textconv", "-w")
        output = None
        for options in (ignored, ignored[:1]):  # that one may be damaged
            output = output or self._ask_without_filters(
                *blame, *options, f"-L{first},{last}", "--", path, seconds=_HISTORY_SECONDS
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
                times = _time_of(authored), _time_of(committed)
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


def _time_of(seconds: str) -> datetime:
    return max(from_epoch(int(seconds)), _EPOCH)


def _files_by_commit(output: str) -> list[tuple[int, list[str], list[str]]]:
    """Each commit's time, parents and files."""
    commits = []
    for entry in output.split("\x01")[1:]:
        heading, *names = entry.split("\0")
        time, *parents = heading.split() or [""]
        if time.isdecimal():
            commits.append((int(time), parents, [name.lstrip("\n") for name in names if name]))
    return commits
