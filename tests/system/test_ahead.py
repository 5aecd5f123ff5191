"""A generator gives the same from a fork as it does in place."""

import itertools
import os
import signal

import pytest

from projector.errors import ProjectorError
from projector.system import ahead
from tests.machine import posix_only

pytestmark = posix_only
LARGE = 10**7


@pytest.fixture(autouse=True)
def allowed(monkeypatch):
    monkeypatch.setattr(ahead, "_is_allowed", True)


def process_ids():
    while True:
        yield os.getpid()


def test_the_items_come_in_order():
    assert list(ahead.ahead((n for n in range(1000)), LARGE)) == list(range(1000))


def test_they_are_made_in_another_process_which_ends_when_they_are_closed():
    items = ahead.ahead(process_ids(), LARGE)
    process = next(items)
    assert process != os.getpid()
    items.close()
    with pytest.raises(ProcessLookupError):
        os.kill(process, 0)


def test_a_program_that_imports_us_is_never_forked(monkeypatch):
    monkeypatch.undo()
    assert next(ahead.ahead(process_ids(), LARGE)) == os.getpid()


def test_a_small_job_is_not_worth_a_fork():
    assert next(ahead.ahead(process_ids(), 1000)) == os.getpid()


def test_an_exception_comes_through():
    with pytest.raises(ZeroDivisionError):
        list(ahead.ahead((1 / number for number in (1, 0)), LARGE))


def test_a_fork_that_is_killed_does_not_pass_for_the_end():
    items = ahead.ahead(process_ids(), LARGE)
    os.kill(next(items), signal.SIGKILL)
    with pytest.raises(ProjectorError, match="killed"):
        list(itertools.islice(items, 10**6))
