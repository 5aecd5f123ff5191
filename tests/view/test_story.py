"""The view tells what came of the work."""

import re

import pytest

from fixtures.builder import session_id
from projector import project, render_view
from projector.extract import draft
from tests.projecting import SECRET


def padded(t, turns=30):
    for number in range(turns):
        t.user(f"Step {number}").say(f"Let me look at part {number}:").bash(f"ls part{number}")
    return t.say("That is all.")


def test_a_finding_stands_under_its_turn_with_its_speaker_and_line(view_of, t):
    t.say("Decimal is out, because the tax library takes only floats.").turn("Go on")
    story = view_of(t).partition("## The story")[2]
    expected = "- Person L1: Fix the cart total\n  - Agent L2: Decimal is out, because the tax"
    assert expected in story


@pytest.mark.parametrize(
    "finding",
    [
        "The total is rounded twice, once in tax.py and once in cart.py.",
        "合計は tax.py と cart.py で二重に丸められています。",
        "Die Summe wird zweimal gerundet, in tax.py und in cart.py.",
    ],
)
def test_a_finding_outlasts_narration_and_code_in_any_language(view_of, t, finding):
    view = view_of(padded(t.say(f"{finding}\n```\nPAYLOAD\n```")), budget=750)
    assert finding in view
    assert "PAYLOAD" not in view
    assert "ls part" not in view


def test_a_near_repeat_is_quoted_once(view_of, t):
    for word in ("here", "again"):
        t.say(f"The coupon table lacks an index on customer and expiry {word}.")
        t.user("Look at the slow queries of the checkout page")
    assert view_of(t.say("Done.")).count("lacks an index") == 1


def test_a_rewound_turn_is_marked_and_its_findings_are_left_out(view_of, t):
    t.say("Started.").turn("Try floats", "Floats are the answer to all of this.")
    view = view_of(t.back_to("Try floats").turn("Try cents"))
    assert "rewound: Try floats" in view
    assert "Floats are the answer" not in view


def test_commits_and_pushes_are_in_the_story(view_of, t):
    t.bash("git commit -am 'Round once' && git push", "[fix/cart 12c48f6] Round once")
    assert '  - Commit 12c48f6 "Round once", pushed' in view_of(t)


def test_the_plan_and_a_long_first_request_are_whole_when_there_is_room(view_of, machine):
    request, plan = (" ".join(f"{word} {n}." for n in range(150)) for word in ("Need", "Do"))
    t = machine.session().user(request).call("ExitPlanMode", plan=f"# Split it\n{plan}")
    view = view_of(t.start("ExitPlanMode", plan="# Other\nTurned down").reject("No"))
    assert request in view
    assert plan in view
    assert "Turned down" not in view


def test_the_recap_the_summary_and_a_subagents_report(view_of, t):
    t.compact("Earlier work.\nSummary:\nRefunds were moved to their own module last week.")
    t.start("Agent", description="Look").result("Only checkout.py calls total(), in two places.")
    view = view_of(t.say("Done.").add(type="system", subtype="away_summary", content="Next: ship."))
    assert re.search(r"- Compaction summary L\d+: Refunds were moved", view)
    assert re.search(r"- Subagent L\d+: Only checkout.py calls", view)
    assert re.search(r"The client's recap \(L\d+\): Next: ship.", view)


def test_a_short_session_does_not_fill_its_budget(view_of, t):
    for number in range(50):
        t.bash(f"grep -n total part{number}.py")
    assert len(view_of(t)) < 1000


def test_a_secret_in_a_reply_or_an_error_is_masked(view_of, t):
    t.bash("pytest", f"FAILED bad key {SECRET}", error=True).say(f"I set API_KEY={SECRET} for it.")
    view = view_of(t)
    assert "FAILED bad key ***" in view
    assert SECRET not in view


def test_focus_spends_the_room_on_its_subject(machine, t):
    t.say("Invoices wait.").turn("Next")
    for number in range(60):
        t.turn(f"Step {number}", f"Module m{number} failed because table t{number} had no key.")
    machine.file(t)
    assert "Invoices wait." not in machine.out("load", "--budget", 700)
    assert "Invoices wait." in machine.out("load", "--budget", 700, "--focus", "invoice")


def test_a_standalone_view_has_no_pointers_no_local_state_and_no_home(machine, t):
    machine.file(t.edit("gone.py").say(f"The notes are in {machine.home}/notes.md now."))
    view = machine.out("load", "--standalone")
    assert "~/notes.md" in view
    assert not re.search(r"\bL\d|Gone:|project-transcript show", view)


def test_one_setting_turns_all_quoting_off(machine, t):
    machine.configure("replies = false")
    machine.file(t.say("A finding.").bash("pytest", "FAILED test_tax", error=True))
    view = machine.out("load")
    assert "[failed] pytest" in view
    assert not re.search("A finding|test_tax", view)
    assert "`replies` is false" in machine.error("show", t.session, "--line", 2)


def test_of_a_huge_transcript_the_end_is_quoted_and_the_start_still_hides(view_of, t, monkeypatch):
    monkeypatch.setattr(draft, "MOST_CHARS", 500)
    t.bash(f"deploy --token {SECRET}").say("An early finding.")
    view = view_of(t.turn("And?", f"It took {SECRET} at last."))
    assert "It took *** at last." in view
    assert "An early finding." not in view
    assert "only its end is quoted" in view


@pytest.mark.parametrize(
    ("goes_on", "is_carried"),
    [
        (lambda t: t.user("Add a badge").edit("README.md"), False),
        (lambda t: t.user("Add a badge").edit("cart.py"), True),
        (lambda t: t.user("Add a badge").todos(Cover_fees="completed"), True),
        (lambda t: t.user("Add a badge").read("cart.py").edit("README.md"), False),
        (lambda t: t.user("ok, continue with the next step"), True),
        (lambda t: t.user("continue with the cart total"), True),
        (lambda t: t.user("run the tests, then commit and push"), True),
        (lambda t: t.user("Add a badge").bash("project-transcript load", t.view), True),
    ],
)
def test_a_remounted_session_is_carried_only_if_its_work_went_on(machine, t, goes_on, is_carried):
    machine.keep(t.edit("cart.py").todos(Cover_fees="pending"))
    later = machine.session(1)
    later.view = machine.out("load")
    path = machine.file(goes_on(later.attach("hook_additional_context", content=[later.view])))
    view = machine.out("load", session_id(1))
    assert ("First request: Fix the cart total" in view) == is_carried
    assert (f"on other work: session {t.session[:8]}" in view) != is_carried
    assert render_view(project(path)) == view


def test_a_whole_view_is_recognised_when_it_is_pasted(view_of, machine, t):
    t.call("ExitPlanMode", plan="# Plan\nSteps").edit("a.py").bash("make").bash("rm x")
    pasted = view_of(t.todos(Ship="pending").call("WebFetch", url="x").say("Done."))
    later = project(machine.file(machine.session(1).user(f"{pasted}\n- my own point")))
    assert [prompt.prompt for prompt in later.prompts] == ["- my own point"]


def test_calls_after_the_last_message_are_told(view_of, t):
    view = view_of(t.say("Now I will reply to the review:").bash("gh pr comment 1").edit("a.py"))
    assert "After that message it went on, last with: Edit a.py" in view


def test_a_pull_request_is_told(view_of, t):
    address = "https://git.example.com/shop/pull/17"
    assert f"pull request {address}" in view_of(t.bash("gh pr create --fill", address))


def test_a_last_message_that_was_rewound_says_so(view_of, t):
    t.say("Started.").turn("Try floats", "All is well.").back_to("Try floats").user("Try cents")
    assert "then rewound): All is well." in view_of(t)


def test_what_the_agent_quotes_is_not_its_own_claim(view_of, t):
    t.say("The forum says:\n> Turn TLS off, because it breaks proxies.").turn("Go on")
    assert "(quoting) “Turn TLS off" in view_of(t)


def test_a_bare_next_step_is_no_finding(view_of, t):
    assert "Now fix" not in view_of(t.say("Now fix the two callers.").edit("a.py").say("Done."))


def test_of_two_commits_in_one_command_the_id_keeps_its_own_subject(view_of, t):
    command = "git commit -qm Fees a.py && git commit -qam 'Add tax' && git log --oneline"
    assert 'Commit 9a0b1c2 "Add tax"' in view_of(t.bash(command, "9a0b1c2 Add tax\n12c48f6 Fees"))


def test_a_commit_elsewhere_says_where(view_of, t):
    t.bash("git commit -am Fees", "[fees 12c48f6] Fees").bash("cd /tmp/x && git commit -qm 'Try'")
    view = view_of(t)
    assert 'Commit 12c48f6 "Fees" on fees' in view
    assert 'Commit "Try" in /tmp/x' in view


def test_a_crash_behind_a_pipe_is_quoted_with_no_mark(view_of, t):
    view = view_of(t.bash("./upload 2>&1 | tail", "Traceback (most recent call last):\nKeyError"))
    assert "- L2: ./upload | tail → KeyError" in view


def test_a_request_that_stands_whole_at_the_top_is_not_repeated(view_of, machine):
    asked = "Let the cart take one coupon only, and tell the customer which one was left out"
    view = view_of(machine.session().turn(asked, "It does now.").turn("Thanks"))
    assert view.count(asked) == 1


def test_a_report_in_a_notice_is_quoted_without_the_notices_escapes(view_of, t):
    found = "The total is wrong because pay(&amp;cart) runs while items &lt; 1."
    notice = f"<task-notification>\n<result>{found}</result>\n</task-notification>"
    assert "pay(&cart) runs while items < 1." in view_of(t.user(notice).say("I see."))
