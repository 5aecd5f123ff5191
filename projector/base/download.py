"""Download the vocabulary, for commands run by hand. The hook never imports this."""

import os
import threading
import time
from contextlib import suppress

from projector.base import vocabulary
from projector.base.errors import ProjectorError
from projector.base.files import cache_folder, make_private_folder

SECONDS = 8.0
_PAUSE_AFTER_FAILURE = 3600


def obtain(insist: bool = False) -> bool:
    """Whether the vocabulary is now on this machine.

    Only with `insist` is a recent failure tried again.
    """
    if vocabulary.find():
        return True
    failure = cache_folder() / "download-failed"
    with suppress(OSError):
        if not insist and 0 <= time.time() - failure.stat().st_mtime < _PAUSE_AFTER_FAILURE:
            return False
    data = _fetch(os.environ.get("PROJECT_TRANSCRIPT_VOCABULARY_URL") or vocabulary.URL)
    with suppress(OSError, ProjectorError):
        if vocabulary.is_genuine(data):
            vocabulary.keep(data)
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
            received.append(response.read(vocabulary.MOST_BYTES))

    # A socket's timeout bounds neither a name lookup nor a reply that trickles in.
    thread = threading.Thread(target=receive, daemon=True)
    thread.start()
    thread.join(SECONDS)
    return received[0] if received else b""
