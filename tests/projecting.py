"""Project a transcript in this process, and reduce the bundle to what a test compares."""

import io
from pathlib import Path

from projector.base.settings import Settings
from projector.extract.projection import Options, project_stream

FIXTURES = Path(__file__).parent.parent / "fixtures"
SECRET = "Zq7" + "x9K2m" * 4  # assembled, so that no file holds anything like a credential


def projection(transcript, **options):
    return project_stream(io.BytesIO(bytes(transcript)), Settings(), None, Options(**options))


def bundle(transcript):
    return projection(transcript).bundle


def said(transcript):
    return [prompt.prompt for prompt in bundle(transcript).prompts]


def did(transcript):
    """Each action, such as "Edit cart.py rejected"."""
    return [described(action) for action in bundle(transcript).actions]


def described(action):
    notes = (
        f"×{action.count}" if action.count > 1 else "",
        action.status,
        "rewound" if action.rewound else "",
    )
    return " ".join(filter(None, (action.tool, action.target, *notes)))


def read(projection):
    """What `merge` takes of it."""
    return projection.bundle, projection.hints
