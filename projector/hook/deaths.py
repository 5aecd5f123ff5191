"""Tell a child that died from one that finished, or that still works.

A child that is killed can't report it. So each leaves a mark when it starts and removes it when it
is done, and holds a lock meanwhile, which the kernel frees however it ends.
"""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from projector.base.errors import ProjectorError
from projector.base.files import data_folder, locked, make_private_folder


def _folder() -> Path:
    return data_folder() / "running"


@contextmanager
def watched() -> Iterator[None]:
    """Only the last run counts, so this forgets the deaths before it."""
    mark = _folder() / f"{os.urandom(8).hex()}.started"
    with ExitStack() as stack:
        with suppress(OSError, ProjectorError):  # the work matters more than the mark
            make_private_folder(_folder())
            for earlier in _marks_of_the_dead():
                earlier.unlink(missing_ok=True)
                earlier.with_suffix(".lock").unlink(missing_ok=True)
            stack.enter_context(locked(mark.with_suffix(".lock"), 0))
            mark.touch(0o600)
        yield
        with suppress(OSError):
            mark.unlink()
    with suppress(OSError):
        mark.with_suffix(".lock").unlink()


def last_death() -> float | None:
    """When the last child that died had started."""
    return max(_marks_of_the_dead().values(), default=None)


def _marks_of_the_dead() -> dict[Path, float]:
    found = {}
    for mark in _folder().glob("*.started"):
        with suppress(OSError, ProjectorError), locked(mark.with_suffix(".lock"), 0):
            found[mark] = mark.stat().st_mtime
    return found
