"""Why a file changed: from a path or a commit to the prompt behind it. Bundles are enough."""

import os
import re
from fnmatch import fnmatchcase

from projector import agents
from projector.base.paths import absolute
from projector.base.text import ELLIPSIS
from projector.projects.names import is_telling
from projector.searching.documents import Line, Source, lines_in
from projector.shell.parts import parts_of

_COMMIT_ID = r"\^?([0-9a-f]{7,64})"  # `git blame` marks a first commit with ^
_GLOB = r"\[[^\]]*\]|[*?]"
_REPLACES = r"--amend|git reset (?:--\w+ )?HEAD[~^]"
_MOST_PROMPTS = 3
_MOST_LOOKED_BACK = 6  # prompts
_MOST_CHANGES = 200
_EVERYTHING = r"\.|-[a-z]*[aAu][a-z]*|--all|--update|.*[*$].*"  # as in `add .` and `commit -am`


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
        for path in (whole, agents.outside_worktrees(whole)):
            if path == self._resolved or path.startswith(f"{self._resolved}/"):
                return True
        if not self._is_glob:
            return False
        pattern = self._path.replace("**/", "*")
        return fnmatchcase(inside, f"*/{pattern}") or fnmatchcase(whole, self._resolved)


def _rooted(path: str) -> str:
    return "/" + path.replace("\\", "/").lstrip("/")


def story_of_file(document: str, query: FileQuery, cwd: str) -> list[Line]:
    """The last changes, the latest first, each with its prompt and its commit; else a read."""
    lines = lines_in(document)
    for source in (Source.CHANGED, Source.REWOUND, Source.READ):
        stories: dict[tuple[Line, ...], list[Line]] = {}
        for position in reversed(range(len(lines))):
            line = lines[position]
            if line.source is source and query.matches(line.text, cwd):
                prompt = _prompt_before(lines, position)
                if tuple(prompt) in stories:
                    continue
                commit = _commit_after(lines, position) if source is Source.CHANGED else []
                stories[tuple(prompt)] = [line, *prompt, *commit]
                if len(stories) == _MOST_PROMPTS or source is Source.READ:
                    break
        if stories:
            return [line for story in stories.values() for line in story]
    return []


def _commit_after(lines: list[Line], change: int) -> list[Line]:
    """The first that took the changed file, or the one that took its place, if its id is known."""
    added: list[str] = []
    taken: list[Line] | None = None
    is_replacing = False
    for position in range(change, len(lines)):
        line = lines[position]
        if line.source is Source.CALL:
            added += _added_by(line.text)
            is_replacing = is_replacing or re.search(_REPLACES, line.text) is not None
        elif line.source is Source.COMMIT:
            if taken is not None and not is_replacing:
                break
            if taken is not None or _takes(added, lines[change].text):
                # Of several in one call, only git can tell which has the file.
                taken = [line] if line.text and " " not in line.text else []
            added, is_replacing = [], False
    return taken or []


def _added_by(command: str) -> list[str]:
    """The paths that it gives to `git add`, with an empty one if it may take any other."""
    if "git " not in command:
        return []
    added: list[str] = []
    for part in parts_of(command):
        arguments = part.words[2:]
        takes_all = any(re.fullmatch(_EVERYTHING, word) for word in arguments)
        if part.words[:2] == ("git", "add"):
            is_cut = ELLIPSIS in command.partition("git add")[2].partition("git commit")[0]
            added += [""] if takes_all or is_cut else arguments
        elif part.words[:2] == ("git", "commit") and takes_all:
            added.append("")
    return added


def _takes(added: list[str], path: str) -> bool:
    names = [name.removeprefix("./").strip("/") for name in added]
    return not all(names) or not names or any(f"/{name}/" in f"{_rooted(path)}/" for name in names)


def commit_in(query: str) -> str:
    found = re.fullmatch(_COMMIT_ID, query.strip().lower())
    return found[1] if found else ""


def story_of_commit(document: str, commit: str) -> list[Line]:
    """The commit, and the prompts behind it: those of its edits, or else of its own turn."""
    if commit[:7] not in document:
        return []
    lines = lines_in(document)
    for position, line in enumerate(lines):
        ids = line.text.split() if line.source is Source.COMMIT else []
        for known in (each for each in ids if commit.startswith(each) or each.startswith(commit)):
            changes = [n for n in range(position) if lines[n].source is Source.CHANGED]
            own = [n for n in changes[-_MOST_CHANGES:] if _commit_after(lines, n) == [line]]
            behind = [prompt for n in own or [position] for prompt in _prompt_before(lines, n)]
            return [line._replace(text=known), *list(dict.fromkeys(behind))[-_MOST_PROMPTS:]]
    return []


def _prompt_before(lines: list[Line], position: int) -> list[Line]:
    """The request, and the person's last remark since."""
    spoken = [line for line in lines[:position] if line.source in (Source.PERSON, Source.REMARK)]
    prompts = [line for line in spoken if line.source is Source.PERSON]
    remarks = [line for line in spoken[-1:] if line.source is Source.REMARK]
    return ([prompts[_telling([line.text for line in prompts])]] if prompts else []) + remarks


def _telling(texts: list[str]) -> int:
    """The last one's place. A bare yes tells nothing, so this looks a little further back."""
    places = range(len(texts))[-_MOST_LOOKED_BACK:]
    return max((place for place in places if is_telling(texts[place], least=2)), default=-1)
