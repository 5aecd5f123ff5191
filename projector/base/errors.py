"""Expected failures, and how they are told."""

from collections.abc import Iterator
from contextlib import contextmanager

SUBAGENT = "a subagent's file, not a session; project the session that started it"
UNREAD = (
    "it has a conversation, but no prompt or action could be read; "
    "the transcript format may have changed, so upgrade project-transcript"
)


class ProjectorError(Exception):
    """Says what failed, where, and what to do next.

    It never quotes a transcript, which may hold a secret.
    """


class NotASession(ProjectorError):
    """The file is something else, which is no failure when it was only found in a folder."""


class NeedsConverting(NotASession):
    """A session in a form that we don't read. That is told even if the file was only found."""


def explain(error: ProjectorError | OSError) -> str:
    """One line for a person, without Python's error numbers."""
    if isinstance(error, OSError) and error.strerror:
        name = error.filename2 or error.filename
        return f"{name}: {error.strerror}" if name else error.strerror
    return str(error)


@contextmanager
def naming(name: object) -> Iterator[None]:
    """Have errors start with the file that they are about."""
    try:
        yield
    except OSError as error:
        raise ProjectorError(f"{name}: {error.strerror or 'cannot be read'}") from error
    except ProjectorError as error:
        raise type(error)(f"{name}: {error}") from None
