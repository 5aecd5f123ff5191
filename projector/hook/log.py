"""The hook's only voice: a small log of failures, the time of its last run, and its crashes."""

import os
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from projector.base.errors import ProjectorError
from projector.base.files import (
    data_folder,
    locked,
    make_private_folder,
    read_if_plain,
    write_atomically,
)

MOST_BYTES = 32 << 10
_LONGEST_LINE = 500


def log_file() -> Path:
    return data_folder() / "hook.log"


def last_run_file() -> Path:
    return data_folder() / "hook-last-run"


def time_text(moment: float) -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(moment))


def note_run() -> None:
    with suppress(OSError):
        make_private_folder(data_folder())
        last_run_file().touch(0o600)


def write(message: str) -> None:
    """`message` has been through the gate."""
    line = f"{time_text(time.time())} {message[:_LONGEST_LINE]}\n"
    with suppress(OSError, ProjectorError):
        make_private_folder(data_folder())
        path = log_file()
        path.touch(0o600)
        with open(path, "a", encoding="utf-8", errors="replace") as file:
            file.write(line)
        if path.stat().st_size > MOST_BYTES:
            write_atomically(path, read_if_plain(path)[-MOST_BYTES // 2 :].partition(b"\n")[2])


def _marks_folder() -> Path:
    return data_folder() / "running"


@contextmanager
def watched() -> Iterator[None]:
    """A child that is killed can't report it, so each leaves a mark until it is done.

    It holds a lock meanwhile, which the kernel frees however it ends. Only the last run counts, so
    this forgets the crashes before it.
    """
    mark = _marks_folder() / f"{os.urandom(8).hex()}.started"
    with ExitStack() as stack:
        with suppress(OSError, ProjectorError):  # the work matters more than the mark
            make_private_folder(_marks_folder())
            for earlier in _marks_left_by_crashes():
                earlier.unlink(missing_ok=True)
                earlier.with_suffix(".lock").unlink(missing_ok=True)
            stack.enter_context(locked(mark.with_suffix(".lock"), 0))
            mark.touch(0o600)
        yield
        with suppress(OSError):
            mark.unlink()
    with suppress(OSError):
        mark.with_suffix(".lock").unlink()


def last_crash() -> float | None:
    """When the last child that died had started."""
    return max(_marks_left_by_crashes().values(), default=None)


def _marks_left_by_crashes() -> dict[Path, float]:
    found = {}
    for mark in _marks_folder().glob("*.started"):
        with suppress(OSError, ProjectorError), locked(mark.with_suffix(".lock"), 0):
            found[mark] = mark.stat().st_mtime
    return found
