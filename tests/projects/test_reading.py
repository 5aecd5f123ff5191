"""What is opened is taken for what it is, and is read no more often than it has to be."""

import pytest

from fixtures.builder import SESSION
from fixtures.rollouts import THREAD, Rollout
from projector.agents.stream import Stream
from projector.view.loading import Request, load, project_of


def labels(machine, session, line):
    return [part["label"] for part in machine.json("show", session, "--line", line)["parts"]]


def test_a_notice_from_claude_code_is_shown_as_machine_text(machine):
    t = machine.session().turn("Fix the tax")
    machine.keep(t.add(type="system", subtype="microcompact_boundary", content="Context trimmed"))
    assert labels(machine, SESSION, 1) == ["person"]
    assert labels(machine, SESSION, 3) == ["machine text"]


@pytest.mark.parametrize("paginated", [True, False])
def test_the_prompt_that_codex_makes_for_a_review_is_shown_as_machine_text(machine, paginated):
    t = Rollout(cwd=str(machine.project), paginated=paginated).event("entered_review_mode")
    t.user("Review the current changes and list your findings.").event("exited_review_mode")
    machine.run(t.user("Fix the first one").write(machine.codex))
    assert labels(machine, THREAD, 3) == ["machine text"]
    assert labels(machine, THREAD, 4) == ["machine text"]  # the same message, as an event
    assert labels(machine, THREAD, 6) == ["person"]


@pytest.mark.parametrize("command", ["load", "show"])
def test_another_programs_session_file_is_not_taken_for_a_bundle(machine, command):
    path = machine.root / "theirs.jsonl"
    path.write_text('{"type":"session","version":3,"id":"x"}\n{"type":"message","text":"Hi"}\n')
    done = machine.run(command, path, code=1)
    assert done.stdout == ""
    assert "theirs.jsonl" in done.stderr
    assert "bundle" not in done.stderr.replace(str(path), "")


@pytest.mark.parametrize("asked", [Request(), Request(session=SESSION)], ids=["last", "id"])
def test_load_reads_a_grown_transcript_once(machine, monkeypatch, asked):
    t = machine.session().turn("Fix the tax")
    machine.keep(t)
    path = machine.file(t.turn("And the fee", "The fee ignores the box."))
    read, construct = [], Stream.__init__

    def counting(stream, source, transcript, *others, **named):
        read.append(transcript.place)
        construct(stream, source, transcript, *others, **named)

    monkeypatch.setattr(Stream, "__init__", counting)
    assert "The fee ignores the box." in load(project_of(asked), asked).text
    assert read == [path]
