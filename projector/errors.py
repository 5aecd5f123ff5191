"""The one exception for expected failures."""


class ProjectorError(Exception):
    """Says what failed, where, and what to do next. Never quotes a transcript, which may hold a secret."""


def explain(error: ProjectorError | OSError) -> str:
    """One line for a person, without Python's error numbers."""
    if isinstance(error, OSError) and error.strerror:
        name = error.filename2 or error.filename
        return f"{name}: {error.strerror}" if name else error.strerror
    return str(error)
