"""Why a file changed: from a path or a commit to the prompt behind it. Bundles are enough."""

import os
import re
from fnmatch import fnmatchcase

from projector.bundle.paths import absolute
from projector.recall.labels import is_telling
from projector.search.documents import Line, Source, lines_in

_COMMIT_ID = r"\^?([0-9a-f]{7,64})"  # `git blame` marks a first commit with ^
_GLOB = r"\[[^\]]*\]|[*?]"
_MOST_PROMPTS = 3


class FileQuery:
    """A file, a folder or a glob. The last parts of its path are enough."""

    def __init__(self, given: str) -> None:
        self._path = given.replace("\\", "/").removeprefix("./").strip("/")
        self._resolved = _rooted(os.path.abspath(given))
        self._is_glob = re.search(_GLOB, given) is not None
        # What any bundle that has the file must hold. A folder may be the whole project.
        is_folder = os.path.isdir(given) or (
            os.path.isabs(given) and not os.path.splitext(given)[1]
        )
        pieces = re.split(_GLOB, self._path.rpartition("/")[2])
        self.needle = "" if is_folder else max(pieces, key=len)

    def matches(self, target: str, cwd: str) -> bool:
        whole, inside = _rooted(absolute(target, cwd)), _rooted(target)
        if whole.endswith(f"/{self._path}") or f"/{self._path}/" in inside:
            return True
        if whole == self._resolved or whole.startswith(f"{self._resolved}/"):
            return True
        if not self._is_glob:
            return False
        pattern = self._path.replace("**/", "*")
        return fnmatchcase(inside, f"*/{pattern}") or fnmatchcase(whole, self._resolved)


def _rooted(path: str) -> str:
    return "/" + path.replace("\\", "/").lstrip("/")


def story_of_file(document: str, query: FileQuery, cwd: str) -> list[Line]:
    """The last change, the prompt that led to it and the commit that followed; else a read."""
    lines = lines_in(document)
    for source in (Source.CHANGED, Source.REWOUND, Source.READ):
        for position in reversed(range(len(lines))):
            line = lines[position]
            if line.source is source and query.matches(line.text, cwd):
                commits = [each for each in lines[position:] if each.source is Source.COMMIT]
                followed = commits[:1] if source is Source.CHANGED else []
                return [line, *_prompt_before(lines, position), *followed]
    return []


def commit_in(query: str) -> str:
    found = re.fullmatch(_COMMIT_ID, query.strip().lower())
    return found[1] if found else ""


def story_of_commit(document: str, commit: str) -> list[Line]:
    """The commit, and the prompts behind it: those of its edits, or else of its own turn."""
    if commit[:7] not in document:
        return []
    lines = lines_in(document)
    behind: list[Line] = []
    for position, line in enumerate(lines):
        if line.source is Source.CHANGED:
            behind += _prompt_before(lines, position)
        elif line.source is Source.COMMIT:
            if commit.startswith(line.text) or line.text.startswith(commit):
                prompts = dict.fromkeys([*behind, *_prompt_before(lines, position)])
                return [line, *list(prompts)[-_MOST_PROMPTS:]]
            behind = []
    return []


def _prompt_before(lines: list[Line], position: int) -> list[Line]:
    """A bare yes tells nothing, so this looks a little further back for one that does."""
    prompts = [line for line in lines[:position] if line.source is Source.PERSON][-_MOST_PROMPTS:]
    telling = [line for line in prompts if is_telling(line.text, least=2)]
    return (telling or prompts)[-1:]
