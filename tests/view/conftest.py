"""A session with one request, and its view with and without its transcript."""

import pytest

from projector import project, render_view


@pytest.fixture
def t(machine):
    return machine.session().user("Fix the cart total")


@pytest.fixture
def view_of(machine):
    return lambda transcript, **room: render_view(project(machine.file(transcript)), **room)


@pytest.fixture
def expired_view_of(machine):
    def view(transcript):
        bundle = project(path := machine.file(transcript))
        path.unlink()
        return render_view(bundle)

    return view
