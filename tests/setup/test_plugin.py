"""The plugin's launcher. `make test-client` installs the plugin in the real client."""

import json
import os
import shutil
import sys
from pathlib import Path

import pytest

from projector.agents.claude.skill import skill_text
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
printf '#!/bin/sh\\n' > "$5/bin/python" && chmod +x "$5/bin/python"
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
    env = {"PATH": tools, "CLAUDE_PLUGIN_DATA": machine.root / "data"}
    program = PLUGIN / "project-transcript"
    return lambda *words, **options: machine.out(*words, program=program, env=env, **options)


def test_its_skill_is_the_one_that_install_writes():
    written = (PLUGIN / "skills" / "loadbundle" / "SKILL.md").read_bytes()
    assert written == skill_text(COMMAND, signature=SIGNATURE)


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
    (machine.root / "data" / "env" / "bin" / "python").write_text("#!/bin/sh\nexit 1\n")
    assert "project-transcript" in launch("--version")
    assert (machine.home / "builds").read_text() == "built\n" * 2


def test_it_is_built_again_when_its_folder_has_moved(machine, launch):
    launch("--version")
    moved = (machine.root / "data").rename(machine.root / "moved")
    launch(f"--data={moved}", "--version")
    launch(f"--data={moved}/", "--version")
    assert (machine.home / "builds").read_text() == "built\n" * 2


def test_a_python_that_cannot_make_environments_is_not_blamed_on_the_network(machine, launch):
    (machine.root / "tools" / "uv").write_text("#!/bin/sh\necho ensurepip is missing; exit 1\n")
    (line,) = launch("load").splitlines()
    assert "python3-venv" in line
    assert "network" not in line
