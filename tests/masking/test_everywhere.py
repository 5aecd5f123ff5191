"""Masking holds for every string that is stored, printed or logged, and the user can add to it."""

import pytest

from fixtures.builder import SESSION, Transcript
from tests.machine import snapshot
from tests.projecting import SECRET

LEAK = f"token={SECRET}"


def test_a_secret_in_any_field_reaches_no_file_and_no_output(machine):
    t = (
        Transcript(gitBranch=LEAK, permissionMode=LEAK, cwd=f"/srv/{LEAK}")
        .user(LEAK)
        .bash(f"run {LEAK}", LEAK)
    )
    t.read(LEAK).start_edit(LEAK).reject(LEAK).call(
        "WebFetch", url=f"https://example.com/?{LEAK}"
    ).call(LEAK)
    t.call("Agent", description=LEAK).call("ExitPlanMode", plan=LEAK, planFilePath=LEAK).call(
        "Grep", path=LEAK
    )
    t.call("TodoWrite", todos=[{"content": LEAK, "status": LEAK}]).say(f"{LEAK} ok?").turn(
        "yes", LEAK
    )
    path = (
        t.note("custom-title", customTitle=LEAK)
        .note("pr-link", prUrl=LEAK)
        .write(machine.root / "in")
    )
    commands = [
        (path,),
        (path, "--stdout"),
        (path, "--json"),
        ("list",),
        ("load",),
        ("stats",),
        ("search", "token"),
    ]
    commands += [("show", SESSION), *(("show", SESSION, "--line", line) for line in (1, 2, 3, 7))]
    printed = [machine.out(*command) for command in commands]
    assert all("token=***" in text for text in printed[:2] + printed[3:])
    broken = machine.root / f"{LEAK} .jsonl"
    broken.write_text(LEAK)
    machine.hook(broken)
    printed += [machine.error(broken), machine.log()]
    assert "not a transcript" in machine.log()
    assert SECRET not in "".join(printed)
    assert not any(
        SECRET.encode() in data
        for data in (snapshot(machine.project) | snapshot(machine.home)).values()
    )


def test_the_users_and_the_projects_settings_add_up(machine):
    own = machine.home / "config" / "project-transcript" / "config.toml"
    own.parent.mkdir(parents=True)
    own.write_text("patterns = ['ACME-\\d+']\nprompt_chars = 400\ncommand_chars = 20")
    machine.configure("patterns = ['badge (?P<secret>\\w+)']\nprompt_chars = 40")
    machine.keep(machine.session().user("ACME-17 badge blue").user("y" * 99).bash("z" * 99))
    _, first, second, command = machine.bundle()
    assert (first["prompt"], len(second["prompt"]), len(command["target"])) == (
        "*** badge ***",
        40,
        20,
    )


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("patterns = [", "invalid TOML"),
        (f"patterns = ['{SECRET}(']", "pattern 1 is not a valid regular expression"),
        ("patterns = ['a*']", "matches the empty string"),
        ("patterns = 'one'", "list of strings"),
        ("pattern = []", "unknown setting 'pattern'"),
        ("prompt_chars = 0", "from 20 to 4000"),
    ],
)
def test_broken_settings_are_reported_and_nothing_is_written(machine, text, cause):
    machine.configure(text)
    path = machine.file(machine.session().turn("Start"))
    machine.hook(path)
    for report in (machine.error(path), machine.log()):
        assert cause in report and "project-transcript.toml" in report and SECRET not in report
    assert not machine.store.exists()


def test_scrub_removes_a_missed_secret_without_the_transcript(machine):
    path = machine.file(
        machine.session().turn("Open the door with swordfish").todos(say_swordfish="pending")
    )
    machine.keep(machine.session(1).turn("Other work"))
    machine.run(path)
    path.unlink()
    machine.configure("patterns = ['sword\\w+']")
    assert machine.json("scrub") == {"bundles": 2, "changed": [SESSION], "errors": []}
    assert not any(b"swordfish" in data for data in snapshot(machine.store).values())
    assert machine.prompts() == [machine.rows()[0]["objective"]] == ["Open the door with ***"]
    assert machine.json("scrub")["changed"] == []


def test_a_new_pattern_holds_for_what_is_shown_and_merged_before_any_scrub(machine):
    t = machine.session().turn("Use swordfish").turn("More")
    machine.keep(t)
    machine.configure("patterns = ['swordfish']")
    assert "swordfish" not in machine.out("list") + machine.out("show", SESSION) + machine.out(
        "search", "use"
    )
    del t.records[:2]
    machine.keep(t.turn("Last"))
    assert machine.prompts() == ["Use ***", "More", "Last"]
