"""Find the cl100k_base vocabulary on this machine. Only `obtain` touches the network."""

import hashlib
import os
import threading
import time
from collections.abc import Iterator
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

from projector.base.errors import ProjectorError
from projector.base.files import cache_folder, make_private_folder, write_atomically

# As tiktoken pins them; a test compares.
ENCODING = "cl100k_base"
URL = "https://openaipublic.blob.core.windows.net/encodings/cl100k_base.tiktoken"
SHA256 = "223921b76ee99bde995b7ff738513eef100fb51d18c93597a113bcffe865b2a7"
MOST_BYTES = 2 << 20

ESTIMATE_NOTE = (
    "counts marked ~ are estimates until the token vocabulary is here: "
    "run `project-transcript doctor` with a network, "
    "or `project-transcript install --vocabulary FILE`"
)
SECONDS = 8.0
_PAUSE_AFTER_FAILURE = 3600


def find() -> bytes | None:
    for path in _places():
        try:
            data = _read(path) if path.is_file() else b""
        except OSError:
            continue
        if is_genuine(data):
            return data
    return None


def is_genuine(data: bytes) -> bool:
    return hashlib.sha256(data).hexdigest() == SHA256


def read_given(path: Path) -> bytes:
    data = _read(path)
    if not is_genuine(data):
        problem = f"{path}: not the {ENCODING} vocabulary (its SHA-256 differs)"
        raise ProjectorError(f"{problem}; get it from {URL}")
    return data


def keep(data: bytes) -> None:
    make_private_folder(cache_folder())
    write_atomically(own_copy(), data)


def _read(path: Path) -> bytes:
    with open(path, "rb") as file:
        return file.read(MOST_BYTES)


def own_copy() -> Path:
    """In our own cache, since tiktoken's is a temporary folder."""
    return cache_folder() / f"{ENCODING}.tiktoken"


def _places() -> Iterator[Path]:
    yield own_copy()
    key = hashlib.sha1(URL.encode(), usedforsecurity=False).hexdigest()
    for variable in ("TIKTOKEN_CACHE_DIR", "DATA_GYM_CACHE_DIR"):
        if folder := os.environ.get(variable):
            yield Path(folder, key)
    plugins = find_spec("tiktoken_ext")
    for folder in (plugins and plugins.submodule_search_locations) or ():
        yield Path(folder, "data", f"{ENCODING}.tiktoken")
    import tempfile

    yield Path(tempfile.gettempdir(), "data-gym-cache", key)


def obtain(insist: bool = False) -> bool:
    """Whether the vocabulary is now on this machine.

    Only with `insist` is a recent failure tried again.
    """
    if find():
        return True
    failure = cache_folder() / "download-failed"
    with suppress(OSError):
        if not insist and 0 <= time.time() - failure.stat().st_mtime < _PAUSE_AFTER_FAILURE:
            return False
    data = _fetch(os.environ.get("PROJECT_TRANSCRIPT_VOCABULARY_URL") or URL)
    with suppress(OSError, ProjectorError):
        if is_genuine(data):
            keep(data)
            return True
        make_private_folder(cache_folder())
        failure.touch()
    return False


def _fetch(url: str) -> bytes:
    from http.client import HTTPException
    from urllib.request import urlopen

    received: list[bytes] = []

    def receive() -> None:
        with (
            suppress(OSError, ValueError, HTTPException),
            urlopen(url, timeout=SECONDS) as response,
        ):
            received.append(response.read(MOST_BYTES))

    # A socket's timeout bounds neither a name lookup nor a reply that trickles in.
    thread = threading.Thread(target=receive, daemon=True)
    thread.start()
    thread.join(SECONDS)
    return received[0] if received else b""
