"""Storing a session does not pay for what only a view needs."""

import sys

from tests.machine import posix_only

# The real hook, whose child lists its modules once its work is done.
LISTING_HOOK = """
import pathlib, sys
from projector.hook import run, work
main = work.main
def listing(event):
    output = main(event)
    (pathlib.Path.home() / "modules").write_text(" ".join(sys.modules))
    return output
work.main = listing
run.run([])
"""


@posix_only
def test_the_child_stores_a_session_without_importing_the_note_taker(machine):
    t = machine.session().turn("Start")
    machine.keep(t)
    path = machine.file(t.user("Test it").bash("pytest").say("It passes."))
    machine.run("-c", LISTING_HOOK, program=sys.executable, stdin=machine.event(path))
    imported = (machine.home / "modules").read_text().split()
    assert machine.prompts() == ["Start", "Test it"]
    assert "projector.extract.projection" in imported
    assert "projector.extract.draft" not in imported
