"""The list of this user's projects that have a store, for `--all`."""

import os
from contextlib import suppress
from pathlib import Path

from projector.base.errors import ProjectorError
from projector.base.files import (
    data_folder,
    locked,
    make_private_folder,
    read_if_plain,
    write_atomically,
)
from projector.store.store import Store


def remember(store: Store) -> None:
    """List a project's store, also under a new name. This never fails."""
    with suppress(OSError, ProjectorError):
        if store.project and store.folder.is_dir() and store.project not in remembered():
            make_private_folder(data_folder())
            with locked(data_folder() / ".lock"):
                projects = dict.fromkeys([*remembered(), store.project])
                lines = [os.fsencode(project) + b"\n" for project in projects]
                write_atomically(_file(), b"".join(lines))


def remembered() -> list[Path]:
    lines = read_if_plain(_file()).splitlines()
    return [Path(os.fsdecode(line)) for line in lines if line]


def _file() -> Path:
    return data_folder() / "projects.txt"
