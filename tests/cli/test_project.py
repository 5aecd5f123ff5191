"""`project-transcript PATH...`."""

import gzip
import json
import os

import pytest

from fixtures.builder import SESSION, Transcript, session_id
from fixtures.sessions import demo
from projector import __version__
from tests.machine import MISSING, bound_by_permissions, posix_only
from tests.projecting import FIXTURES


def test_the_summary_tells_where_how_much_and_the_ratio(machine):
    summary = machine.out(demo().write(machine.root))
    tokens = machine.rows()[0]["tokens"]
    where = os.path.join(".claude", "bundles", f"{SESSION}.jsonl")
    for part in (
        where,
        "2 prompts, 6 actions",
        f"{tokens} tokens",
        "45,304 tokens",
        f"{45304 / tokens:.0f}:1",
    ):
        assert part in summary
    assert "warning" not in summary


def test_json_has_these_fields(machine):
    (result,) = machine.json(path := demo().write(machine.root))
    tokens = machine.rows()[0]["tokens"]
    assert result == {
        "state": "written",
        "transcript": str(path),
        "session": SESSION,
        "bundle": str(machine.store / path.name),
        "prompts": 2,
        "actions": 6,
        "tokens": tokens,
        "encoding": "cl100k_base",
        "window": 45304,
        "ratio": round(45304 / tokens, 1),
        "damaged": 0,
        "unknown": 0,
        "error": None,
    }


def test_a_large_bundle_gets_a_warning(machine):
    t = machine.session().user("Start")
    for number in range(800):
        t.bash(f"run step {number}")
    assert "over 10,000 tokens" in machine.keep(t).stdout and "1 over 10,000" in machine.out(
        "stats"
    )


def test_an_unchanged_session_is_skipped_unless_forced_and_an_older_copy_changes_nothing(machine):
    t = machine.session().turn("Start")
    older, path = t.write(machine.root), machine.file(t.turn("More"))
    runs = [
        machine.json(*arguments)[0]
        for arguments in ((path,), (path,), (path, "--force"), (older, "--force"))
    ]
    assert [(r["state"], r["prompts"]) for r in runs] == [
        ("written", 2),
        ("unchanged", None),
        ("unchanged", 2),
        ("older", 2),
    ]


def test_stdout_stores_nothing(machine):
    assert (
        json.loads(machine.out(demo().write(machine.root), "--stdout").splitlines()[0])["session"]
        == SESSION
    )
    assert list(machine.project.iterdir()) == []


def test_standard_input_is_stored_too_and_named_in_warnings(machine):
    for options in ((), ("--stdout",)):
        assert (
            "standard input: passed over 1 damaged"
            in machine.run("-", *options, stdin=bytes(demo()) + b"{").stderr
        )
    assert len(machine.rows()) == 1


def test_a_folder_is_searched_only_for_sessions(machine):
    folder = machine.root / "old"
    Transcript(session_id(1)).turn("One").write(folder / "a")
    Transcript(session_id(3)).turn("Inner").write(folder / "a" / session_id(1) / "subagents")
    (folder / f"{session_id(2)}.jsonl.gz").write_bytes(
        gzip.compress(bytes(Transcript().turn("Two")))
    )
    (folder / "notes.txt").write_text("notes")
    (folder / "data.jsonl").write_text('{"x": 1}\n')
    assert machine.run(folder).stderr == ""
    assert {row["session"] for row in machine.rows()} == {session_id(1), session_id(2)}


BAD = {
    MISSING: None,
    "no line of it is a JSON record": b"Dear diary\n",
    "not a Claude Code transcript": b'{"role":"user","parts":[{"text":"Hello"}]}\n',
    "a bundle, not a transcript": (FIXTURES / "transcripts" / "demo.expected").read_bytes(),
    "a subagent's file": bytes(Transcript(isSidechain=True).turn("Search")),
}


@pytest.mark.parametrize("cause", BAD)
def test_a_bad_file_gets_one_line_and_the_others_still_go_through(machine, cause):
    bad = machine.root / "bad.jsonl"
    if BAD[cause]:
        bad.write_bytes(BAD[cause])
    (line,) = machine.error(bad, demo().write(machine.root)).splitlines()
    assert cause in line and str(bad) in line and len(machine.rows()) == 1


@posix_only
def test_an_unreadable_file_is_named(machine):
    (path := demo().write(machine.root)).chmod(0)
    assert (
        machine.error(path, before=bound_by_permissions())
        == f"project-transcript: {path}: Permission denied\n"
    )


@pytest.mark.parametrize(
    "transcript", [Transcript(), Transcript().slash("model", "opus")], ids=["empty", "idle"]
)
def test_a_session_with_nothing_to_keep_writes_nothing_and_says_so(machine, transcript):
    assert "nothing to keep" in machine.out(transcript.write(machine.root))
    assert list(machine.project.iterdir()) == []


def test_output_is_utf8_whatever_the_locale(machine):
    env = {"LC_ALL": "C", "PYTHONUTF8": 0, "PYTHONCOERCECLOCALE": 0, "PYTHONIOENCODING": "ascii"}
    path = machine.file(machine.session().turn("Größe 😀"))
    for command in (
        (path,),
        (path, "--stdout"),
        ("load",),
        ("list",),
        ("stats",),
        ("show", SESSION),
    ):
        assert "Größe 😀" in machine.out(*command, env=env)


@posix_only
@pytest.mark.parametrize("command", [(), ("list",), ("stats",), ("show", SESSION)])
def test_at_a_terminal_a_transcripts_text_stays_text(machine, command):
    path = machine.file(
        machine.session().turn("[red]a[/oops] :smile: \x1b]0;title\x07\x1b[2J\x9b2Jb")
    )
    machine.run(path)
    screen, terminal = os.openpty()
    with machine.start(*(command or [path]), stdout=terminal, env={"COLUMNS": 200}) as process:
        assert process.communicate()[1] == b""
    os.close(terminal)
    shown = os.read(screen, 1 << 16).decode()
    os.close(screen)
    assert "[red]a[/oops] :smile: b" in shown and "title" not in shown and "2J" not in shown


def test_version_help_and_wrong_usage(machine):
    assert machine.out("--version") == f"project-transcript {__version__}\n"
    assert "--stdout" in machine.out("--help") and "doctor" in machine.out("--help")
    assert "did you mean `project-transcript list`" in machine.run("lst", code=2).stderr
    assert "does not exist" in machine.out("list", "--store", "nope")
    for arguments in (("--nope",), ("a.jsonl", "--all"), ("search",), ("load", "--budget", "0")):
        assert "Usage" in machine.run(*arguments, code=2).stderr
