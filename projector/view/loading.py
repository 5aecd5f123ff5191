"""Choose a session and make its view, for `load` and for the hook's remount."""

import os
import shlex
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from projector import agents
from projector.base.budget import Budget
from projector.base.text import Progress, plural
from projector.model.bundle import Header
from projector.projects.choose import NoSessions, is_a_path, located, opened_file
from projector.projects.discover import sync_all, sync_with_earlier
from projector.projects.latest import latest
from projector.projects.location import project_at
from projector.projects.names import short_ids
from projector.projects.project import Project
from projector.projects.stores import chosen_store
from projector.view.branch_work import work_on
from projector.view.facts import Style
from projector.view.gather import view_of, view_of_branch


class Request(NamedTuple):
    """With no `session` or `branch`, it is the one just cleared, or else the last."""

    session: str = ""  # an id or its start, a title, or a path
    project: str = ""  # where the session started, if not here
    store: Path | None = None
    budget: Budget = Budget()
    style: Style = Style()
    branch: str = ""  # for all the work on it, in place of one session


class View(NamedTuple):
    header: Header  # of its session, or of a branch's last
    text: str


def project_of(request: Request) -> Project:
    folder = project_at(Path(os.path.abspath(request.project))) if request.project else None
    store = chosen_store(request.store, folder)
    return Project(store)


def load(here: Project, request: Request, progress: Progress = iter) -> View | None:
    """None if there is no such session."""
    only_stored = request.store is not None
    if request.branch:
        sync_all(here, only_stored, progress)
        return _load_branch(here, request)
    if not request.session:
        folder = Path(os.path.abspath(request.project or agents.caller().project))
        last = latest(here, folder, only_stored)
        return load_stored(here, last, request) if last else None
    if is_a_path(request.session, here.store):
        session = opened_file(Path(request.session), here.store, takes_notes=True)
        style = _pointing_at(shlex.quote(request.session), here, request._replace(store=None))
        return View(session.header, view_of(session, here, request.budget, style))
    try:
        project, name = located(here, request.session, only_stored)
    except NoSessions:
        return None
    return load_stored(project, name, request)


def load_stored(project: Project, name: str, request: Request, remarks: Sequence[str] = ()) -> View:
    sync_with_earlier(project, name)
    session = project.open(name)
    style = _pointing_at(short_ids(project.ids())[name], project, request)
    remarks = [*remarks, *project.remarks(name)]
    text = view_of(session, project, request.budget, style, remarks)
    return View(session.header, text)


def _load_branch(project: Project, request: Request) -> View | None:
    parts, unread = work_on(request.branch, project)
    if not parts:
        return None
    header = parts[-1].session.header
    remarks = project.remarks(header.session)
    if unread:
        remarks.append(f"It leaves out {plural(unread, 'older session')} on this branch.")
    style = _pointing_at("SESSION", project, request)
    text = view_of_branch(parts, project, request.budget, style, remarks)
    return View(header, text)


def _pointing_at(name: str, project: Project, request: Request) -> Style:
    """The style of a view whose pointers `show` can follow."""
    if request.store:
        name += f" --store {shlex.quote(str(request.store))}"
    return request.style._replace(show_arguments=project.store.gate.mask(name))
