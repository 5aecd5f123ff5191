"""Giant lines keep their meaning in bounded memory, and the limits stop a reading clearly."""

import sys

import pytest

from fixtures.builder import Transcript
from projector.agents import stream
from projector.agents.jsonl import lines
from projector.base.errors import ProjectorError
from tests.projecting import bundle, did, projection, said

GIANT = lines.WHOLE_LINE_BYTES + 1


@pytest.mark.parametrize("size", [3 << 20, GIANT])
@pytest.mark.parametrize("filler", ["x", '"\\\n', "😀"])
def test_a_giant_result_keeps_its_outcome(size, filler):
    t = (
        Transcript()
        .user("Build")
        .bash("make", filler * (size // len(filler.encode())), error=True)
        .user("Why?")
    )
    found = bundle(t)
    assert ([a.status for a in found.actions], len(found.prompts), found.header.damaged) == (
        ["failed"],
        2,
        0,
    )


def test_a_giant_line_of_small_values_keeps_its_outcome():
    t = (
        Transcript()
        .user("Count")
        .start("Bash", command="seq")
        .result(error=True, toolUseResult=[{"n": [1]}] * 400_000)
    )
    assert did(t) == ["Bash seq failed"]


def test_a_prompt_with_a_giant_image_or_paste_keeps_its_text():
    image = {"type": "image", "source": {"data": "A" * GIANT}}
    t = (
        Transcript()
        .user([image, {"type": "text", "text": "What is this?"}])
        .user("Log: " + "x " * GIANT + "Why?")
    )
    short, long = said(t)
    assert short == "What is this?" and long.startswith("Log: x") and long.endswith("x Why?")


def test_a_record_after_a_torn_giant_is_recovered():
    first, giant, last = Transcript().user("one").user("x" * GIANT).user("two").lines()
    assert said(first + giant[:-500] + last) == ["one", "two"]


def test_snapshots_before_the_first_message_leave_the_header_right():
    t = Transcript()
    for _ in range(50):
        t.snapshot({"timestamp": "2020-01-01T00:00:00.000Z", "files": "x" * 100_000})
    header = bundle(t.user("Start")).header
    assert (header.ts, header.cwd, header.objective) == ("2026-03-02T09:14:05Z", t.cwd, "Start")


@pytest.mark.skipif(sys.platform != "linux", reason="needs a limit on address space")
def test_the_hook_reads_a_line_as_large_as_all_its_memory(machine):
    t = machine.session().user("Build").start("Bash", command="make").result("HERE", error=True)
    path = machine.file(t)
    with open(path, "wb") as file:
        before, after = bytes(t).split(b"HERE")
        file.writelines([before, *[b"x" * (1 << 20)] * 300, after])
    limited = ("sh", "-c", 'ulimit -v 307200 && exec "$@"', "sh")
    machine.hook(path, options={"before": limited, "env": {"MALLOC_ARENA_MAX": 1}})
    path.unlink()
    assert machine.bundle()[-1]["status"] == "failed"


def test_the_limit_on_records_stops_the_reading(monkeypatch):
    monkeypatch.setattr(stream, "MAX_ITEMS", 2)
    stopped = projection(Transcript().turn("1").turn("2").turn("3").turn("4"))
    assert stopped.bundle.header.partial and "limit of 2 prompts and calls" in stopped.stopped


def test_the_limit_on_a_line_is_named(monkeypatch):
    monkeypatch.setattr(lines, "MAX_LINE_BYTES", 1000)
    with pytest.raises(ProjectorError, match="line 1: it is over the limit of 1,000 bytes"):
        bundle(Transcript().user("x" * GIANT))
