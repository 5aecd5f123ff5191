"""Which transcripts a command syncs: the project's own, or those that one session needs."""

import time
from collections.abc import Iterable, Iterator
from contextlib import suppress

from projector import agents
from projector.agents.lookup import compactions_in, find_transcript, transcript_of, transcripts
from projector.agents.places import Transcript
from projector.base.checkouts import is_same_folder, linked_worktrees
from projector.base.errors import ProjectorError
from projector.base.text import Progress
from projector.base.tokens import TokenCounter
from projector.projects.location import project_at
from projector.projects.project import Project
from projector.store.store import Store

MOST_TRANSCRIPTS_TRIED = 200
_MOST_EARLIER = 10


def synced(
    stores: Iterable[Store],
    only_stored: bool = False,
    progress: Progress = iter,
    with_asker: bool = False,
) -> list[Project]:
    """A project for each store, as `sync_all` leaves it."""
    counter = TokenCounter()
    projects = [Project(store, counter) for store in stores]
    for project in projects:
        sync_all(project, only_stored, progress, with_asker)
    return projects


def sync_all(
    project: Project, only_stored: bool = False, progress: Progress = iter, with_asker: bool = False
) -> None:
    """Store what has been said since a hook ran and, unless `only_stored`, what no hook has.

    The session that is asking has in its window all since its last compaction. So it is read only
    after a new one, unless the command tells of its work too.
    """
    passed_over = project.store.forgotten()
    if not with_asker:
        for session in agents.asking() - {""}:
            compactions = compactions_in(find_transcript(session))
            if not compactions or compactions == project.compactions(session):
                passed_over |= {session}
    stored = project.transcripts
    waiting = [each for session, each in stored.items() if session not in passed_over]
    project.sync(_shown([*filter(project.is_behind, waiting)], progress), only=stored)
    if only_stored:
        return
    waiting = []
    for transcript in own_transcripts(project.store):
        known = stored.get(transcript.session)
        is_new = not known or transcript.changed_at > known.changed_at
        if is_new and transcript.session not in passed_over and project.is_behind(transcript):
            waiting.append(transcript)
    shown = _shown(waiting[:MOST_TRANSCRIPTS_TRIED], progress)
    project.sync(each for each in shown if belongs(each, project.store))


def _shown(waiting: list[Transcript], progress: Progress) -> Iterator[Transcript]:
    by_place = {str(each.place): each for each in waiting}
    return (by_place[place] for place in progress(list(by_place)))


def sync_with_earlier(project: Project, session: str) -> None:
    """One session, and those that led to it, such as a fork's parent. Its view quotes them."""
    seen: set[str] = set()
    is_a_parent = False
    while session and len(seen) <= _MOST_EARLIER:
        if header := project.header(session):
            project.sync([transcript_of(header)], only={session})
        elif is_a_parent:
            project.sync([find_transcript(session)], only={session})
        header = project.header(session)
        if header is None or time.monotonic() >= project.deadline:
            return
        seen.add(session)
        session = next((each for each in reversed(header.loaded) if each not in seen), "")
        is_a_parent = header.source == "fork"


def own_transcripts(store: Store) -> list[Transcript]:
    """Those that may be this project's or its worktrees', the newest first. See `belongs`."""
    if not store.project or not store.settings.record:
        return []
    checkouts = [store.project, *linked_worktrees(store.project)]
    found = transcripts(list({each for top in checkouts for each in (top, top.resolve())}))
    return sorted(found, key=lambda each: (each.changed_at, each.place.name), reverse=True)


def belongs(transcript: Transcript, store: Store) -> bool:
    with suppress(OSError, ProjectorError):
        folder = transcript.folder
        if folder and folder.is_absolute() and store.project and store.settings.at(folder).record:
            return is_same_folder(project_at(folder), store.project)
    return False
