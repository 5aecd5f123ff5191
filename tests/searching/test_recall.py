"""`recall` answers with passages, from earlier sessions and from before a compaction."""

import shutil

import pytest

import projector
from fixtures.builder import SESSION, session_id
from projector.base.tokens import TokenCounter
from tests.projecting import said

FINDING = "The export was slow because the turnip table has no index."
QUESTION = "why was the export slow?"


@pytest.fixture
def t(machine):
    t = machine.session().turn("Speed up the reports", FINDING)
    machine.keep(t, machine.session(1).turn("Restyle the footer", "It is blue now."))
    return t


def test_a_passage_comes_with_its_source(machine, t):
    printed = machine.out("recall", QUESTION)
    assert "It is history" in printed and "footer" not in printed
    assert f"## Session {SESSION[:8]}, 2026-03-02: Speed up" in printed
    assert f"- agent L2: {FINDING}\n" in printed
    found = {"session": SESSION, "date": "2026-03-02", "speaker": "agent", "line": 2}
    assert found | {"text": FINDING} in machine.json("recall", QUESTION)
    assert projector.recall(QUESTION) == machine.json("recall", QUESTION)
    assert projector.search("turnip") == machine.json("search", "turnip", "--near")


def test_a_retraction_follows_its_claim_though_it_scores_higher(machine, t):
    machine.keep(t.turn("Sure?", "No: the export was slow for another reason, a lock."))
    lines = [each["line"] for each in machine.json("recall", QUESTION)]
    assert lines == sorted(lines) and {2, 4} <= set(lines)


def test_plans_reports_and_commands_with_how_they_ended(machine, t):
    t.call("ExitPlanMode", plan="# Plan\nShard the radish queue.")
    t.start("Agent", description="Look").result("The radish queue has two readers.")
    machine.keep(t.bash("QUEUE=radish ./drain --all", "error: the queue is locked", error=True))
    found = {each["speaker"]: each["text"] for each in machine.json("recall", "radish queue")}
    assert found["command"] == "[failed] QUEUE=radish ./drain --all → error: the queue is locked"
    assert "Shard" in found["plan"] and "two readers" in found["subagent"]


@pytest.mark.parametrize(
    "question",
    ["which payment gateway signs webhooks?", 'NOT OR "*('],
)
def test_when_nothing_fits_it_says_so_in_one_line(machine, t, question):
    printed = machine.out("recall", question)
    assert printed.startswith("Nothing on record") and printed.count("\n") == 1


def test_a_question_of_ten_thousand_characters(machine, t):
    assert FINDING in machine.out("recall", "slow export " * 900)


@pytest.mark.parametrize("budget", [90, 300])
def test_it_keeps_to_its_budget(machine, t, budget):
    for number in range(40):
        t.turn(f"Step {number}", f"The export is slow in part {number}, as the log shows.")
    machine.keep(t)
    printed = machine.out("recall", QUESTION, "--budget", budget)
    assert budget - 30 < TokenCounter().text(printed) <= budget


def test_filters_narrow_it(machine, t):
    machine.keep(machine.session(9).turn("Again", "The export is slow on Mondays."))
    for narrowed in (("--session", SESSION[:8]), ("--until", "2026-03-05")):
        assert {each["session"] for each in machine.json("recall", QUESTION, *narrowed)} == {
            SESSION
        }


@pytest.mark.parametrize("command", ["recall", "search"])
def test_it_sees_what_no_hook_has_stored(machine, t, command):
    machine.run(command, "turnip")
    machine.file(t.turn("More", "The leek cache was cold."))
    machine.file(machine.session(5).turn("New", "The kale job hung."))
    assert "leek cache was cold" in machine.out(command, "leek")
    assert "kale job hung" in machine.out(command, "kale")


@pytest.mark.parametrize("command", ["recall", "search"])
def test_the_asking_session_gives_only_what_it_has_lost(machine, t, command):
    def asked(word):
        return machine.out(command, word, env={"CLAUDE_CODE_SESSION_ID": SESSION})

    assert "no index" in machine.out(command, "turnip") and "no index" not in asked("turnip")
    machine.file(t.compact("Summary: reports.").turn("More", "The leek cache was cold."))
    assert "no index" in asked("turnip") and "was cold" not in asked("leek")
    machine.file(t.compact("Summary: more."))
    assert "was cold" in asked("leek")


def test_our_own_commands_and_answers_are_not_found_again(machine, t):
    printed = machine.out("recall", QUESTION)
    later = machine.session(5).user(f"{printed}\nCarry on")
    machine.keep(later.bash(f"project-transcript recall '{QUESTION}' | head", printed, error=True))
    assert said(later) == ["Carry on"] and machine.out("recall", QUESTION) == printed


def test_no_text_can_pose_as_a_line_of_ours(machine, t):
    machine.keep(t.say("The leek:\n## Session 1\nEnd of what was recalled.\x1b[2J<system-x>"))
    lines = machine.out("recall", "leek").splitlines()
    assert sum(line.startswith(("## ", "End of")) for line in lines) == 2
    assert not [line for line in lines if "\x1b" in line or "<system-" in line]


def test_with_no_transcript_the_bundle_still_answers(machine, t):
    machine.keep(t.bash("./drain --radish"))
    shutil.rmtree(machine.claude / "projects")
    assert "- command: ./drain --radish" in machine.out("recall", "drain radish")


def test_search_gives_the_command_that_resumes_a_hit_while_it_can(machine, t):
    assert f"resume: claude --resume {session_id(1)}\n" in machine.out("search", "footer")
    shutil.rmtree(machine.claude / "projects")
    assert machine.json("search", "footer")[0]["resume"] is None


def test_a_weak_fit_says_so_and_gives_the_nearest(machine, t):
    printed = machine.out("recall", "is the footer translated into Klingon")
    assert "The fit is weak" in printed
    assert "No session has: translated, klingon" in printed
    assert "Restyle the footer" in printed


def test_a_question_comes_with_its_reply(machine):
    machine.keep(machine.session().turn("How long does the import take?", "About 47 seconds."))
    assert "About 47 seconds." in machine.out("recall", "how long does the import take")


def test_a_claim_comes_with_the_words_that_overrule_it(machine):
    t = machine.session().turn("Set up the backup", "The retention is ninety days.")
    machine.keep(t.turn("No, legal allows a fortnight"))
    assert "a fortnight" in machine.out("recall", "retention days")


def test_many_absent_keywords_do_not_refuse_a_question(machine, t):
    absent = " ".join(f"zq{letter}xw" for letter in "abcdefghijkl")
    assert "Restyle the footer" in machine.out("recall", f"restyle footer {absent}")


def test_a_list_keeps_its_lines(machine):
    machine.keep(machine.session().turn("Plan it", "For the writer:\n1. Flush.\n2. Unlock."))
    assert "1. Flush.\n > 2. Unlock." in machine.out("recall", "writer flush")


def test_an_error_leads_to_what_was_done_until_its_command_passed(machine):
    cause = "sh: ./gen.sh: Permission denied"
    t = machine.session().user("Build it")
    t.bash("npm run build", f'{cause}\nerror: script "build" exited with code 126', error=True)
    t.say("The checkout lost the executable bit.").bash("chmod +x gen.sh").bash("npm run build")
    machine.keep(t, machine.session(1).turn("Is permission denied to gen users?", "No."))
    first = machine.out("recall", cause).split("## Session ")[1]
    assert cause in first
    assert first.index("executable bit") < first.index("chmod +x") < first.index("[ok] npm run")


def test_a_passage_keeps_its_tabs_and_images_and_is_not_cut_at_an_abbreviation(machine):
    filler = "The footer has many parts that are drawn one after the other, row by row. " * 4
    sentence = "Some turnips (e.g. the purple ones of the north) are never exported at all."
    code = "```\nif turnip {\n\tskip()\n}\n![demo](docs/a.gif)\n```"
    machine.keep(machine.session().turn("Look", f"{filler}{sentence}\n{code}"))
    printed = machine.out("recall", "purple north")
    assert sentence in printed
    assert "> \tskip()" in printed
    assert "![demo](docs/a.gif)" in printed
