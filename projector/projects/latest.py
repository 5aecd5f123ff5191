"""Find the session that the person means when they name none."""

import os
import time
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from functools import cache
from itertools import islice
from pathlib import Path

from projector import agents
from projector.agents import Agent
from projector.agents.lookup import find_transcript, transcript_at, transcripts
from projector.agents.places import Transcript, lies_in
from projector.base.checkouts import is_same_folder, root_of
from projector.base.errors import ProjectorError
from projector.base.files import can_enter
from projector.base.times import from_epoch, whole_seconds
from projector.model.bundle import Header, is_safe_id
from projector.projects import terminals
from projector.projects.discover import MOST_TRANSCRIPTS_TRIED, belongs, own_transcripts
from projector.projects.location import project_at
from projector.projects.project import Project
from projector.store.register import remembered
from projector.store.store import Store

_LEAST_TRANSCRIPTS_TRIED = 5
_RECENT_SECONDS = 3600
_SKEW = timedelta(hours=1)  # beyond which a session is dated in the future


def latest(project: Project, here: Path, only_stored: bool) -> str:
    """The session that this terminal just cleared, else the person's last one `here`."""
    caller = agents.caller()
    clears = terminals.cleared(caller.terminal)
    preferred = _preferred(project, here, only_stored)
    is_ours = clears and clears[0].successor in ("", caller.session or clears[0].successor)
    if is_ours and not (preferred and _went_on_in_another_agent(preferred, clears[0])):
        for clear in clears:
            if clear.session not in agents.asking() and was_cleared_here(clear, project.store):
                project.sync([find_transcript(clear.session, clear.transcript)])
                if clear.session in project.ids():
                    return clear.session
    return preferred.session if preferred else ""


def _went_on_in_another_agent(header: Header, clear: terminals.Cleared) -> bool:
    own = [agent.name for agent in agents.AGENTS if agent.client.caller().terminal]
    return agents.name_in(header) not in own and header.ended >= whole_seconds(from_epoch(clear.at))


def _preferred(project: Project, here: Path, only_stored: bool) -> Header | None:
    if not only_stored:
        project.sync(_likely_last(project, here))
    asking, preference = agents.asking(), _Preference(project, here)
    others = [header for header in project.unmasked_headers() if header.session not in asking]
    return max(
        others, key=lambda each: (preference.of(each), each.ended, each.session), default=None
    )


def was_cleared_here(clear: terminals.Cleared, store: Store) -> bool:
    is_elsewhere = store.project and project_at(Path(clear.project)) != store.project
    return is_safe_id(clear.session) and (not is_elsewhere or clear.session in store.files())


class _Preference:
    """What counts before recency, in order."""

    def __init__(self, project: Project, here: Path) -> None:
        self._project, self._here = project, here.resolve()
        self._root = root_of(self._here) if project.store.project else None
        self._soon = datetime.now(UTC) + _SKEW
        self._is_here = cache(self._is_in_this_worktree)

    def of(self, header: Header) -> tuple[bool, bool, bool, bool]:
        is_here = self._is_here(header.cwd) or self._has_moved_here(header)
        is_here = is_here or self._project.store_of(header.session) != self._project.store
        is_in_this_subfolder = self._here != self._root and lies_in(header.cwd, [self._here])
        return header.ended <= self._soon, not header.scripted, is_here, is_in_this_subfolder

    def _is_in_this_worktree(self, cwd: str) -> bool:
        """A folder that is gone was a worktree, unless it had a store: then it was renamed."""
        if not self._root:
            return True
        if not can_enter(cwd):
            return Path(cwd) in remembered()
        root = root_of(Path(cwd).resolve())
        return root is not None and is_same_folder(root, self._root)

    def _has_moved_here(self, header: Header) -> bool:
        """It began elsewhere, but its transcript is now this folder's."""
        with suppress(ProjectorError, OSError):
            if os.path.isfile(header.transcript):
                project = transcript_at(Path(header.transcript)).folder
                if project and project.is_absolute() and can_enter(project):
                    return self._is_here(str(project))
        return False


def _likely_last(project: Project, here: Path) -> Iterator[Transcript]:
    """The newest transcripts, for `sync`, until one has proved to be a fit.

    The first is not enough. A file that was copied or only reopened is newer than its last record,
    and the newest may all be a script's.
    """
    preference, asking = _Preference(project, here), agents.asking()
    nearby = {each.place for each in transcripts([here])}
    others = [each for each in own_transcripts(project.store) if each.session not in asking]
    first = [each for each in others if each.place in nearby][:_LEAST_TRANSCRIPTS_TRIED]
    others = first + [each for each in others if each not in first]
    own = (each for each in others if belongs(each, project.store))
    has_a_favourite = False
    for count, transcript in enumerate(islice(own, MOST_TRANSCRIPTS_TRIED), 1):
        yield transcript
        header = project.header(transcript.session)
        has_a_favourite = has_a_favourite or bool(header and all(preference.of(header)[:3]))
        if has_a_favourite and count >= _LEAST_TRANSCRIPTS_TRIED:
            return


def last_of(agent: Agent, project: Project, current: str) -> str:
    """The person's last other session in this agent, if it was at work lately."""
    store = project.store
    found = agent.places.transcripts([store.project]) if store.project else []
    for transcript in sorted(found, key=lambda each: each.changed_at, reverse=True):
        is_recent = time.time() - transcript.changed_at < _RECENT_SECONDS
        if is_recent and transcript.session != current and belongs(transcript, store):
            project.sync([transcript])
            header = project.header(transcript.session)
            if header and not header.scripted:
                return header.session
    return ""
