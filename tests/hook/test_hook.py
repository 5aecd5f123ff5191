"""The hook stores the session, and whatever happens it stays silent and exits 0."""

import sys
import time

import pytest

from fixtures.builder import SESSION
from projector.base.files import locked
from projector.hook import log
from tests.machine import eventually, posix_only, snapshot


@pytest.fixture
def path(machine):
    return machine.file(machine.session().turn("Start"))


def patched(statement):
    """The real hook, after one statement."""
    return ("-c", f"from projector.hook import work, run\n{statement}\nrun.run([])"), {
        "program": sys.executable
    }


def test_the_same_events_many_times_give_one_bundle_and_one_row(machine, path):
    machine.hook(path, "PreCompact", trigger="auto", custom_instructions=None)
    first = snapshot(machine.store)
    for name in ("SessionEnd", "PreCompact") * 4:
        machine.hook(path, name)
    assert (snapshot(machine.store), len(machine.rows()), machine.prompts()) == (
        first,
        1,
        ["Start"],
    )


@pytest.mark.parametrize(
    "stdin", [b"", b"not json", b"[]", b"\xff\xfe\0", b"[" * 100_000], ids=range(5)
)
def test_a_bad_event_is_logged(machine, stdin):
    done = machine.run("hook", "--no-such-flag", stdin=stdin)
    assert (done.stdout, done.stderr) == ("", "") and "no JSON event" in machine.log()


@pytest.mark.parametrize("sends_event", [True, False])
def test_it_does_not_wait_on_an_open_standard_input(machine, path, sends_event):
    with machine.start("hook") as hook:
        hook.stdin.write(machine.event(path) * sends_event)
        hook.stdin.flush()
        assert hook.wait(60) == 0
    assert machine.store.exists() == sends_event


@pytest.mark.parametrize("wrong", ["", None, 7, "/no/such/file.jsonl", "."])
def test_a_transcript_is_found_by_its_id(machine, path, wrong):
    machine.hook(path, transcript_path=wrong)
    assert machine.prompts() == ["Start"]


def test_without_a_transcript_nothing_is_written(machine):
    machine.hook(machine.root / f"{SESSION}.jsonl")
    assert (list(machine.project.iterdir()), machine.log()) == ([], "")


def test_the_project_is_the_events_folder_unless_one_is_named(machine, path):
    machine.hook(path, options={"env": {"CLAUDE_PROJECT_DIR": None}, "cwd": machine.root})
    machine.run("hook", "--store", machine.root / "own", stdin=machine.event(path))
    assert machine.prompts() == ["Start"] and (machine.root / "own" / path.name).exists()


@posix_only
@pytest.mark.parametrize("fields", [{"reason": "clear"}, {"name": "PreCompact"}])
def test_records_that_land_after_it_started_are_caught(machine, path, fields):
    # So that the test doesn't depend on the machine's speed.
    arguments, options = patched("work.SETTLE_SECONDS = 4")
    with machine.start(*arguments, **options) as hook:
        hook.stdin.write(machine.event(path, **fields))
        hook.stdin.close()
        while not (machine.store / path.name).exists() and hook.poll() is None:
            time.sleep(0.005)
        machine.file(machine.session().turn("Start").user("Late"))
    assert machine.prompts() == ["Start", "Late"]


@posix_only
def test_an_internal_error_is_logged_without_its_message(machine, path):
    arguments, options = patched("work.refresh = lambda *_: {}['words of the transcript']")
    assert machine.run(*arguments, stdin=machine.event(path), **options).stderr == ""
    assert "internal error: KeyError" in machine.log() and "words" not in machine.log()


def imported_by(machine, *arguments, **options):
    report = machine.run(*arguments, env={"PYTHONPROFILEIMPORTTIME": 1}, **options).stderr
    return {line.rpartition("|")[2].strip() for line in report.splitlines()}


def test_the_client_waits_for_no_heavy_import(machine, path):
    imported = imported_by(machine, "hook", stdin=machine.event(path))
    assert "json" in imported
    assert not imported & {"ijson", "typer", "dataclasses", "hashlib", "projector.agents"}


def test_the_child_imports_no_command_line_and_no_network_library(machine):
    imported = imported_by(machine, "-c", "import projector.hook.work", program=sys.executable)
    assert "ijson" in imported
    assert not imported & {"typer", "rich", "click", "requests", "socket", "urllib.request"}


def test_the_log_stays_small_and_keeps_the_latest(machine):
    for number in range(1000):
        log.write(f"failure {number} {'x' * 100}")
    assert len(machine.log()) <= log.MOST_BYTES and "failure 999 " in machine.log()


@pytest.mark.parametrize(("name", "reason"), [("PreCompact", ""), ("SessionEnd", "clear")])
def test_as_installed_it_does_not_wait_while_the_client_lives_on(machine, name, reason):
    path = machine.file(machine.session().turn("Fix the cart"))
    machine.store.mkdir(parents=True)
    with locked(machine.store / ".lock"):
        machine.run("hook", "--wait", 600, stdin=machine.event(path, name, reason=reason))
    assert eventually((machine.store / "index.jsonl").exists)
