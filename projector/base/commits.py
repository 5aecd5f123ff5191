"""What git knows of single commits, and of the commits behind a file or its lines."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from projector.base.git import ask, without_filters

_SECONDS = 60
_MOST_PATHS = 100  # on a command line
_MOST_EARLIER = 300
# Never a commit's notes, where other tools record sessions.
_LOG = ("--literal-pathspecs", "log", "-z", "--name-only", "--root", "--no-notes")
_FORMAT = "--format=%x01%H%x02%at%x02%ct%x02%s%x02%b%x02"


class Commit(NamedTuple):
    id: str
    authored: int
    committed: int
    subject: str
    body: str
    files: list[str]  # from the top of the checkout


def _log(root: Path, *arguments: str) -> list[Commit]:
    output = ask(root, *_LOG, _FORMAT, *arguments, seconds=_SECONDS) or ""
    commits = []
    for entry in output.split("\x01")[1:]:
        fields = entry.split("\x02")
        if len(fields) == len(Commit._fields) and fields[1].isdecimal() and fields[2].isdecimal():
            files = [name for name in fields[5].lstrip("\0\n").split("\0") if name]
            commit, authored, committed, subject, body, _ = fields
            commits.append(Commit(commit, int(authored), int(committed), subject, body, files))
    return commits


def commit_at(root: Path, revision: str) -> Commit | None:
    if revision.startswith("-"):
        return None
    found = ask(root, "rev-parse", "--verify", "--quiet", f"{revision}^{{commit}}")
    commits = _log(root, "-1", "--no-renames", found.strip(), "--") if found else []
    return commits[0] if commits else None


def subjects_of(root: Path, ids: Sequence[str]) -> dict[str, str]:
    """Of those that this repository has."""
    known = [each for each in ids if re.fullmatch("[0-9a-f]{7,64}", each)]
    subjects: dict[str, str] = {}
    for start in range(0, len(known), _MOST_PATHS):
        some = known[start : start + _MOST_PATHS]
        output = ask(root, "log", "--no-walk", "--ignore-missing", "--format=%H %s", *some, "--")
        for commit, _, subject in (line.partition(" ") for line in (output or "").split("\n")):
            subjects |= {each: subject for each in some if commit.startswith(each)}
    return subjects


def commits_of_file(root: Path, path: str, most: int) -> list[Commit]:
    """The latest first, each with only that file, under the name that it had."""
    return _log(root, f"-{most}", "--no-merges", "--follow", "HEAD", "--", path)


def last_authored(root: Path, revision: str, files: Sequence[str], since: int) -> dict[str, int]:
    """When each of these files was last changed up to that revision, if that was `since`."""
    limits = (f"-{_MOST_EARLIER}", f"--max-age={max(1, since)}", "--no-renames", "--no-merges")
    times: dict[str, int] = {}
    for commit in _log(root, *limits, revision, "--", *files[:_MOST_PATHS]):
        for name in commit.files:
            times.setdefault(name, commit.authored)
    return times


def blame(root: Path, path: str, first: int, last: int) -> list[tuple[str, str]] | None:
    """Each commit behind these lines, with the file's name in it. Uncommitted lines have no id."""
    options = without_filters(root)
    arguments = (
        "blame",
        "--line-porcelain",
        "--no-textconv",
        "-M",
        f"-L{first},{last}",
        "--",
        path,
    )
    quoting = ("-c", "core.quotePath=false")
    output = (
        None if options is None else ask(root, *options, *quoting, *arguments, seconds=_SECONDS)
    )
    if output is None:
        return None
    ids = re.findall(r"(?m)^([0-9a-f]{40,64}) \d+ \d+", output)
    names = re.findall(r"(?m)^filename (.*)", output)
    return [(id if id.strip("0") else "", name) for id, name in zip(ids, names, strict=False)]
