"""What git knows about a folder. The hook needs only what can be read without starting git."""

import os
import sys
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

_SECONDS = 3
_MOST_STASHES = 20
_MOST_PATHS = 100  # on a command line
# No lock that could get in the way of the person's own git, and no program named by the repository.
_SAFELY = (
    "--no-optional-locks",
    "-c", "core.fsmonitor=false", "-c", "log.showSignature=false", "-c", "protocol.allow=never",
)  # fmt: skip
# What would change the output of `git log`, whatever the person has set.
_PLAINLY = (
    "-c", "log.follow=false", "-c", "log.diffMerges=separate", "-c", "log.date=default",
    "-c", "i18n.logOutputEncoding=UTF-8",
)  # fmt: skip
_FILE_NAMES = ("-z", "--name-only", "--no-renames", "--format=%x01%ct %P")


class Status(NamedTuple):
    branch: str  # "HEAD" when detached
    marks: dict[Path, str]  # such as " M", "??" for untracked, and "!!" for ignored


def root_of(folder: Path) -> Path | None:
    """The top of the checkout that holds `folder`."""
    return next((each for each in (folder, *folder.parents) if os.path.exists(each / ".git")), None)


def shared_folder(root: Path) -> Path | None:
    """The git folder that a linked worktree shares with its main checkout.

    None for any other checkout.
    """
    try:
        own = root / (root / ".git").read_text("utf-8").removeprefix("gitdir:").strip()
        return Path(os.path.normpath(own / (own / "commondir").read_text("utf-8").strip()))
    except (OSError, ValueError):
        return None


def linked_worktrees(root: Path) -> list[Path]:
    found = []
    for link in sorted(root.glob(".git/worktrees/*/gitdir")):
        with suppress(OSError, ValueError):
            found.append((link.parent / link.read_text("utf-8").strip()).parent)
    return found


def is_bare(folder: Path) -> bool:
    """Whether this git folder has no checkout of its own."""
    try:
        return "bare=true" in (folder / "config").read_text("utf-8").replace(" ", "").split()
    except (OSError, ValueError):
        return False


def program() -> str | None:
    """Never one in the current folder, where Windows and a relative PATH would look."""
    name = "git.exe" if sys.platform == "win32" else "git"
    for folder in filter(os.path.isabs, os.get_exec_path()):
        path = os.path.join(folder, name)
        if os.path.isfile(path) and os.access(path, os.X_OK):
            return path
    return None


def ask(folder: Path, *arguments: str, seconds: float = _SECONDS) -> str | None:
    """Git's output, or None if it is missing, slow or refuses."""
    import subprocess

    git = program()
    if git is None:
        return None
    elsewhere = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE")
    environment = {name: value for name, value in os.environ.items() if name not in elsewhere}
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


def without_filters(root: Path) -> list[str] | None:
    """The options that keep git from running a program to read a file."""
    names = ask(root, "config", "--list", "--name-only", "-z")
    if names is None:
        return None
    filters = {name.rpartition(".")[0] for name in names.split("\0") if name.startswith("filter.")}
    if any("=" in name for name in filters):  # which `-c` can't turn off
        return None
    options = []
    for name in sorted(filters):
        for setting in ("clean=", "process=", "required=false"):
            options += ["-c", f"{name}.{setting}"]
    return options


def status(root: Path) -> Status | None:
    """With every filter turned off, and without entering submodules, which have their own."""
    options = without_filters(root)
    if options is None:
        return None
    output = ask(
        root,
        *options,
        *("status", "--porcelain", "-z", "--branch", "--no-ahead-behind", "--no-renames"),
        *("--untracked-files=normal", "--ignored=matching", "--ignore-submodules=dirty"),
    )
    if not output:
        return None
    heading, *changes = filter(None, output.split("\0"))
    branch = heading.removeprefix("## ").removeprefix("No commits yet on ").partition("...")[0]
    return Status(branch.split()[0], {root / change[3:]: change[:2] for change in changes})


def last_committed(root: Path, since: float, files: list[Path]) -> dict[Path, int] | None:
    """When each of these files was last in a commit of any branch, if that was `since`."""
    paths = (
        [file.relative_to(root).as_posix() for file in files] if len(files) <= _MOST_PATHS else []
    )
    revisions = ("--ignore-missing", "--branches", "--remotes", "HEAD", "--full-history", "-c")
    age = f"--max-age={max(1, int(since))}"
    output = ask(
        root, "--literal-pathspecs", "log", *_FILE_NAMES, "--root", age, *revisions, "--", *paths
    )
    if output is None:
        return None
    times: dict[Path, int] = {}
    for time, _, names in _commits(output):
        for name in names:
            times[root / name] = max(time, times.get(root / name, 0))
    return times


def last_stashed(root: Path, since: float) -> dict[Path, int]:
    """When each file was last put in a stash that is still there, if that was `since`."""
    walk = ("--walk-reflogs", f"--max-count={_MOST_STASHES}", "-m", "--first-parent", "refs/stash")
    times: dict[Path, int] = {}
    for time, parents, names in _commits(ask(root, "log", *_FILE_NAMES, *walk, "--") or ""):
        if time < since:
            continue
        for untracked in parents[2:]:
            names += (ask(root, "ls-tree", "-rz", "--name-only", untracked) or "").split("\0")
        for name in filter(None, names):
            times.setdefault(root / name, time)
    return times


def submodules(root: Path) -> list[Path]:
    """Those that are checked out."""
    if not os.path.isfile(root / ".gitmodules"):
        return []
    listed = ask(root, "config", "-z", "--file", ".gitmodules", "--get-regexp", r"\.path$") or ""
    folders = [(root / entry.partition("\n")[2]).resolve() for entry in listed.split("\0")]
    return [each for each in folders if root in each.parents and os.path.exists(each / ".git")]


def _commits(output: str) -> list[tuple[int, list[str], list[str]]]:
    """Each commit's time, parents and files."""
    commits = []
    for entry in output.split("\x01")[1:]:
        heading, *names = entry.split("\0")
        time, *parents = heading.split() or [""]
        if time.isdecimal():
            commits.append((int(time), parents, [name.lstrip("\n") for name in names if name]))
    return commits
