"""OpenCode's sessions, of both versions, from its database and from an export."""

import sqlite3
import time
from contextlib import closing

import pytest

from fixtures.builder import SESSION
from fixtures.others import OpenCodeSession


@pytest.fixture(params=[1, 2])
def t(request, machine):
    t = OpenCodeSession(request.param, cwd=str(machine.project))
    t.turn('"Add a \\"fee\\""', "The fee is added twice.")
    t.call("edit", {"filePath": f"{machine.project}/cart.py"})
    return t.call("bash", {"command": "pytest"}, "1 failed in 0.1s", exit=1)


@pytest.fixture
def database(machine):
    return machine.home / "data" / "opencode" / "opencode.db"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_the_database_and_an_export_give_the_same_bundle(machine, t, database, encoding):
    export = machine.root / "export.json"
    export.write_text(t.export(), encoding)
    stored, exported = (machine.out(each, "--stdout") for each in (t.write(database), export))
    assert stored.splitlines()[1:] == exported.splitlines()[1:] and '"agent":"opencode"' in exported
    machine.run("--all")
    assert machine.prompts(t.session) == ['Add a "fee"']
    did = [(each["target"], each.get("status")) for each in machine.bundle(t.session)[2:]]
    assert did == [("cart.py", None), ("pytest", "failed")]


def test_every_command_finds_it_with_no_hook_while_the_client_writes(machine, t, database):
    with closing(sqlite3.connect(t.write(database))) as client:
        t.turn("Now the tax", "The tax is rounded too early.").insert(client)
        client.commit()
        client.execute("BEGIN IMMEDIATE")
        assert "(L7): The tax is rounded too early." in machine.out("load")
        assert "rounded too early" in machine.out("show", t.session, "--line", 7)
        assert "added twice" in machine.out("recall", "fee twice")
        assert machine.json("keep")["kept"] == [t.session]
        assert machine.json("stats", database)["transcripts"] == 1
        assert machine.json("log", "--since", "2026-03-01")[0]["agent"] == "opencode"
        assert "no hook" not in machine.out("--all", "--force")


def test_a_session_in_both_versions_tables_counts_once_as_it_went_on(machine, t, database):
    t.write(database)
    other = OpenCodeSession(3 - t.version, cwd=str(machine.project))
    other.turn('Add a "fee"').turn("Then").turn("Went on").write(database)
    assert len(machine.json("--all")) == 1 and machine.prompts(t.session)[-1] == "Went on"


def test_what_is_undone_is_rewound(machine, t, database):
    t.turn("Drop the table").call("bash", {"command": "./drop"}, exit=0)
    t.undone_from = t.messages[-3].get("info", t.messages[-3])["id"]
    machine.run(t.write(database))
    assert [each.get("rewound", False) for each in machine.bundle(t.session)[-3:]] == [
        False,
        True,
        True,
    ]


def test_our_command_and_its_view_are_not_the_persons_words(machine, t, database):
    machine.keep(machine.session().turn("Rename @tax.py"))
    machine.run("install", "--agent", "opencode")
    command = (machine.project / ".opencode/commands/loadbundle.md").read_text().split("---")[-1]
    t.turn(command.replace("$ARGUMENTS", "the rename")).turn(command.replace("$ARGUMENTS", ""))
    t.call("bash", {"command": "project-transcript load"}, machine.out("load"), exit=0)
    machine.run(t.write(database))
    assert machine.prompts(t.session)[1:] == ["/loadbundle the rename"]
    assert machine.bundle(t.session)[0]["loaded"] == [SESSION]


def test_load_never_takes_the_session_that_asks(machine, t, database):
    asker = OpenCodeSession(t.version, 2, str(machine.project))
    asker._now = int(time.time() * 1000) - 9000
    asker.turn("Something newer")
    del asker.messages[-1].get("info", asker.messages[-1])["time"]["completed"]
    asker.write(t.write(database))
    env = {"OPENCODE": 1, "OPENCODE_SESSION_ID": asker.session if t.version == 2 else None}
    assert machine.json("load")["session"] == asker.session
    assert machine.json("load", env=env)["session"] == t.session


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ("damage", "not a database"),
        ("DROP TABLE session", "no table of sessions"),
        ("ALTER TABLE message RENAME data TO body", "no such column"),
        ("PRAGMA journal_mode = DELETE; BEGIN EXCLUSIVE", "locked"),
    ],
)
def test_a_bad_database_gets_one_line_and_stops_no_other_agent(machine, database, fault, cause):
    machine.file(machine.session().turn("Round the tax"))
    OpenCodeSession(1).turn("Elsewhere").write(database)
    with closing(sqlite3.connect(database)) as client:
        database.write_bytes(b"x" * 999) if fault == "damage" else client.executescript(fault)
        done = machine.run("load")
        assert "Round the tax" in done.stdout and cause in done.stderr
        assert done.stderr.count("\n") == 1 and cause in machine.out("doctor", code=1)


def test_only_a_new_file_adds_all_its_names(machine, t, database):
    t.call("write", {"filePath": "fee.py", "content": "def fee():"}, exists=False)
    t.call("write", {"filePath": "tax.py", "content": "def tax():"}, exists=True)
    machine.run(t.write(database))
    assert "fee.py (+fee), tax.py\n" in machine.out("load")


def test_the_words_after_a_skill_are_the_persons_and_a_plugins_notice_is_not(machine):
    t = OpenCodeSession(1, 1, str(machine.project)).turn("[SYSTEM DIRECTIVE: go on]")
    t.turn("The steps.\nBase directory for this skill: /skills/deploy\n\nonly to staging")
    machine.run(t.write(machine.root / "open.db"))
    assert machine.prompts(t.session) == ["/deploy only to staging"]
