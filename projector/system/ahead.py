"""Run a generator ahead of its consumer, on a second core."""

import os
import sys
from collections.abc import Generator, Iterator
from itertools import islice
from typing import TypeVar

from projector.errors import ProjectorError

_WORTH_A_FORK = 2 << 20
_BATCH = 32

Item = TypeVar("Item")

_is_allowed = False


def allow() -> None:
    """Only for a process of our own: a fork is not safe in a program that has other threads."""
    global _is_allowed
    _is_allowed = True


def ahead(items: Generator[Item, None, None], size: int) -> Generator[Item, None, None]:
    """The same items and the same exception, from a fork if `size` bytes are worth one.

    The fork ends when the result is closed, or at its next write once this process is gone.
    """
    if sys.platform == "win32" or not _is_allowed or size < _WORTH_A_FORK:
        yield from items
        return
    import pickle
    import signal

    reading, writing = os.pipe()
    try:
        process = os.fork()
    except OSError:
        os.close(reading)
        os.close(writing)
        yield from items
        return
    if process == 0:
        os.close(reading)
        _send(items, writing)
    os.close(writing)
    try:
        with open(reading, "rb") as pipe:
            while batch := pickle.load(pipe):
                if isinstance(batch, Exception):
                    raise batch
                yield from batch
    except (EOFError, pickle.UnpicklingError):
        raise ProjectorError("the process that read it was killed") from None
    finally:
        os.kill(process, signal.SIGKILL)
        os.waitpid(process, 0)


def _send(items: Iterator[Item], descriptor: int) -> None:
    """Batches, and then an empty one or an exception. Never returns."""
    import pickle

    try:
        with open(descriptor, "wb") as pipe:
            try:
                while batch := list(islice(items, _BATCH)):
                    pickle.dump(batch, pipe)
                    pipe.flush()
                pickle.dump([], pipe)
            except Exception as error:
                pickle.dump(error, pipe)
    finally:
        os._exit(0)
