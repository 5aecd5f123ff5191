"""`--all` rescues a whole history."""

import os
import signal
import time

from fixtures.builder import Transcript, session_id
from tests.machine import json_lines, posix_only


def history(machine, sessions, commands=1):
    """Sessions of two projects in turn. Returns the second project's store."""
    (other := machine.root / "other").mkdir()
    for number in range(sessions):
        t = Transcript(session_id(number), str((machine.project, other)[number % 2])).user(
            f"Task {number}"
        )
        for step in range(commands):
            t.bash(f"run {step}")
        machine.file(t)
    return other / ".claude" / "bundles"


def test_each_session_goes_to_its_own_project_and_a_second_run_writes_nothing(machine):
    other = history(machine, 120)
    assert "120 written" in machine.out("--all", "--jobs", 2)
    assert len(machine.rows()) == len(json_lines(other / "index.jsonl")) == 60
    written = {path: path.stat().st_mtime_ns for path in other.iterdir()}
    assert "120 unchanged" in machine.out("--all")
    assert {path: path.stat().st_mtime_ns for path in other.iterdir()} == written
    assert len(machine.json("list", "--all")) == 120
    assert [hit["session"] for hit in machine.json("search", "task 119", "--all")] == [
        session_id(119)
    ]


def test_a_bad_transcript_stops_no_other(machine):
    history(machine, 4)
    machine.file(machine.session(9).add(type="human-turn").say("Done."))
    done = machine.run("--all", code=1)
    assert "4 written" in done.stdout and "1 failed" in done.stdout and session_id(9) in done.stderr


def test_with_no_history_it_says_so(machine):
    assert "no sessions in" in machine.run("--all").stderr


@posix_only
def test_ctrl_c_loses_nothing_and_the_next_run_goes_on(machine):
    other = history(machine, 300, commands=60)
    with machine.start("--all", "--jobs", 2, start_new_session=True) as process:
        while not list(machine.store.glob("*-*.jsonl")) and process.poll() is None:
            time.sleep(0.005)
        os.killpg(process.pid, signal.SIGINT)
        report = process.communicate()[1].decode()
    assert process.returncode == 130 and "interrupted" in report and "Traceback" not in report
    kept = {path: path.read_bytes() for path in machine.store.glob("*-*.jsonl")}
    assert {row["session"] for row in machine.rows()} == {path.stem for path in kept}
    machine.run("--all")
    assert all(path.read_bytes() == data for path, data in kept.items())
    assert len(machine.rows()) == len(json_lines(other / "index.jsonl")) == 150
