"""The skill that the model may call, and the permission that only `--allow` gives."""

import json
import shlex
import shutil

import pytest

from projector.agents.claude.skill import is_our_rule, rules_for
from projector.agents.skills import RECALL, recall_text
from projector.base.launcher import in_powershell, in_shell
from tests.machine import PROGRAM, posix_only, snapshot

READING = ["recall", "search", "show", "list", "load", "why", "log", "read"]
THEIRS = [
    "Bash(ls *)",
    "Bash(project-transcript recall *)",
    "Bash(/bin/project-transcript doctor *)",
    "Bash(/bin/nice /bin/project-transcript recall *)",
    7,
]
AGENTS = pytest.mark.parametrize("agent", ["claude", "codex"])


@pytest.fixture
def settings(machine):
    (machine.project / ".claude").mkdir()
    return machine.project / ".claude" / "settings.local.json"


def allowed(path):
    return json.loads(path.read_bytes())["permissions"]["allow"]


def rules_of(program):
    return [f"Bash({shlex.quote(str(program))} {name} *)" for name in READING]


@posix_only
@pytest.mark.parametrize("agent, folder", [("claude", ".claude"), ("codex", ".agents")])
def test_the_skills_command_finds_an_earlier_finding(machine, agent, folder):
    machine.keep(machine.session().user("Why is it slow?").say("It was the turnip index."))
    machine.run("install", "--agent", agent)
    skill = machine.project / folder / "skills" / RECALL / "SKILL.md"
    assert list(skill.parent.iterdir()) == [skill]  # nothing hides it from the model
    line = skill.read_text().partition("run `")[2].partition("`")[0].replace("WORDS", "turnip")
    assert "It was the turnip index." in machine.out("-c", line, program="sh")


def test_the_listed_line_is_short():
    description = recall_text("x").decode().partition("description: ")[2].partition("\n")[0]
    assert ": " not in description  # which YAML would take for a key
    assert len(f"- project-transcript:{RECALL}: {description}") < 350


@AGENTS
def test_without_the_flag_nothing_is_allowed(machine, agent):
    machine.run("install", "--agent", agent)
    written = b"".join(filter(None, snapshot(machine.project).values()))
    assert b"permissions" not in written
    assert b"prefix_rule" not in written


@posix_only
def test_it_allows_the_reading_commands_of_this_copy_only(machine, settings):
    settings.write_text(json.dumps({"permissions": {"allow": THEIRS}}))
    other = shutil.copy(PROGRAM, machine.root)
    machine.run("install", "--allow", program=other)
    machine.run("install")
    assert allowed(settings) == THEIRS + rules_of(other)
    assert "permission" in machine.out("install", "--allow")
    assert allowed(settings) == THEIRS + rules_of(PROGRAM)


@AGENTS
@pytest.mark.parametrize("scope", [(), ("--user",)])
def test_it_lasts_until_uninstall_and_stays_out_of_git(machine, agent, scope):
    machine.repository()
    before = snapshot(machine.project)
    machine.run("install", "--agent", agent, "--allow", *scope)
    assert machine.git("status", "--porcelain") == ""
    for flags in ((), ("--allow",)):
        assert "Nothing to change." in machine.out("install", "--agent", agent, *flags, *scope)
    assert "permission" in machine.out("uninstall", "--agent", agent, *scope)
    assert snapshot(machine.project) == before
    assert snapshot(machine.claude) == snapshot(machine.codex) == {}


@pytest.mark.parametrize("permissions", [{}, {"allow": []}, {"allow": THEIRS, "deny": ["Read"]}])
def test_uninstall_restores_the_very_bytes(machine, settings, permissions):
    settings.write_text(text := json.dumps({"permissions": permissions}))
    machine.run("install", "--allow")
    machine.run("uninstall")
    assert settings.read_text() == text


def test_uninstall_keeps_rules_added_since(machine, settings):
    machine.run("install", "--allow")
    changed = json.loads(settings.read_bytes())
    changed["permissions"]["allow"] += THEIRS
    settings.write_text(json.dumps(changed))
    machine.run("uninstall")
    assert json.loads(settings.read_bytes()) == {"permissions": {"allow": THEIRS}}


@pytest.mark.parametrize("permissions", [[], None, {"allow": "Bash"}])
def test_odd_permissions_are_refused_untouched(machine, settings, permissions):
    settings.write_text(text := json.dumps({"permissions": permissions}))
    assert "permissions.allow is not a list" in machine.error("install", "--allow")
    assert snapshot(machine.project) == {settings: text.encode()}


def test_beside_the_plugin_it_writes_one_rule_and_no_hook(machine, settings):
    plugin = {"enabledPlugins": {"project-transcript@project-transcript": True}}
    settings.write_text(text := json.dumps(plugin))
    machine.run("install", "--allow")
    rule = f"Skill(project-transcript:{RECALL})"
    assert json.loads(settings.read_bytes()) == {**plugin, "permissions": {"allow": [rule]}}
    machine.run("install", "--remount")
    machine.run("uninstall")
    assert snapshot(machine.project) == {settings: text.encode()}


@pytest.mark.parametrize(
    "program", ["/it's (x86)/project-transcript", r"C:\My tools\project-transcript.EXE"]
)
def test_we_know_our_rules_from_any_path(program):
    assert all(map(is_our_rule, rules_for(in_shell(program, windows=True))))
    assert all(map(is_our_rule, rules_for(in_powershell(program), powershell=True)))


def test_codex_gets_a_rules_file_and_someone_elses_is_left(machine):
    path = machine.project / ".codex" / "rules" / "project-transcript.rules"
    machine.run("install", "--agent", "codex", "--allow")
    rule = f'prefix_rule(pattern={json.dumps([PROGRAM, READING])}, decision="allow")'
    assert path.read_text().splitlines()[1:] == [rule]
    path.write_text("mine")
    assert "someone else's" in machine.error("install", "--agent", "codex", "--allow")
    machine.run("uninstall", "--agent", "codex")
    assert path.read_text() == "mine"
