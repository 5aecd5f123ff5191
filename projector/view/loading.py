"""Choose a session and make its view, for `load` and for the hook's remount."""

import os
import re
import shlex
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from projector import agents
from projector.base.errors import ProjectorError
from projector.base.text import plural
from projector.base.tokens import TokenCounter
from projector.model.bundle import Header
from projector.project import choose
from projector.project.catalog import line_for, short_ids
from projector.project.choose import Located
from projector.project.fresh import FreshStore
from projector.project.locate import is_a_path, locate, opened_file
from projector.project.location import chosen_store, hook_project, remember
from projector.view.facts import Style
from projector.view.gather import Room, view_of, view_of_branch

_CLOSE = 0.75  # of the best match's score
_MOST_RUNNERS_UP = 3
_AN_ID = r"[\da-f]{8}[\da-f-]*"  # which a session here may merely mention

Progress = Callable[[list[str]], Iterable[str]]


class Request(NamedTuple):
    """With no `session`, `words` or `branch`, it is the one just cleared, or else the last."""

    session: str = ""  # an id or its start, a title, or a path
    words: str = ""
    project: str = ""  # where the session started, if not here
    store: Path | None = None
    room: Room = Room()
    style: Style = Style()
    branch: str = ""  # for all the work on it, in place of one session


class Loaded(NamedTuple):
    store: Path  # where it was looked for
    header: Header | None = None  # None if there is no such session
    view: str = ""


def load(request: Request, counter: TokenCounter, progress: Progress = iter) -> Loaded:
    folder = Path(os.path.abspath(request.project or agents.caller().project))
    store = chosen_store(request.store, hook_project(folder) if request.project else None)
    if not request.store:
        remember(store)
    if request.branch:
        return _load_branch(FreshStore(store, counter), request, counter, progress)
    if request.session and is_a_path(request.session, store):
        reading = opened_file(Path(request.session), store, takes_notes=True)
        show = store.gate.mask(shlex.quote(request.session))
        view = view_of(
            reading, store, counter, request.room, request.style._replace(show_arguments=show)
        )
        return Loaded(store.folder, reading.bundle.header, view)
    located, remarks = _chosen(FreshStore(store, counter), request, folder, progress)
    return load_located(located, request, counter, remarks) if located else Loaded(store.folder)


def load_located(
    located: Located, request: Request, counter: TokenCounter, remarks: Sequence[str] = ()
) -> Loaded:
    fresh, session = located
    reading = fresh.read(session)
    fresh.catch_up_before(reading.bundle.header)
    show = short_ids(fresh.sessions())[session]
    if request.store:
        show += f" --store {shlex.quote(str(request.store))}"
    style = request.style._replace(show_arguments=fresh.store.gate.mask(show))
    remarks = [*remarks, *fresh.remarks(session)]
    view = view_of(reading, fresh.store, counter, request.room, style, remarks)
    return Loaded(fresh.store.folder, reading.bundle.header, view)


def _load_branch(
    fresh: FreshStore, request: Request, counter: TokenCounter, progress: Progress
) -> Loaded:
    from projector.project.shelves import Shelves
    from projector.view.branch_work import work_on

    store, show = fresh.store, "SESSION"
    if request.store:
        show += f" --store {shlex.quote(str(request.store))}"
    else:
        Shelves(fresh).discover(progress)
    parts, unread = work_on(request.branch, fresh)
    if not parts:
        return Loaded(store.folder)
    header = parts[-1].bundle.header
    remarks = fresh.remarks(header.session)
    if unread:
        remarks.append(f"It leaves out {plural(unread, 'older session')} on this branch.")
    style = request.style._replace(show_arguments=store.gate.mask(show))
    view = view_of_branch(parts, store, counter, request.room, style, remarks)
    return Loaded(store.folder, header, view)


def _chosen(
    here: FreshStore, request: Request, folder: Path, progress: Progress
) -> tuple[Located | None, list[str]]:
    only_here = request.store is not None
    if request.session:
        return locate(here, request.session, only_here), []
    if not request.words:
        return choose.latest(here, folder, discover=not only_here), []
    return _best_match(here, request.words, only_here, progress)


def _best_match(
    here: FreshStore, words: str, only_here: bool, progress: Progress
) -> tuple[Located | None, list[str]]:
    """The session, and a remark on the runners-up if they are close."""
    from projector.project.selection import Selection
    from projector.project.shelves import Shelves
    from projector.search.finder import Search, find

    shelves = Shelves(here)
    if not only_here:
        shelves.discover(progress)
    exact = choose.fitting(here, words.strip())
    if len(exact) == 1:
        return Located(here, exact[0]), []
    if re.fullmatch(_AN_ID, words.strip()) and (located := _by_name(here, words, only_here)):
        return located, []
    search = Search(words, selection=Selection(most=_MOST_RUNNERS_UP + 2), most_lines=1)
    hits = find([shelves], search, progress)
    hits = [hit for hit in hits if hit.header.session not in agents.asking()]
    if not hits:
        return _by_name(here, words, only_here), []
    best, *others = hits
    remarks = ["It is only a near match for the words asked for."] if best.score.is_near else []
    close = [hit for hit in others if hit.score.value >= _CLOSE * best.score.value]
    if close:
        ids = short_ids(here.sessions())
        lines = [line_for(hit.header, ids[hit.header.session], hit.label) for hit in close]
        remarks.append(f"Close runners-up: {'; '.join(lines[:_MOST_RUNNERS_UP])}.")
    return Located(here, best.header.session), remarks


def _by_name(here: FreshStore, name: str, only_here: bool) -> Located | None:
    """The words may be the id of another project's session."""
    try:
        return locate(here, name.strip(), only_here)
    except ProjectorError:
        return None
