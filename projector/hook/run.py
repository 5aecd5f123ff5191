"""Run the hook so that it cannot disturb Claude Code: it exits 0, in time, and prints only a
remount.

On PreCompact, any output would go into the compaction request, and exit 2 would block it.
"""

import gc
import os
import threading
import time
from contextlib import suppress
from typing import NoReturn

GIVE_UP_SECONDS = 29.0  # it is installed with a timeout of 30


def run(arguments: list[str]) -> NoReturn:
    started = time.monotonic()
    try:
        gc.disable()  # the process is short, and makes no cycles worth collecting
        watchdog = threading.Timer(GIVE_UP_SECONDS, _give_up)
        watchdog.daemon = True
        watchdog.start()
        from projector.hook.handle import handle

        output = handle(arguments, started)
        while output:
            output = output[os.write(1, output) :]
    except BaseException as error:  # the installation itself is broken, or standard output is
        with suppress(BaseException):
            from projector.hook import log

            log.write(f"internal error: {type(error).__name__}")
    finally:
        # Everything is on disk, and tearing the interpreter down would only take time.
        os._exit(0)


def _give_up() -> None:
    try:
        from projector.hook import log

        log.write(f"gave up after {GIVE_UP_SECONDS:g} s; project the session by hand")
    finally:
        os._exit(0)
