"""`doctor` finds each problem, and gives its fix."""

import json
import os
import sqlite3
import time

import pytest

from projector.install.doctor import check_search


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
    [(("uninstall",), "not registered")],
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


def hook_findings(machine, **options):
    with machine.start("doctor", "--json", **options) as doctor:
        checks = json.loads(doctor.communicate()[0])["checks"]
    return [(each["level"], each["detail"]) for each in checks if each["check"] == "hook"]


def test_one_hook_in_two_scopes_and_an_unmanaged_switch_are_no_alarm(machine):
    (machine.claude / "settings.json").write_text('{"allowManagedHooksOnly": true}')
    machine.run("install")
    machine.run("install", "--user")
    assert [level for level, _ in hook_findings(machine)] == ["ok"]


def test_the_plugin_is_recognised_and_the_hook_never_runs_twice(machine):
    machine.run("install")
    plugins = {"enabledPlugins": {"project-transcript@team": True}}
    (machine.claude / "settings.json").write_text(json.dumps(plugins))
    assert "more than once" in hook_findings(machine)[0][1]
    machine.run("install", "--remount")
    ((level, detail),) = hook_findings(machine)
    assert (level, "the plugin" in detail) == ("ok", True)
    local = json.loads((machine.project / ".claude" / "settings.local.json").read_bytes())
    assert list(local["hooks"]) == ["SessionStart"]


def test_under_a_repository_at_home_the_starting_folder_gets_the_settings(machine):
    machine.git("init", machine.home)
    (start := machine.home / "notes").mkdir()
    options = {"env": {"CLAUDE_PROJECT_DIR": None}, "cwd": start}
    machine.run("install", **options)
    assert str(start / ".claude" / "settings.local.json") in hook_findings(machine, **options)[0][1]


def test_another_hooks_matcher_can_turn_ours_off(machine):
    path = machine.project / ".claude" / "settings.local.json"
    settings = json.loads(path.read_bytes())
    settings["hooks"]["PostToolUse"] = [{"matcher": ["Edit"], "hooks": []}]
    path.write_text(json.dumps(settings))
    assert "matcher" in troubles(machine)


def test_install_names_the_settings_that_undo_it(machine):
    (machine.claude / "settings.json").write_text('{"disableAllHooks": true}')
    done = machine.run("install", "--user", "--remount")
    assert "disableAllHooks" in done.stderr
    assert "leaves a bundle" not in done.stdout
    assert "still remounts" in machine.run("install", "--no-remount").stderr


@pytest.mark.parametrize("days", [0, -1, "30"])
def test_an_invalid_retention_turns_its_file_off_and_nothing_expires(machine, days):
    local = machine.project / ".claude" / "settings.local.json"
    local.write_text(json.dumps(json.loads(local.read_text()) | {"cleanupPeriodDays": days}))
    os.utime(machine.file(machine.session(1).turn("Missed")), (time.time() - 40 * 86400,) * 2)
    ((level, detail),) = hook_findings(machine)
    assert level == "problem"
    assert "cleanupPeriodDays" in detail
    assert "will expire" not in troubles(machine)
    assert "cleanupPeriodDays" in machine.run("install").stderr


def test_a_rejected_file_does_not_turn_off_a_hook_in_another(machine):
    (machine.claude / "settings.json").write_text('{"cleanupPeriodDays":0,"disableAllHooks":true}')
    assert "cleanupPeriodDays" in troubles(machine, code=0)


def test_an_sqlite_without_full_text_search_is_named(monkeypatch):
    database = sqlite3.connect(":memory:")
    database.set_authorizer(lambda *_: sqlite3.SQLITE_DENY)
    monkeypatch.setattr(sqlite3, "connect", lambda _: database)
    (finding,) = check_search()
    assert "lacks FTS5" in finding.detail
