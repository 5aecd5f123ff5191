"""`hook`, for its help text, and for when an option comes before its name."""

from projector.cli.options import StoreOption
from projector.hook.run import run


def command(named_store: StoreOption = None) -> None:
    """Handle an event from Claude Code, given on standard input.

    Always exits 0. Failures go to a log, which `doctor` reads.
    """
    run(["--store", str(named_store)] if named_store else [])
