"""The hook's only voice: a small log of failures, and the time of its last run."""

import time
from contextlib import suppress
from pathlib import Path

from projector.base.errors import ProjectorError
from projector.base.files import data_folder, make_private_folder, read_if_plain, write_atomically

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
