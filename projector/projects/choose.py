"""Find the session that the person names: by its id, its title, or the path of a file."""

import os
from pathlib import Path

from projector.agents.lookup import transcript_at
from projector.base.errors import ProjectorError, naming
from projector.extract.projection import Options, project_file
from projector.model.bundle import is_safe_id
from projector.model.bundle_codec import from_json, is_header
from projector.model.session import Session, masked_session
from projector.projects.discover import belongs, own_transcripts
from projector.projects.names import line_for, short_ids
from projector.projects.project import Project
from projector.projects.stores import all_stores
from projector.store.store import Store, read_unmasked

_MOST_CANDIDATES = 10
_LONGEST_HEADER = 1 << 20


class NoSessions(ProjectorError):
    """A session was asked for in a project that has none at all."""


def fitting(project: Project, name: str) -> list[str]:
    """The sessions that have this id, or else that start with it, or else that have this title."""
    sessions = project.ids()
    if name in sessions:
        return [name]
    if not name:
        return []
    prefixed = [each for each in sessions if each.lower().startswith(name.lower())]
    if len(prefixed) == 1:
        return prefixed
    titled = [each for each in project.headers() if each.title.casefold() == name.casefold()]
    return sorted({*prefixed, *(header.session for header in titled)})


def named(project: Project, name: str) -> str:
    """The one session that fits. Any doubt is an error that lists the candidates."""
    matches = set(fitting(project, name))
    if len(matches) == 1:
        return matches.pop()
    sessions, words = project.ids(), name.split()
    problem = f"{name!r} fits {len(matches)} sessions:"
    if not matches:
        matches = {each for each in sessions if all(project.mentions(each, w) for w in words)}
        problem = f"no session is called {name!r}; these mention it:"
    if not matches:
        problem = f"no session is called {name!r} in {project.store.folder}"
        if not sessions:
            raise NoSessions(problem)
        matches, problem = sessions, f"{problem}; the newest are:"
    ids = short_ids(sessions)
    shown = [each for each in project.headers() if each.session in matches][:_MOST_CANDIDATES]
    lines = [f"  {line_for(each, ids[each.session], project.label(each))}" for each in shown]
    raise ProjectorError("\n".join([problem, *lines]))


def located(here: Project, name: str, only_here: bool) -> tuple[Project, str]:
    """As `named`, but it may be a session that no hook has stored, or another project's."""
    if only_here:
        return here, named(here, name)
    if is_safe_id(name) and not any(session.startswith(name) for session in here.ids()):
        own = own_transcripts(here.store)
        here.sync(t for t in own if t.session.startswith(name) and belongs(t, here.store))
    if fitting(here, name):
        return here, named(here, name)
    others = [here.at(each) for each in all_stores(here.store) if each.folder != here.store.folder]
    found = [(other, session) for other in others for session in fitting(other, name)]
    sessions = sorted({session for _, session in found})
    if len(sessions) > 1:
        listed = ", ".join(sessions[:_MOST_CANDIDATES])
        raise ProjectorError(f"{name!r} fits sessions of other projects: {listed}")
    return found[0] if found else (here, named(here, name))


def is_a_path(name: str, store: Store) -> bool:
    """A file that happens to be called like a session does not hide that session."""
    looks_like_one = name.endswith((".jsonl", ".gz", ".zst"))
    is_a_session = any(session.startswith(name) for session in store.files())
    return looks_like_one or (os.path.isfile(name) and not is_a_session)


def opened_file(path: Path, store: Store, takes_notes: bool = False) -> Session:
    """A bundle or a transcript, such as a colleague's. Nothing is stored."""
    with naming(path), open(path, "rb") as file:
        first = from_json(file.readline(_LONGEST_HEADER)) or {}
    if is_header(first):
        bundle = read_unmasked(path)
        if takes_notes:
            return Project(store._replace(folder=path.parent)).with_notes(bundle)
        return masked_session(bundle, None, store.gate.for_session())
    options = Options(takes_notes=takes_notes and store.settings.replies)
    projection = project_file(transcript_at(path), store.settings, options)
    if projection.is_empty:
        raise ProjectorError(f"{path}: nothing to keep")
    return projection.session(projection.bundle) or Session(projection.bundle)
