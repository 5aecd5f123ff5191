"""`install` changes only our entries, and `uninstall` puts everything back."""

import json
import shlex
import shutil
import subprocess

import pytest

from projector.agents.claude.client import hook_entry
from projector.agents.claude.skill import skill_text
from projector.base.launcher import in_powershell, in_shell, program_in
from tests.machine import PROGRAM, posix_only, snapshot

THEIRS = {"type": "command", "command": "notify done"}
OTHERS = json.dumps(
    {"model": "ö", "hooks": {"SessionEnd": [{"hooks": [THEIRS]}], "Stop": []}},
    separators=(",", ":"),
)


@pytest.fixture
def settings(machine):
    (machine.project / ".claude").mkdir()
    return machine.project / ".claude" / "settings.local.json"


def entries(path):
    hooks = json.loads(path.read_bytes())["hooks"]
    return {
        event: [entry for group in groups for entry in group["hooks"]]
        for event, groups in hooks.items()
    }


@posix_only
def test_it_registers_one_hook_on_both_events_and_says_so(machine, settings):
    report = machine.out("install")
    ours = {"type": "command", "command": f"{shlex.quote(PROGRAM)} hook --wait 1", "timeout": 30}
    assert entries(settings) == {"SessionEnd": [ours], "PreCompact": [ours]}
    assert "settings.local.json" in report and "SKILL.md" in report


def test_twice_changes_nothing_and_keeps_the_remount(machine, settings):
    machine.run("install", "--remount")
    before = snapshot(machine.project)
    assert machine.out("install").startswith("Nothing to change.\n")
    assert snapshot(machine.project) == before
    assert entries(settings)["SessionStart"] == entries(settings)["SessionEnd"]


def test_a_dry_run_touches_nothing(machine):
    assert "Would write" in machine.out("install", "--dry-run")
    assert snapshot(machine.root) == {}


def test_user_scope_leaves_the_project_alone(machine):
    machine.run("install", "--user")
    assert set(entries(machine.claude / "settings.json")) == {"SessionEnd", "PreCompact"}
    machine.run("uninstall", "--user")
    assert list(machine.claude.iterdir()) == list(machine.project.iterdir()) == []


def test_other_hooks_survive_and_uninstall_restores_the_very_bytes_and_keeps_bundles(
    machine, settings
):
    machine.repository()
    settings.write_text(OTHERS, "utf-8")
    machine.keep(machine.session().turn("Start"))
    before = snapshot(machine.project)
    machine.run("install", "--remount")
    assert (
        entries(settings)["SessionEnd"][0] == THEIRS and machine.git("status", "--porcelain") == ""
    )
    machine.run("uninstall")
    assert snapshot(machine.project) == before


def test_uninstall_keeps_what_was_added_since(machine, settings):
    machine.run("install")
    changed = json.loads(settings.read_bytes())
    changed["hooks"]["PreCompact"][0]["hooks"].append(THEIRS)
    settings.write_text(json.dumps(changed))
    machine.run("uninstall")
    assert entries(settings) == {"PreCompact": [THEIRS]}


@posix_only
def test_an_entry_written_by_hand_is_updated_unless_it_names_its_own_store(machine, settings):
    def write(command):
        settings.write_text(
            json.dumps({"hooks": {"SessionEnd": [{"hooks": [{"command": command}]}]}})
        )

    write("/old/project-transcript hook")
    machine.run("install")
    assert entries(settings)["SessionEnd"] == [hook_entry(PROGRAM)]
    write("project-transcript hook --store ~/bundles")
    assert "its own --store" in machine.error("install") and "~/bundles" in settings.read_text()


@pytest.mark.parametrize(
    "text", ['{"a": 1,}', "// note\n{}", "[]", '{"hooks": []}', '{"hooks": {"PreCompact": {}}}']
)
def test_invalid_settings_are_refused_untouched(machine, settings, text):
    settings.write_bytes(text.encode())
    for command in ("install", "uninstall"):
        assert "left untouched" in machine.error(command)
    assert snapshot(machine.project) == {settings: text.encode()}


@posix_only
def test_a_link_stays_a_link(machine, settings):
    (target := machine.root / "dotfiles.json").write_text(OTHERS, "utf-8")
    target.chmod(0o640)
    settings.symlink_to(target)
    machine.run("install")
    assert (
        settings.is_symlink()
        and "PreCompact" in entries(target)
        and target.stat().st_mode & 0o777 == 0o640
    )


def test_someone_elses_skill_is_not_overwritten(machine, settings):
    (skill := settings.parent / "skills" / "loadbundle" / "SKILL.md").parent.mkdir(parents=True)
    skill.write_text("mine")
    assert "someone else's" in machine.error("install")
    assert snapshot(machine.project) == {skill: b"mine"}


@posix_only
def test_the_hook_and_the_skill_run_from_an_awkward_path(machine, settings):
    (folder := machine.root / "it's my \\tools").mkdir()
    machine.run("install", program=shutil.copy(PROGRAM, folder))
    event = machine.event(machine.file(machine.session().turn("Start")))
    subprocess.run(
        ["sh", "-c", entries(settings)["SessionEnd"][0]["command"]], input=event, check=True
    )
    assert machine.prompts() == ["Start"]
    skill = (settings.parent / "skills" / "loadbundle" / "SKILL.md").read_text()
    line = skill.partition("all that it prints: `")[2].partition("`")[0]
    assert "!`" not in skill
    assert "$ARGUMENTS" not in line and "First request: Start" in machine.out(
        "-c", line, program="sh"
    )


@posix_only
@pytest.mark.parametrize(
    "cache", [".cache/uv/archive-v0/abc/bin", ".cache/pipx/abc/bin", ".local/pipx/.cache/abc/bin"]
)
def test_a_copy_in_a_runners_cache_is_refused(machine, cache):
    (folder := machine.home / cache).mkdir(parents=True)
    assert "won't last" in machine.error("install", program=shutil.copy(PROGRAM, folder))


def test_on_windows_no_shell_sees_a_backslash():
    program = "C:\\My Tools\\project-transcript.exe"
    entry = hook_entry(program, windows=True)
    assert entry == {
        "type": "command",
        "command": program,
        "args": ["hook", "--wait", "1"],
        "timeout": 30,
    }
    assert (
        program_in(entry) == program
        and in_shell(program, windows=True) == "'C:/My Tools/project-transcript.exe'"
    )


def test_no_remount_takes_only_that_out(machine):
    path = machine.project / ".claude" / "settings.local.json"
    machine.run("install", "--remount")
    machine.run("install", "--no-remount")
    assert list(json.loads(path.read_bytes())["hooks"]) == ["SessionEnd", "PreCompact"]


def test_the_skills_rules_have_no_parenthesis_of_the_path_and_suit_the_shell():
    assert b"Bash('/x *86*/p' load *)" in skill_text(in_shell("/x (86)/p"))
    assert b"PowerShell(& 'C:/it''s/p' load *)" in skill_text(in_powershell("C:/it's/p"), True)
