"""The client never waits for the work, and the work is neither lost nor left running."""

import os
import signal
import sys

import pytest

from projector.base.files import locked
from tests.machine import eventually, posix_only
from tests.projecting import FIXTURES

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="counts processes in /proc")


@pytest.fixture
def path(machine):
    machine.keep(machine.session(1).turn("Other"))
    return machine.file(machine.session().turn("Start"))


def is_stored(machine):
    return len(machine.rows()) == 2


def test_it_returns_with_closed_streams_while_the_child_still_works(machine, path):
    with locked(machine.store / ".lock"):
        machine.run("hook", "--wait", 0, stdin=machine.event(path))
        assert not is_stored(machine)
    assert eventually(lambda: is_stored(machine))


@posix_only
def test_the_child_survives_the_end_of_the_clients_process_group(machine, path):
    with locked(machine.store / ".lock"), machine.start("hook", start_new_session=True) as hook:
        hook.stdin.write(machine.event(path))
        hook.stdin.close()
        eventually(lambda: list(machine.data.glob("children/*.working")))
        os.killpg(hook.pid, signal.SIGKILL)
    assert eventually(lambda: is_stored(machine))


@linux_only
def test_repeated_events_do_not_pile_up_children(machine, path):
    with locked(machine.store / ".lock"):
        for _ in range(8):
            machine.run("hook", "--wait", 0, stdin=machine.event(path))
        assert eventually(lambda: len(machine.processes()) == 2)
        machine.file(machine.session().turn("Start").turn("Late"))
    eventually(lambda: not machine.processes())
    assert machine.prompts() == ["Start", "Late"]


@linux_only
def test_a_pattern_that_never_returns_is_ended_at_the_limit(machine):
    machine.configure("patterns = ['(a+)+b']")
    path = machine.file(machine.session().turn("a" * 80))
    code = "from projector.hook import run; run.detach.LIMIT_SECONDS = 1; run.run(['--wait=0'])"
    machine.run("-c", code, program=sys.executable, stdin=machine.event(path))
    eventually(lambda: not machine.processes())
    path.unlink()
    assert "time limit" in machine.out("doctor", code=1)


def test_a_reader_that_holds_the_index_open_fails_nothing(machine, path):
    with open(machine.store / "index.jsonl", "rb"):
        machine.hook(path)
    assert machine.log() == ""
    assert len(machine.json("list")) == 2


@pytest.mark.parametrize("sample", ["transcripts/typed.jsonl", "codex/limit.jsonl"])
def test_a_large_transcript_gives_the_same_bundle_from_two_processes(machine, sample):
    path = machine.root / "large.jsonl"
    padding = b'{"type":"progress","data":"%b"}\n' % (b"x" * 100_000)
    path.write_bytes((FIXTURES / sample).read_bytes() + padding * 30)
    machine.hook(path)
    (row,) = machine.rows()
    stored = machine.store / f"{row['session']}.jsonl"
    assert stored.read_text("utf-8") == machine.out(path, "--stdout")


@linux_only
def test_a_child_that_is_killed_shows_in_doctor_until_the_next_one_runs(machine, path):
    def last_run():
        checks = machine.json("doctor", code=1)["checks"]
        return next(each["level"] for each in checks if each["check"] == "last run")

    with locked(machine.store / ".lock"):
        machine.run("hook", "--wait", 0, stdin=machine.event(path))
        eventually(lambda: list(machine.data.glob("children/*.working")))
        assert last_run() == "ok"
        (child,) = machine.processes()
        os.kill(child, signal.SIGKILL)
        eventually(lambda: not machine.processes())
    machine.hook(path, "SessionStart", source="startup")
    assert last_run() == "problem"
    machine.hook(path)
    assert last_run() == "ok"
