"""Writes that leave the old file or the new one, and a lock that dies with its process.

The lock is the kernel's, as in filelock, whose import alone takes 30 to 40 ms.
"""

import json
import os
import stat
import sys
import time
from collections.abc import Container, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from projector.base.errors import ProjectorError

TEMPORARY = ".tmp-"
LOCK_SECONDS = 20.0
_NO_FOLLOW = getattr(os, "O_NOFOLLOW", 0)
_BINARY = getattr(os, "O_BINARY", 0)


def make_private_folder(folder: Path) -> None:
    folder.parent.mkdir(parents=True, exist_ok=True)
    folder.mkdir(mode=0o700, exist_ok=True)


def state_of(file: os.stat_result) -> str:
    """It changes whenever the file is written."""
    return f"{file.st_mtime_ns}:{file.st_size}"


def can_enter(folder: str | Path) -> bool:
    """A session's folder counts as gone also if it is another user's, or can't be named here."""
    return os.path.isdir(folder) and os.access(folder, os.X_OK)


def read_if_plain(path: Path) -> bytes:
    """A regular file's bytes. A missing file, link or pipe gives nothing."""
    try:
        return path.read_bytes() if stat.S_ISREG(os.lstat(path).st_mode) else b""
    except (FileNotFoundError, NotADirectoryError):
        return b""


def write_atomically(path: Path, data: bytes, mode: int = 0o600) -> None:
    """Build under a temporary name, then rename. A link at `path` is replaced, never followed."""
    temporary = path.with_name(f"{TEMPORARY}{os.urandom(8).hex()}")
    try:
        descriptor = os.open(temporary, os.O_WRONLY | os.O_CREAT | os.O_EXCL | _BINARY, mode)
        with open(descriptor, "wb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        _replace(temporary, path)
    except OSError as error:
        raise ProjectorError(f"cannot write {path}: {error.strerror}") from error
    finally:
        with suppress(OSError):
            temporary.unlink()


def _replace(source: Path, target: Path) -> None:
    # Windows refuses while a reader or a virus scanner has the target open.
    for _ in range(40 if sys.platform == "win32" else 0):
        with suppress(PermissionError):
            return os.replace(source, target)
        time.sleep(0.05)
    return os.replace(source, target)


@contextmanager
def locked(path: Path, seconds: float = LOCK_SECONDS) -> Iterator[None]:
    """Hold an exclusive lock. The file stays, but means nothing once its holder is gone."""
    if path.is_symlink():
        path.unlink(missing_ok=True)
    descriptor = os.open(path, os.O_RDWR | os.O_CREAT | _NO_FOLLOW, 0o600)
    try:
        deadline = time.monotonic() + seconds
        while not _try_lock(descriptor):
            if time.monotonic() > deadline:
                problem = f"another process has held {path} for {seconds:g} s"
                raise ProjectorError(f"{problem}; try again")
            time.sleep(0.005)
        yield
    finally:
        os.close(descriptor)


def _try_lock(descriptor: int) -> bool:
    try:
        if sys.platform == "win32":
            import msvcrt

            msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
        else:
            import fcntl

            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except (BlockingIOError, PermissionError):
        return False
    return True


NAME = "project-transcript"


def config_folder() -> Path:
    return _folder("XDG_CONFIG_HOME", ".config", "Application Support")


def data_folder() -> Path:
    return _folder("XDG_DATA_HOME", ".local/share", "Application Support")


def cache_folder() -> Path:
    return _folder("XDG_CACHE_HOME", ".cache", "Caches")


def _folder(variable: str, linux: str, macos: str) -> Path:
    if os.path.isabs(chosen := os.environ.get(variable, "")):
        base = Path(chosen)
    elif sys.platform == "win32":
        base = Path(os.environ.get("LOCALAPPDATA") or Path.home() / "AppData" / "Local")
    elif sys.platform == "darwin":
        base = Path.home() / "Library" / macos
    else:
        base = Path.home() / linux
    return base / NAME


def shown(path: Path) -> str:
    """Relative to the current folder, if it lies inside."""
    path = Path(os.path.abspath(path))
    if Path.cwd() in path.parents:
        return str(path.relative_to(Path.cwd()))
    return str(path)


def content_of(path: Path) -> bytes | None:
    try:
        return path.read_bytes()
    except FileNotFoundError:
        return None


def as_utf8(data: bytes) -> bytes:
    """An editor may have saved one of our files in another encoding."""
    return data.decode(json.detect_encoding(data.lstrip(b"\0")), "replace").encode()


def listed_in(path: Path) -> list[str]:
    return [os.fsdecode(line) for line in read_if_plain(path).splitlines() if line]


def change_lines(name: str, add: Iterable[str] = (), remove: Container[str] = ()) -> None:
    """Of a list in the per-user data folder, which any process may be changing."""
    make_private_folder(data_folder())
    with locked(data_folder() / ".lock"):
        lines = dict.fromkeys([*listed_in(data_folder() / name), *add])
        kept = [os.fsencode(line) + b"\n" for line in lines if line not in remove]
        write_atomically(data_folder() / name, b"".join(kept))
