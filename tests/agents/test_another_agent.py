"""An agent that only the tests know works everywhere, with no word about it anywhere else."""

import json
import sys
from pathlib import Path

import pytest

TOY = Path(__file__).with_name("toy.py")


@pytest.fixture
def toy(machine):
    """Runs the command with the toy agent registered."""
    return lambda *words, **options: machine.out(TOY, *words, program=sys.executable, **options)


def log(machine, session):
    """Every session's file has the same name."""
    records = [
        {"toy": str(machine.project)},
        {"asked": f"Round prices to cents, says {session}"},
        {"patched": str(machine.project / "price.py")},
        {"ran": "pytest", "status": "failed"},
        {"todo": "Cover refunds"},
        {"said": f"Half-even rounding breaks the refund test of {session}."},
    ]
    path = machine.home / ".toy" / session / "events.log"
    path.parent.mkdir(parents=True)
    path.write_text("".join(json.dumps(record) + "\n" for record in records))


def test_load_finds_its_session_and_gives_a_whole_view(machine, toy):
    log(machine, "first")
    view = toy("load")
    assert view.startswith("# Record of Toy Box session first")
    assert "First request: Round prices to cents" in view
    assert "price.py" in view.partition("## Files changed")[2]
    assert "[failed] pytest" in view
    assert "[pending] Cover refunds" in view
    assert "Half-even rounding breaks the refund test" in view


def test_search_tells_its_sessions_apart(machine, toy):
    log(machine, "zeppelin")
    log(machine, "gondola")
    toy("--all")
    (hit,) = json.loads(toy("search", "refund test of gondola", "--json", "--near", "-n", 1))
    assert (hit["session"], hit["agent"]) == ("gondola", "toy")


@pytest.mark.skipif(sys.platform == "win32", reason="the hook's child is no fork, so it has no toy")
def test_the_hook_takes_its_event_and_keeps_to_its_limit(machine, toy):
    log(machine, "first")
    event = {"chat": "first", "at": str(machine.project)}
    assert toy("hook", "--agent", "toy", stdin=json.dumps(event).encode()) == ""
    assert machine.bundle("first")[0]["agent"] == "toy"
    event |= {"hook_event_name": "SessionStart", "source": "compact"}
    said = toy("hook", "--agent", "toy", stdin=json.dumps(event).encode())
    view = json.loads(said)["hookSpecificOutput"]["additionalContext"]
    assert view.startswith("# Record of Toy Box")
    assert len(view) <= 700


def test_install_and_uninstall_touch_only_its_own_files(machine, toy):
    machine.run("install")
    others = machine.project / ".claude" / "settings.local.json"
    before = others.read_bytes()
    assert "Wind it up" in toy("install", "--agent", "toy")
    assert str(machine.home / ".toy" / "hook") in toy("doctor")
    toy("uninstall", "--agent", "toy")
    assert not (machine.home / ".toy" / "hook").exists()
    assert others.read_bytes() == before
