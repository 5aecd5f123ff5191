"""The view opens no file and starts no process."""

import sys

from fixtures.sessions import demo
from projector.model.session import Session
from projector.view.facts import Facts, Style
from projector.view.render import render
from tests.projecting import bundle

OUTSIDE = ("open", "os.", "subprocess.", "socket.", "pathlib.", "glob.", "sqlite3.")


def test_rendering_touches_nothing_outside():
    facts, events, is_watching = Facts(Session(bundle(demo()))), [], False
    sys.addaudithook(lambda event, _: events.append(event) if is_watching else None)
    render(facts, Style(), lambda text: True)  # so that nothing is left to import
    is_watching = True
    view = render(facts, Style(), lambda text: len(text) < 900)
    is_watching = False
    assert "The cart total ignores coupons" in view
    assert [event for event in events if event.startswith(OUTSIDE)] == []
