"""Per-user lists: the projects that we know, and the sessions that worked in one from outside."""

import json
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from projector.base.errors import ProjectorError
from projector.base.files import change_lines, data_folder, listed_in

_PROJECTS, _VISITS = "projects.txt", "visits.txt"


def remember(project: Path | None) -> None:
    """This never fails."""
    with suppress(OSError, ProjectorError):
        if project and project not in remembered():
            change_lines(_PROJECTS, add=[str(project)])


def remembered() -> list[Path]:
    return [Path(line) for line in listed_in(data_folder() / _PROJECTS)]


def note_visits(session: str, home: Path | None, visited: Iterable[Path]) -> None:
    """`home` is the project whose store has the session. The per-user store has none."""
    lines = {json.dumps([str(each), session, str(home or "")]) for each in visited}
    with suppress(OSError, ProjectorError):
        if lines and not lines.issubset(listed_in(data_folder() / _VISITS)):
            change_lines(_VISITS, add=sorted(lines))


def visits_to(project: Path) -> Iterator[tuple[str, str]]:
    """Each session with its `home`, which is empty if it has none."""
    for line in listed_in(data_folder() / _VISITS):
        with suppress(ValueError, TypeError):
            visited, session, home = json.loads(line)
            if visited == str(project):
                yield session, home
