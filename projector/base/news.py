"""What to tell the person once. It may come from a hook's child, which can tell no one."""

from contextlib import suppress

from projector.base.errors import ProjectorError
from projector.base.files import change_lines, data_folder, listed_in

_NAME = "news.txt"


def post(line: str) -> None:
    with suppress(OSError, ProjectorError):
        change_lines(_NAME, add=[line])


def take() -> list[str]:
    with suppress(OSError, ProjectorError):
        if lines := listed_in(data_folder() / _NAME):
            change_lines(_NAME, remove=lines)
            return lines
    return []
