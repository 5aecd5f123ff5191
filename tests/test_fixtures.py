"""The stored transcripts cover the triage grid, and the stored bundles open in every release."""

import json
import shutil

import pytest

from fixtures.sessions import FOLDER, SCRIPTS
from projector.agents.events import Passage
from projector.extract.grid import GRID
from projector.model.bundle_codec import VERSION
from tests.machine import json_lines, snapshot
from tests.projecting import FIXTURES, projection

each_script = pytest.mark.parametrize("script", SCRIPTS)


@each_script
def test_a_transcript_gives_the_bundle_beside_it(machine, script):
    transcript = FOLDER / f"{script.__name__}.jsonl"
    assert transcript.read_bytes() == bytes(script())
    printed = machine.out("-", "--stdout", stdin=transcript.read_bytes())
    assert printed == transcript.with_suffix(".expected").read_text("utf-8")


def test_the_transcripts_cover_every_row_of_the_grid():
    events = []
    for path in FOLDER.glob("*.jsonl"):
        projection(path.read_bytes(), on_event=lambda _, event: events.append(event))
    passages = [each for each in events if isinstance(each, Passage)]
    assert {each.kind for each in passages if each.in_window} == set(GRID)


def test_no_payload_reaches_any_file_that_we_write(machine):
    for script in SCRIPTS:
        assert b"PAYLOAD" in bytes(script())
        machine.hook(script().write(machine.root / "in"), reason="clear", terminal=1)
    machine.run("load")
    assert len(machine.rows()) == len(SCRIPTS)
    written = snapshot(machine.project) | snapshot(machine.home)
    assert [path for path, data in written.items() if b"PAYLOAD" in data] == []


@pytest.mark.parametrize("version", range(1, VERSION + 1))
def test_a_stored_sample_of_each_version_opens_whole(machine, version):
    sample = FIXTURES / "stored" / f"v{version}"
    shutil.copytree(sample, machine.store)
    rows = json_lines(sample / "index.jsonl")
    assert len(rows) == len(SCRIPTS)
    assert {(r["session"], r["tokens"]) for r in machine.json("list")} == {
        (r["session"], r["tokens"]) for r in rows
    }
    for row in rows:
        assert machine.json("show", row["session"]) == json_lines(
            sample / f"{row['session']}.jsonl"
        )
        assert row["objective"] in machine.out("load", row["session"])


def test_a_bundle_from_a_shell_hook_opens(machine):
    shutil.copytree(FIXTURES / "stored" / "shell-hook", machine.store)
    view = machine.out("load")
    assert (
        "Round prices to cents" in view and "and the tests" in view and "- shop/: price.py" in view
    )
    assert "Round prices to cents" in machine.out("list")
    assert "changed" in machine.out("search", "--file", "shop/price.py")


def test_unknown_fields_and_types_are_passed_over_but_a_newer_version_is_refused(machine):
    machine.store.mkdir(parents=True)
    for name, version in (("today", VERSION), ("future", VERSION + 1)):
        records = [
            {"type": "session", "v": version, "novel": 1},
            {"type": "novel"},
            {"type": "prompt", "prompt": "Hey"},
        ]
        (machine.store / f"{name}.jsonl").write_text("\n".join(map(json.dumps, records)))
    assert "> Hey" in machine.out("show", "today")
    assert "newer bundle format" in machine.error("show", "future")
