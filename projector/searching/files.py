"""Why a file changed, for `search --file`: each change, with its prompt and its commit."""

import os
import re
from fnmatch import fnmatchcase
from pathlib import Path

from projector import agents
from projector.base.files import can_enter
from projector.base.paths import absolute
from projector.base.text import one_line
from projector.history.requests import request_behind
from projector.model.session import Session, Turn
from projector.model.tools import Kind, kind_of
from projector.searching.texts import Source, Text

_GLOB = r"\[[^\]]*\]|[*?]"
_MOST_TURNS = 3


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


def story_of(session: Session, query: FileQuery, project: Path | None) -> list[Text]:
    """The last changes, the latest first; else a change that was rewound, or else a read."""
    folders = [session.header.cwd]
    if project and not can_enter(session.header.cwd):  # it may have been renamed
        folders.append(str(project))

    def is_wanted(path: str) -> bool:
        return any(query.matches(path, folder) for folder in folders)

    stories: dict[tuple[Text, ...], list[Text]] = {}
    for edit in reversed(session.work.edits):
        if is_wanted(edit.path) and len(stories) < _MOST_TURNS:
            prompts = prompts_behind(session, session.turn_at(edit.step.line))
            commit = edit.commit.final if edit.commit else None
            story = [Text(Source.CHANGED, edit.path), *prompts]
            if commit and commit.id and not commit.is_undone:
                story.append(Text(Source.COMMIT, commit.id))
            stories.setdefault(tuple(prompts), story)
    if stories:
        return [line for story in stories.values() for line in story]
    for source, kind in ((Source.REWOUND, Kind.CHANGE), (Source.READ, Kind.READ)):
        for turn in reversed(session.turns):
            for action in turn.actions if not session.is_copied(turn) else ():
                if kind_of(action.tool) is kind and not action.status and is_wanted(action.target):
                    return [Text(source, action.target), *prompts_behind(session, turn)]
    return []


def prompts_behind(session: Session, turn: Turn | None) -> list[Text]:
    prompts = [request_behind(session, turn), turn.prompt] if turn else []
    return [Text(Source.PERSON, one_line(each.prompt), each.line) for each in prompts if each]
