"""Project an agent's transcript to a small bundle, render its view, and ask about old sessions.

The names in `__all__` are the whole public API. They load on first use, to keep the hook's start
short.
"""

from importlib import import_module

from projector.base.errors import ProjectorError
from projector.base.version import __version__

TYPE_CHECKING = False
if TYPE_CHECKING:
    from projector.api import project, read_bundle, recall, render_view, search
    from projector.model.bundle import Action, Bundle, Compaction, Header, Prompt, Task

__all__ = [
    "Action",
    "Bundle",
    "Compaction",
    "Header",
    "ProjectorError",
    "Prompt",
    "Task",
    "__version__",
    "project",
    "read_bundle",
    "recall",
    "render_view",
    "search",
]


def __getattr__(name: str) -> object:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(
        import_module("projector.api" if name.islower() else "projector.model.bundle"), name
    )
