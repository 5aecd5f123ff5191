"""Odd surroundings get one line, and odd text stays text."""

import re
import sys

import pytest

from fixtures.builder import SESSION
from tests.machine import posix_only


@posix_only
@pytest.mark.parametrize(
    ("script", "arguments", "cause"),
    [
        ('"$@" <&-', ["-"], "standard input: it is closed"),
        ('"$@" >&-', ["list"], "standard output is closed"),
        ('mkdir gone; cd gone; rmdir ../gone; "$@"', ["list"], "current folder was deleted"),
    ],
)
def test_one_line_names_the_cause(machine, script, arguments, cause):
    (line,) = machine.error(*arguments, before=("sh", "-c", script, "sh")).splitlines()
    assert cause in line


@posix_only
def test_stats_counts_a_pipe_as_it_counts_a_file(machine):
    t = machine.session().user("Start").read("a.py", "x = 1\n" * 50)
    piped = machine.json("stats", "/dev/stdin", stdin=bytes(t))
    from_file = machine.json("stats", machine.file(t))
    assert (piped["bytes"], piped["rows"]) == (from_file["bytes"], from_file["rows"])


def test_stats_counts_a_million_spaces(machine):
    t = machine.session().user("Start").bash("make", f"a{' ' * 1_000_000}b")
    assert machine.json("stats", machine.file(t))["conversation"] > 7000


def test_invisible_tags_and_a_carriage_return_do_not_act(machine):
    machine.keep(machine.session().user("Start\U000e0041\U000e0042 now").read("a\rforged.py"))
    assert "Start now" in machine.out("load")
    assert "Read a forged.py" in machine.out("show", SESSION)


def test_help_shows_no_python_types(machine):
    for command in ([], ["load"], ["search"]):
        assert not re.search(r"<\w|x>=", machine.out(*command, "--help"))


def test_the_shell_can_complete_a_command(machine):
    words = {"COMP_WORDS": "project-transcript se", "COMP_CWORD": 1}
    completed = machine.out(env={"_PROJECT_TRANSCRIPT_COMPLETE": "complete_bash", **words})
    assert completed.split() == ["search"]


@pytest.mark.skipif(sys.platform != "win32", reason="other shells expand it themselves")
def test_a_pattern_is_expanded_on_windows(machine):
    for number in (1, 2):
        machine.session(number).turn("Work").write(machine.project)
    assert len(machine.json("*.jsonl")) == 2
