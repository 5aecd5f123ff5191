"""Races, kills and failing disks leave the old files or the new ones, never half."""

import sys

import pytest

from fixtures.builder import SESSION, session_id
from projector.base.errors import ProjectorError
from projector.base.files import locked
from projector.base.tokens import TokenCounter
from tests.machine import bound_by_permissions, posix_only, snapshot

# The real hook, which kills itself, or its child, before the nth thing that it does to a file in
# the store.
KILLED_HOOK = """
import os, sys
left = int(sys.argv.pop())
def step(event, arguments):
    global left
    on_file = event in ("open", "os.rename", "os.remove", "os.mkdir")
    on_store = on_file and "bundles" in str(arguments[0])
    if on_store or event == "fcntl.flock" or (event == "open" and type(arguments[0]) is int):
        left -= 1
        if not left:
            os.mkdir("killed", dir_fd=os.open(os.environ["HOME"], os.O_RDONLY))
            os.kill(os.getpid(), 9)
sys.addaudithook(step)
from projector.hook.run import run
run([])
"""


def at_once(machine, paths):
    hooks = []
    for path in paths:
        hooks.append(machine.start("hook", "--wait", 100))
        hooks[-1].stdin.write(machine.event(path))
        hooks[-1].stdin.flush()
    assert [(*hook.communicate(), hook.returncode) for hook in hooks] == [(b"", b"", 0)] * len(
        paths
    )
    assert machine.log() == ""
    assert machine.processes() == []


def assert_index_is_true(machine):
    counter = TokenCounter()
    counts = {
        path.stem: counter.text(path.read_text("utf-8")) for path in machine.store.glob("*-*.jsonl")
    }
    assert sorted((row["session"], row["tokens"]) for row in machine.rows()) == sorted(
        counts.items()
    )


def test_twenty_hooks_at_once_lose_no_row(machine):
    at_once(machine, [machine.file(machine.session(n).turn(f"Task {n}")) for n in range(20)])
    assert [row["session"] for row in machine.rows()] == [session_id(n) for n in range(20)]
    assert_index_is_true(machine)


def test_among_racing_readings_of_one_session_the_newest_wins(machine):
    t = machine.session()
    copies = [t.turn(f"Step {n}").write(machine.root / str(n)) for n in range(8)]
    at_once(machine, copies[::-1])
    assert machine.prompts() == [f"Step {n}" for n in range(8)]
    assert_index_is_true(machine)


@posix_only
def test_sigkill_at_every_step_leaves_whole_files_and_no_lock(machine):
    t, kills = machine.session().turn("Start"), 0
    machine.keep(t, machine.session(1).turn("Other"))
    while True:
        before = machine.prompts()
        path = machine.file(t.turn(f"Step {kills}"))
        with machine.start("-c", KILLED_HOOK, kills + 1, program=sys.executable) as hook:
            hook.communicate(machine.event(path))
        assert hook.returncode in (0, -9)
        if not (machine.home / "killed").exists():
            break
        (machine.home / "killed").rmdir()
        kills += 1
        assert (
            machine.prompts() in (before, [*before, f"Step {kills - 1}"])
            and len(machine.rows()) == 2
        )
        machine.hook(path)
        assert machine.prompts()[-1] == f"Step {kills - 1}" and not list(
            machine.store.glob(".tmp-*")
        )
        assert_index_is_true(machine)
    assert kills > 15 and machine.log() == ""
    assert machine.processes() == []


@posix_only
@pytest.mark.parametrize(
    ("fault", "cause"), [("full", "File too large"), ("read-only", "Permission denied")]
)
def test_a_failing_disk_leaves_the_old_files_whole(machine, fault, cause):
    t = machine.session().turn("Start")
    machine.keep(t)
    before = snapshot(machine.store)
    for number in range(100):
        t.turn(f"Step {number}")
    path = machine.file(t)
    prefix = (
        ("sh", "-c", 'ulimit -f 2 && exec "$@"', "sh")
        if fault == "full"
        else bound_by_permissions()
    )
    options = {"before": prefix, "env": {"PYTHONDONTWRITEBYTECODE": 1}}
    machine.store.chmod(0o700 if fault == "full" else 0o500)
    machine.hook(path, options=options)
    assert cause in machine.error(path, **options) and cause in machine.log()
    assert "Start" in machine.out("load", **options)
    assert snapshot(machine.store) == before
    machine.store.chmod(0o700)
    machine.hook(path)
    assert len(machine.prompts()) == 101


def test_a_lock_has_a_deadline(machine):
    lock = machine.root / "lock"
    with locked(lock), pytest.raises(ProjectorError, match="another process"), locked(lock, 0.05):
        pytest.fail("both hold the lock")


@pytest.mark.parametrize("damage", [None, b"", b"\0\xff{", b'{"session":"ghost"}\n', "twice"])
def test_a_missing_or_damaged_index_is_rebuilt(machine, damage):
    machine.keep(machine.session(1).turn("One"), machine.session(2).turn("Two"))
    index = machine.store / "index.jsonl"
    sound = index.read_bytes()
    index.unlink()
    if damage is not None:
        index.write_bytes(sound * 2 if damage == "twice" else damage)
    machine.run("list")
    assert index.read_bytes() == sound


def test_a_damaged_bundle_keeps_what_is_left_of_it(machine):
    t = machine.session().turn("Start").turn("More")
    machine.keep(t)
    file = machine.store / f"{SESSION}.jsonl"
    file.write_bytes(file.read_bytes()[30:])
    del t.records[:2]
    machine.keep(t)
    assert machine.prompts() == ["Start", "More"]


def test_a_transcript_that_yields_nothing_replaces_nothing(machine):
    machine.keep(machine.session().turn("Start"))
    before = snapshot(machine.store)
    drifted = machine.file(machine.session().add(type="human-turn", words="Start").say("Done."))
    machine.hook(drifted)
    assert (
        "format may have changed" in machine.error(drifted, "--force") and "format" in machine.log()
    )
    assert snapshot(machine.store) == before


def test_a_bundle_of_a_newer_version_is_not_overwritten(machine):
    machine.store.mkdir(parents=True)
    file = machine.store / f"{SESSION}.jsonl"
    file.write_text('{"type":"session","v":99}\n')
    assert "newer bundle format" in machine.error(
        machine.file(machine.session().turn("Start")), "--force"
    )
    assert file.read_text() == '{"type":"session","v":99}\n'
