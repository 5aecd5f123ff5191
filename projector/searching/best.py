"""The one session that fits some words best, for `load --find`."""

import re
from typing import NamedTuple

from projector import agents
from projector.base.errors import ProjectorError
from projector.base.text import Progress
from projector.projects.choose import fitting, located
from projector.projects.discover import sync_all
from projector.projects.names import line_for, short_ids
from projector.projects.project import Project
from projector.projects.selection import Selection
from projector.searching.search import Search, find

_CLOSE = 0.75  # of the best match's score
_MOST_RUNNERS_UP = 3
_AN_ID = r"[\da-f]{8}[\da-f-]*"  # which a session here may merely mention


class Best(NamedTuple):
    project: Project
    session: str
    remarks: tuple[str, ...] = ()  # if it is only a near match, or the runners-up are close


def best_match(here: Project, words: str, only_here: bool, progress: Progress) -> Best | None:
    sync_all(here, only_here, progress)
    words = words.strip()
    exact = fitting(here, words)
    if len(exact) == 1:
        return Best(here, exact[0])
    if re.fullmatch(_AN_ID, words) and (by_id := _by_name(here, words, only_here)):
        return by_id
    search = Search(words, selection=Selection(most=_MOST_RUNNERS_UP + 2), most_lines=1)
    hits = find([here], search, progress)
    hits = [hit for hit in hits if hit.header.session not in agents.asking()]
    if not hits:
        return _by_name(here, words, only_here)
    best, *others = hits
    remarks = ["It is only a near match for the words asked for."] if best.is_near else []
    close = [hit for hit in others if hit.score >= _CLOSE * best.score]
    if close:
        ids = short_ids(here.ids())
        lines = [line_for(hit.header, ids[hit.header.session], hit.label) for hit in close]
        remarks.append(f"Close runners-up: {'; '.join(lines[:_MOST_RUNNERS_UP])}.")
    return Best(here, best.header.session, tuple(remarks))


def _by_name(here: Project, name: str, only_here: bool) -> Best | None:
    """The words may be the id of another project's session."""
    try:
        return Best(*located(here, name, only_here))
    except ProjectorError:
        return None
