"""`doctor` finds each problem, and gives its fix."""

import json
import os
import time

import pytest


@pytest.fixture(autouse=True)
def installed(machine):
    machine.run("install")
    machine.hook(machine.file(machine.session().turn("Start")))


def troubles(machine, code=1):
    found = [
        check for check in machine.json("doctor", code=code)["checks"] if check["level"] != "ok"
    ]
    assert all(check["fix"] for check in found)
    return " | ".join(check["detail"] for check in found)


def test_a_sound_set_up_has_no_trouble(machine):
    assert troubles(machine, code=0) == ""


@pytest.mark.parametrize(
    ("command", "trouble"),
    [(("uninstall",), "not registered"), (("install", "--user"), "more than once")],
)
def test_the_hook_must_be_registered_once(machine, command, trouble):
    machine.run(*command)
    assert trouble in troubles(machine)


def test_a_hook_that_cannot_do_its_work_is_found(machine):
    group = [{"hooks": [{"type": "command", "command": "/gone/project-transcript hook"}]}]
    settings = {"disableAllHooks": True, "hooks": {"SessionEnd": group, "PreCompact": group}}
    (machine.project / ".claude" / "settings.local.json").write_text(json.dumps(settings))
    (machine.claude / "settings.json").write_text("{,}")
    found = troubles(machine)
    assert all(
        each in found for each in ("does not run", "no timeout", "disableAllHooks", "invalid JSON")
    )


def test_the_last_failure_is_shown(machine):
    machine.run("hook", stdin=b"oops")
    assert "no JSON event" in troubles(machine)


def test_a_session_without_a_bundle_becomes_a_problem_as_it_nears_expiry(machine):
    path = machine.file(machine.session(1).turn("Missed"))
    assert troubles(machine, code=0) == "1 session without a bundle"
    os.utime(path, (time.time() - 25 * 86400,) * 2)
    assert f"will expire within 7 days: {path.stem[:8]}" in troubles(machine)


def test_drift_is_a_warning(machine):
    machine.keep(machine.session(1).turn("Next").note("novel"))
    assert "1 unknown and 0 damaged records" in troubles(machine, code=0)
