"""The plugin's launcher. `make test-client` installs the plugin in the real client."""

import json
import os
import re
import shutil
import sys
from pathlib import Path

import pytest

from fixtures.builder import Transcript, session_id
from projector.agents.claude.skill import plugin_recall_text, skill_text
from projector.agents.skills import RECALL
from tests.machine import PROGRAM, eventually, posix_only

pytestmark = posix_only
PLUGIN = Path(__file__).parents[2] / "plugin"
COMMAND = '"${CLAUDE_PLUGIN_ROOT}/plugin/project-transcript" --data="${CLAUDE_PLUGIN_DATA}"'
SIGNATURE = "# The text that `install` writes, with the plugin's command. A test compares them."
# Stands in for uv: the environment that it makes runs this checkout.
UV = f"""#!/bin/sh
[ "$1" != venv ] && [ -e "$HOME/offline" ] && exit 1
[ "$1" = venv ] || exit 0
echo built >> "$HOME/builds"
mkdir -p "$5/bin" && ln -s '{PROGRAM}' "$5/bin/"
ln -s "$HOME/python3.11" "$5/bin/python"
"""
PYTHON = f"""#!/bin/sh
echo "$*" >> "$HOME/starts"
case $2 in *earlier.py) shift && exec '{sys.executable}' "$@" ;; esac
"""


@pytest.fixture
def launch(machine):
    tools = machine.root / "tools"
    tools.mkdir()
    for name in ("cat", "chmod", "cksum", "dirname", "ln", "mkdir"):
        (tools / name).symlink_to(shutil.which(name))
    (tools / "python3").symlink_to(os.path.realpath(sys.executable))
    (tools / "uv").write_text(UV)
    (tools / "uv").chmod(0o755)
    (machine.home / "python3.11").write_text(PYTHON)
    (machine.home / "python3.11").chmod(0o755)
    env = {"PATH": tools, "CLAUDE_PLUGIN_DATA": machine.root / "data"}
    program = PLUGIN / "project-transcript"

    def launch(*words, stream="stdout", **options):
        done = machine.run(*words, program=program, env=env, **options)
        return getattr(done, stream)

    yield launch
    settle(machine)


def settle(machine):
    eventually(lambda: not machine.processes())


def test_its_skill_is_the_one_that_install_writes():
    written = (PLUGIN / "skills" / "loadbundle" / "SKILL.md").read_bytes()
    assert written == skill_text(COMMAND, signature=SIGNATURE)


def test_its_recall_skill_is_the_generated_one():
    written = (PLUGIN / "skills" / RECALL / "SKILL.md").read_bytes()
    assert written == plugin_recall_text(COMMAND, SIGNATURE)


def test_the_first_events_build_it_once_and_lose_no_session(machine, launch):
    for number in range(3):
        path = machine.file(machine.session(number).turn("First work"))
        assert launch("hook", "--wait", 1, stdin=machine.event(path)) == ""
    eventually(lambda: (machine.store / "index.jsonl").exists() and len(machine.rows()) == 3)
    assert "First work" in launch("load")
    assert (machine.home / "builds").read_text() == "built\n"


def test_an_update_builds_it_again(machine, launch):
    launch("--version")
    (machine.root / "data" / "built").write_text("an earlier version")
    launch("--version")
    assert (machine.home / "builds").read_text() == "built\n" * 2


@pytest.mark.parametrize(("lack", "cause"), [("network", "needs a network"), ("python", "3.11")])
def test_what_is_lacking_gets_one_line_and_disturbs_nothing(machine, launch, lack, cause):
    (machine.home / "offline").touch()
    if lack == "python":
        (machine.root / "tools" / "python3").unlink()
    path = machine.file(machine.session().turn("Work"))
    (line,) = launch("load").splitlines()
    assert cause in line
    start = machine.event(path, "SessionStart")
    assert json.loads(launch("hook", "--no-remount", stdin=start)) == {"systemMessage": line}
    assert launch("hook", "--wait", 1, stdin=machine.event(path, "PreCompact")) == ""
    eventually(lambda: not machine.processes())


def test_it_is_built_again_when_its_python_no_longer_finds_it(machine, launch):
    launch("--version")
    settle(machine)
    python = machine.root / "data" / "env" / "bin" / "python"
    python.unlink()
    python.write_text("#!/bin/sh\nexit 1\n")
    python.chmod(0o755)
    assert "project-transcript" in launch("--version")
    assert (machine.home / "builds").read_text() == "built\n" * 2


def test_it_is_built_again_when_its_folder_has_moved(machine, launch):
    launch("--version")
    settle(machine)
    moved = (machine.root / "data").rename(machine.root / "moved")
    launch(f"--data={moved}", "--version")
    launch(f"--data={moved}/", "--version")
    assert (machine.home / "builds").read_text() == "built\n" * 2


def test_a_python_that_cannot_make_environments_is_not_blamed_on_the_network(machine, launch):
    (machine.root / "tools" / "uv").write_text("#!/bin/sh\necho ensurepip is missing; exit 1\n")
    (line,) = launch("load").splitlines()
    assert "python3-venv" in line
    assert "network" not in line


def test_a_built_plugin_starts_no_python_to_check_itself(machine, launch):
    launch("--version")
    settle(machine)
    (machine.home / "starts").unlink()
    assert "project-transcript" in launch("--version")
    assert not (machine.home / "starts").exists()


def test_a_command_that_builds_it_names_each_step_and_later_ones_are_quiet(machine, launch):
    assert re.findall(r"(\d) of 3", launch("--version", stream="stderr")) == ["1", "2", "3"]
    settle(machine)
    assert "of 3" not in launch("--version", stream="stderr")  # it may tell once how to keep
    assert launch("--version", stream="stderr") == ""


@pytest.mark.parametrize("first", ["event", "command"])
def test_the_first_build_stores_the_earlier_sessions_of_this_project_only(machine, launch, first):
    # Claude Code keeps the transcripts of these two projects in one folder.
    ours, theirs = machine.root / "web-shop", machine.root / "web_shop"
    for number, project in enumerate([ours, ours, theirs]):
        project.mkdir(exist_ok=True)
        path = machine.file(Transcript(session_id(number), str(project)).turn("Earlier work"))
    if first == "event":
        start = machine.event(path.with_name("new.jsonl"), "SessionStart", cwd=str(ours))
        assert launch(f"--in={ours}", "hook", "--no-remount", stdin=start) == ""
    else:
        launch(f"--in={ours}", "--version")
    store = ours / ".claude" / "bundles"
    eventually((store / "index.jsonl").exists)
    settle(machine)
    assert {path.stem for path in store.glob("*.jsonl")} == {"index", session_id(0), session_id(1)}
    assert not (theirs / ".claude").exists()


def test_a_later_build_does_not_store_them_again(machine, launch):
    machine.file(machine.session().turn("Earlier work"))
    launch("--version")
    eventually((machine.store / "index.jsonl").exists)
    settle(machine)
    shutil.rmtree(machine.store)
    (machine.root / "data" / "built").write_text("an earlier version")
    launch("--version")
    settle(machine)
    assert not machine.store.exists()


def test_the_run_skills_command_works_on_the_project_from_any_folder(machine, launch):
    launch("--version")
    other = machine.root / "my other shop"
    other.mkdir()
    machine.keep(Transcript(session_id(1), str(other)).turn("Work over there"))
    text = (PLUGIN / "skills" / "run" / "SKILL.md").read_text("utf-8")
    assert "\ndisable-model-invocation: true\n" in text
    command = re.search(r'`("\$.+)`', text)[1]
    command = command.replace("${CLAUDE_PLUGIN_ROOT}", str(PLUGIN.parent))
    command = command.replace("${CLAUDE_PLUGIN_DATA}", str(machine.root / "data"))
    command = command.replace("${CLAUDE_PROJECT_DIR}", str(other))
    env = {"CLAUDE_PROJECT_DIR": None}
    listed = machine.out("-c", f"{command} list", program="sh", env=env, cwd=machine.home)
    assert "Work over there" in listed
