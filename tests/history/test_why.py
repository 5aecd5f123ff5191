"""`why` leads from a commit or a line to its prompt, and says how it knows."""

import re

import pytest

from fixtures.builder import SESSION, Transcript, session_id
from tests.projecting import SECRET

ASKED = "Coupons must never stack"


@pytest.fixture
def commit(machine, monkeypatch):
    def commit(subject, *more, at="2026-03-02T09:14:35Z", **files):
        for name in ("GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"):
            monkeypatch.setenv(name, at)
        for name, text in files.items():
            (machine.project / f"{name}.py").write_text(text)
        machine.git("add", "--all")
        machine.git("commit", "--allow-empty", "-m", subject, *more)
        return machine.git("rev-parse", "HEAD").strip()

    machine.git("init")
    commit("Start", at="2026-03-01T09:00:00Z", cart="one\ntwo\nthree\nfour\n", tax="rate\n")
    return commit


@pytest.fixture
def t(machine):
    t = machine.session().turn(ASKED, "I keep the larger one, because coupons must not stack.")
    return t.edit("cart.py").user("commit it")


def first(machine, *target):
    found = machine.json("why", *target)[0]
    return found["session"], found["prompt"], found["how"]


def test_by_the_id_that_the_sessions_call_printed(machine, commit, t):
    made = commit("Stop stacking", cart="one\nTWO\nthree\nfour\n")
    machine.keep(t.bash("git commit -F message", f"[main {made[:7]}] Stop stacking"))
    for target in (made[:9], "HEAD", "cart.py", "cart.py:2", "cart.py:L2-2"):
        assert first(machine, target) == (SESSION, ASKED, "id")
    printed = machine.out("why", "cart.py:1-3")
    assert f"{made[:7]} 2026-03-02 Stop stacking" in printed and f"person L1: {ASKED}" in printed
    assert "agent L2: I keep the larger one" in printed
    assert "Nothing on record" in printed


def test_by_its_subject_and_time_after_a_rebase_or_in_a_squash(machine, commit, t):
    machine.keep(t.bash("git commit -qam 'Stop coupons from stacking'"))
    rebased = commit("Stop coupons from stacking", cart="a\n")
    later = "2026-03-09T09:00:00Z"
    squashed = commit("Coupons (#7)", "-m", "* Stop coupons from stacking", at=later, tax="b\n")
    namesake = commit("Stop coupons from stacking", at=later, tax="c\n")
    assert first(machine, rebased) == (SESSION, ASKED, "subject")
    assert first(machine, squashed)[::2] == (SESSION, "subject")
    assert machine.json("why", namesake) == []
    assert machine.json("search", rebased)[0]["prompt"] == ASKED


def test_a_commit_by_hand_is_a_guess_and_may_be_shared(machine, commit, t):
    machine.keep(t, machine.session(1).user("Round the tax down").edit("tax.py"))
    both = commit("Prices", at="2026-03-04T09:00:00Z", cart="a\n", tax="b\n")
    found = {(each["session"], each["how"]) for each in machine.json("why", both)}
    assert found == {(SESSION, "files"), (session_id(1), "files")}
    assert first(machine, "tax.py:1")[1] == "Round the tax down"
    assert "a guess" in machine.out("why", both) and machine.json("search", both) == []
    assert machine.json("why", commit("More", at="2026-03-05T09:00:00Z", cart="c\n")) == []


def test_a_line_across_a_rename_and_one_that_is_not_committed(machine, commit, t):
    machine.keep(t, machine.session(5).user("Round the tax down").edit("tax.py"))
    commit("Stop stacking", cart="one\nTWO\nthree\nfour\n")
    machine.git("mv", "cart.py", "./-basket.py")
    commit("Rename", at="2026-03-04T09:00:00Z")
    (machine.project / "tax.py").write_text("lower\n")
    assert ASKED in machine.out("why", "--", "-basket.py:2")
    (found,) = machine.json("why", "tax.py:1")
    assert (found["prompt"], found["commit"]) == ("Round the tax down", None)


def test_a_file_of_the_same_name_in_another_folder_is_no_evidence(machine, commit):
    machine.keep(machine.session().user(ASKED).edit("old/cart.py"))
    assert machine.json("why", commit("By hand", cart="a\n")) == []


def test_a_file_that_only_a_command_changed(machine, commit):
    machine.keep(machine.session().user("Raise the tax rate").bash("sed -i s/1/2/ tax.py"))
    assert first(machine, commit("By hand", tax="2\n")) == (SESSION, "Raise the tax rate", "files")


@pytest.mark.parametrize("redo", ["git commit --amend", "git reset --soft HEAD~ && git commit"])
def test_a_commit_gives_way_to_the_one_that_took_its_place(machine, commit, t, redo):
    made = commit("Stop stacking", cart="a\n")
    t.bash("git commit -am wip", "[main 1234567] wip").user("give that commit a better message")
    machine.keep(t.bash(f"{redo} -m Stop", f"[main {made[:7]}] Stop"))
    assert first(machine, made) == (SESSION, ASKED, "id")
    assert machine.json("search", "--file", "cart.py")[0]["commit"] == made[:7]


@pytest.mark.parametrize(
    ("target", "cause"),
    [
        ("cart.py:9", "has 4 lines, and no line 9"),
        ("cart.py:3-2", "no lines 3 to 2"),
        ("gone.py:1", "there is no file"),
        ("deadbeef", "is no commit, and no file"),
        ("--output=x", "is no commit, and no file"),
        ("../elsewhere.py", "outside the repository"),
        (".", "outside the repository|is a folder"),
    ],
)
def test_a_bad_target_gets_one_line(machine, commit, target, cause):
    said = machine.error("why", "--", target)
    assert re.search(cause, said) and said.count("\n") == 1


def test_outside_a_repository(machine):
    assert "in no repository" in machine.error("why", "cart.py")


def test_a_subject_is_masked(machine, commit, t):
    machine.keep(t)
    commit(f"Set DB_PASSWORD={SECRET}", cart="a\n")
    assert "Set DB_PASSWORD=***" in machine.out("why", "HEAD")
    assert SECRET not in machine.out("why", "HEAD", "--json")


def test_a_subject_counts_only_in_the_turn_at_whose_time_it_was_committed(machine, commit):
    t = machine.session().user(ASKED).bash("git commit -qam 'Tidy the whole cart'")
    for day in (1, 5):
        t.records += Transcript(SESSION, str(machine.project), day=day).turn("Go on").records
    machine.keep(t)
    namesake = commit("Tidy the whole cart", at="2026-03-05T09:14:10Z", tax="c\n")
    assert machine.json("why", namesake) == []


def test_a_rejected_edit_is_no_evidence(machine, commit):
    machine.keep(machine.session().user(ASKED).start_edit("cart.py").reject())
    assert machine.json("why", commit("By hand", cart="a\n")) == []


def test_search_and_why_name_the_same_prompt_for_a_commit(machine, commit):
    made = commit("Stop stacking", cart="a\n")
    t = machine.session().user(ASKED).edit("cart.py").user("Reword the notes on refunds")
    machine.keep(t.edit("notes.md").bash("git commit -a", f"[main {made[:7]}] Stop stacking"))
    assert machine.json("why", made)[0]["prompt"] == ASKED
    assert machine.json("search", made[:7])[0]["prompt"] == ASKED


FEE, CAP = "fee = weight * rate_per_kilo", "fee = min(fee, most_that_we_charge)"


@pytest.fixture
def two_turns(machine):
    t = machine.session().user("Charge shipping by weight").edit("cart.py", FEE)
    t.edit("cart.py", "unrelated = 'second edit'")
    return t.user("Put a ceiling on the shipping fee").edit("cart.py", CAP)


def test_a_line_leads_to_its_own_turn_across_a_rename_and_new_indentation(
    machine, commit, two_turns
):
    path = machine.file(two_turns)
    machine.run("keep")
    path.unlink()
    commit("Shipping", at="2026-03-05T09:00:00Z", cart=f"{FEE}\n{CAP}\n")
    machine.git("mv", "cart.py", "basket.py")
    commit("Rename", at="2026-03-06T09:00:00Z")
    commit("Indent", at="2026-03-07T09:00:00Z", basket=f"    {FEE}\n    {CAP}\n")
    assert first(machine, "basket.py:2") == (SESSION, "Put a ceiling on the shipping fee", "lines")
    assert len(machine.json("why", "basket.py:1-2")) == 2
    assert CAP.encode() not in (machine.store / f"{SESSION}.notes.jsonl").read_bytes()


def test_a_line_with_a_secret_gets_no_fingerprint(machine):
    machine.file(machine.session().user("Connect").edit("db.py", f'DB_PASSWORD = "{SECRET}"'))
    machine.run("keep")
    assert "fingerprints" not in (machine.store / f"{SESSION}.notes.jsonl").read_text("utf-8")


def test_without_notes_the_turn_of_a_line_is_a_guess(machine, commit, two_turns):
    made = commit("Shipping", cart=f"{FEE}\n{CAP}\n")
    path = machine.file(two_turns.bash("git commit -a", f"[main {made[:7]}] Shipping"))
    machine.run(path)
    path.unlink()
    assert machine.json("why", "cart.py:2")[0]["turn_is_a_guess"]


def test_an_edit_after_the_lines_commit_is_not_called_its_author(machine, commit, two_turns):
    commit("Shipping", at="2026-03-01T10:00:00Z", cart=f"{CAP}\n")
    machine.keep(two_turns)
    assert "Its author is not on record" in machine.out("why", "cart.py:1")


@pytest.mark.parametrize(
    "target", ["HEAD", "#41", "https://example.com/a/b/pull/41", "HEAD^..HEAD"]
)
def test_a_squash_leads_back_by_its_pull_request(machine, commit, t, target):
    machine.keep(t.bash("gh pr create --fill", "https://example.com/a/b/pull/41"))
    commit("Another title (#41)", at="2026-03-09T09:00:00Z", cart="changed\n")
    assert first(machine, target) == (SESSION, ASKED, "pr")


def test_a_shallow_clones_boundary_is_not_the_author(machine, commit, t):
    machine.keep(t)
    made = commit("Stop stacking", cart="one\nTWO\n")
    (machine.project / ".git" / "shallow").write_text(f"{made}\n")
    assert "clone is shallow" in machine.out("why", "cart.py:1")


def test_a_list_of_ignored_revisions_may_be_missing(machine, commit, t):
    machine.keep(t)
    commit("Stop stacking", cart="one\nTWO\n")
    machine.git("config", "blame.ignoreRevsFile", "absent")
    assert first(machine, "cart.py:2")[:2] == (SESSION, ASKED)


def test_of_two_pull_requests_in_one_turn_each_has_its_own_commits(machine, commit, t):
    for number, name in ((41, "cart"), (42, "tax")):
        t.edit(f"{name}.py").bash("git commit -a", f"[{name} {number}00000] Mend the {name}")
        t.bash("gh pr create --fill", f"https://example.com/a/b/pull/{number}")
    machine.keep(t)
    assert [each["subject"] for each in machine.json("why", "#41")] == ["Mend the cart"]


def test_git_confirms_quiet_commits_and_each_goes_with_the_next_pull_request(machine, commit, t):
    made = {}
    for number, name in ((41, "cart"), (42, "tax")):
        made[number] = commit(f"Mend the {name} total", **{name: "new\n"})
        quiet = f"git commit -q -F - <<'EOF'\nMend the {name} total\n\nIt was off.\nEOF\nls"
        t.bash(quiet, "cart.py").bash("gh pr create -f", f"https://example.com/a/b/pull/{number}")
    machine.keep(t)
    assert [each["commit"] for each in machine.json("why", "#42")] == [made[42]]
    (day,) = machine.json("log", "--since", "2026-03-02", "--until", "2026-03-03")
    assert [each["id"] for each in day["commits"]] == [made[41][:7], made[42][:7]]
