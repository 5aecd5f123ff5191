"""A new reading corrects a stored bundle, and leaves alone what it can't speak for."""

import json
import shutil

from fixtures.builder import SESSION
from fixtures.sessions import demo
from tests.projecting import FIXTURES, SECRET


def rewrite(machine, records):
    lines = (json.dumps(record, separators=(",", ":")) + "\n" for record in records)
    (machine.store / f"{SESSION}.jsonl").write_text("".join(lines))


def test_a_false_prompt_goes_and_misread_words_are_mended(machine):
    note = '{"task_id":"b1","task_type":"local_bash"}'
    t = machine.session().turn("Fix the tax").queue("enqueue", note).bash("make")
    machine.keep(t)
    header, prompt, action = machine.bundle()
    false = {**prompt, "ts": t.records[2]["timestamp"][:19] + "Z", "line": 3, "prompt": note}
    rewrite(machine, [header, {**prompt, "prompt": "<wrapper>"}, false, action])
    machine.run("load")
    assert machine.bundle() == [header, prompt, action]


def test_a_store_of_the_first_release_is_read_again(machine):
    shutil.copytree(FIXTURES / "stored" / "v1", machine.store)
    machine.run(demo().turn("One more").write(machine.root))
    assert machine.prompts() == [
        "The cart total ignores coupons",
        "leave logging for another PR",
        "One more",
    ]


def test_what_a_later_release_wrote_survives_a_rewrite(machine):
    t = machine.session().turn("One").bash("make")
    machine.keep(t)
    rewrite(machine, [*({**each, "novel": 1} for each in machine.bundle()), {"type": "novel"}])
    machine.keep(t.turn("Two"))
    assert [each.get("novel") for each in machine.bundle()] == [1, 1, 1, None, None]
    assert machine.bundle()[-1] == {"type": "novel"}


def test_an_older_copy_changes_not_one_byte(machine):
    machine.keep(machine.session().turn("One").turn("Two"))
    path = machine.store / f"{SESSION}.jsonl"
    before = path.read_bytes().replace(b'":', b'": ')
    path.write_bytes(before)
    machine.keep(machine.session().turn("One"))
    assert path.read_bytes() == before


def test_a_transcript_trimmed_after_a_cd_merges_to_one_reading(machine):
    t = machine.session().turn("Build")
    t.envelope["cwd"] = web = f"{t.cwd}/web"
    machine.keep(t.user("Clean").bash(f"cd {web} && rm -r dist").edit("web/a.js"))
    whole = machine.bundle()[3:]
    del t.records[:2]
    machine.keep(t)
    assert machine.bundle()[3:] == whole


def test_a_secret_stays_hidden_when_its_label_is_trimmed_away(machine):
    t = machine.session().turn(f"token: {SECRET}").user(f"try {SECRET}").bash(f"./go {SECRET}")
    machine.keep(t)
    del t.records[:2]
    machine.keep(t)
    assert SECRET not in str(machine.bundle())


def test_doctors_advice_mends_a_damaged_header(machine):
    machine.keep(machine.session().turn("One"))
    header, prompt = machine.bundle()
    rewrite(machine, [{**header, "type": "sessi0n"}, prompt])
    assert "--all --force" in machine.out("doctor", code=1)
    machine.run("--all", "--force")
    assert machine.bundle() == [header, prompt]


def test_a_turn_that_lost_its_start_has_each_call_once_in_its_new_spelling(machine):
    t = machine.session().user("Ship").read("a.py").bash("make\ngit push").turn("Thanks")
    machine.keep(t)
    right = machine.bundle()
    rewrite(machine, [*right[:3], {**right[3], "target": "make …"}, *right[4:]])
    del t.records[:3]
    machine.keep(t)
    assert machine.bundle()[2:4] == right[2:4]
    assert len(machine.bundle()) == len(right)


def test_a_bundle_that_has_only_a_false_prompt_goes(machine):
    machine.keep(t := machine.session().user("Start"))
    t.records[0]["message"]["content"] = "Another Claude session sent a message: done"
    machine.keep(t)
    assert machine.rows() == []


def test_the_earlier_sessions_of_a_chain_are_read_again(machine):
    machine.keep(machine.session().turn("Fix the tax"))
    machine.keep(later := machine.session(1).user(machine.out("load") + "\nGo on"))
    header, prompt = machine.bundle()
    rewrite(machine, [header, {**prompt, "prompt": "<wrapper>"}])
    assert "<wrapper>" not in machine.out("load", later.session)
