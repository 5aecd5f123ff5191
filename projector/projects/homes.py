"""Which store each session goes to."""

from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from projector.agents.places import Transcript
from projector.base.errors import ProjectorError
from projector.base.files import can_enter
from projector.extract.projection import project_file
from projector.projects.evidence import Clues, clues_in, gone_folders, placed
from projector.projects.location import known_projects, project_at, terminal_project, user_store
from projector.projects.stores import chosen_store, project_store
from projector.store.store import Store


class Homes:
    def __init__(self, named: Path | None) -> None:
        self._named = named
        self._stores: dict[Path, Store] = {}  # by their projects
        self._projects: dict[Path, Path] = {}  # by the folders that sessions started in
        self._placed: dict[str, Path] = {}

    @cached_property
    def chosen(self) -> Store:
        return chosen_store(self._named)

    @cached_property
    def for_strays(self) -> Store:
        return user_store(terminal_project())

    def of_project(self, project: Path) -> Store:
        if project not in self._stores:
            self._stores[project] = project_store(project)._replace(guests=())
        return self._stores[project]

    def by_folder(self, transcript: Transcript) -> Store | None:
        """None if its folder is gone. Only a transcript in an agent's own folder may choose."""
        folder = None if self._named else transcript.folder
        if folder is None:
            return self.chosen
        if folder.is_absolute() and folder not in self._projects:
            self._projects[folder] = project_at(folder)
        project = self._projects.get(folder)
        return self.of_project(project) if project and can_enter(project) else None

    def holding(self, session: str) -> Store | None:
        """The store that has it already. A project that was renamed took its own along."""
        return self._held.get(session)

    def weigh(self, strays: Sequence[Clues]) -> None:
        if strays:
            projects = [store.project for store in self._known if store.project]
            self._placed |= placed(strays, projects, gone_folders(self._known))

    def of_a_stray(self, session: str) -> Store:
        if session in self._placed:
            return self.of_project(self._placed[session])
        return self.holding(session) or self.for_strays

    def of(self, transcript: Transcript) -> Store:
        """For one session alone."""
        return self.by_folder(transcript) or self.by_evidence(transcript)

    def by_evidence(self, transcript: Transcript) -> Store:
        if not self.holding(transcript.session):
            self.weigh([clues_in(project_file(transcript, self.for_strays.settings).bundle)])
        return self.of_a_stray(transcript.session)

    @cached_property
    def _known(self) -> list[Store]:
        stores = []
        for project in dict.fromkeys([terminal_project(), *self._stores, *known_projects()]):
            with suppress(ProjectorError):  # which `doctor` reports there
                stores += [self.of_project(project)] if can_enter(project) else []
        return stores

    @cached_property
    def _held(self) -> dict[str, Store]:
        stores = [self.for_strays, *reversed(self._known)]
        return {session: store for store in stores for session in store.files()}
