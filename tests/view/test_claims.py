"""What the view says in its own voice is on record, with the transcript and without it."""

import json

import pytest

from fixtures.builder import Transcript
from fixtures.rollouts import Rollout
from projector import project

COMMITTED = "[fix/cart 12c48f6] Round once"


@pytest.fixture(params=["view_of", "expired_view_of"])
def any_view_of(request):
    return request.getfixturevalue(request.param)


def section(view, heading):
    return next((part for part in view.split("\n## ") if part.startswith(heading)), "")


def uncommitted(view):
    return section(view, "Files changed, not yet committed")


@pytest.mark.parametrize(
    "then",
    [
        lambda t: t.bash("proxy --quiet git commit -am Fix"),
        lambda t: t.bash(f"cd api; (cd /tmp && ls); cd {t.cwd} && git commit -am Fix", COMMITTED),
        lambda t: t.user("<bash-input>git commit -am Fix</bash-input>"),
        lambda t: t.bash("git status", "nothing to commit, working tree clean"),
        lambda t: t.bash("rm -f *.py"),
        lambda t: t.bash("git restore cart.py"),
    ],
)
def test_an_edit_that_the_record_tells_more_of_is_not_called_uncommitted(expired_view_of, t, then):
    assert not uncommitted(expired_view_of(then(t.edit("cart.py"))))


def test_a_commit_in_a_scratch_repository_is_not_the_projects(any_view_of, t):
    t.edit("cart.py").bash("cd /tmp/probe")
    t.envelope["cwd"] = "/tmp/probe"
    view = any_view_of(t.bash("git commit -am 'Round once'", COMMITTED))
    assert 'Commit 12c48f6 "Round once" in /tmp/probe' in view
    assert "cart.py" in uncommitted(view)


def test_every_commit_of_a_call_is_kept_in_order(machine, any_view_of, t):
    t.bash("git commit -m Fees a && git commit -m Tax b", "[m 3c1d9e2] Fees\n[m 8b7a6f5] Tax")
    (action,) = project(machine.file(t)).actions
    assert (action.commit, action.commits) == ("8b7a6f5", ("3c1d9e2", "8b7a6f5"))
    view = any_view_of(t.bash("git commit -am 'Round once'", COMMITTED))
    assert view.index("3c1d9e2") < view.index("8b7a6f5") < view.rindex("12c48f6")


def test_the_persons_own_commit_keeps_its_id(any_view_of, t):
    t.user("<bash-input>git commit -am 'Round once'</bash-input>")
    assert 'Commit 12c48f6 "Round once"' in any_view_of(t.user(f"<bash-stdout>{COMMITTED}"))


def test_a_commit_whose_outcome_a_pipe_hid_is_not_told_as_made(any_view_of, t):
    view = any_view_of(t.bash("git commit -am 'Fix' 2>&1 | tail", "ruff.....Failed"))
    assert 'Ran git commit "Fix" (outcome not confirmed)' in view


def test_commits_that_are_left_out_are_counted(view_of, t):
    for number in range(40):
        t.bash(f"git commit -am 'Page {number}'", f"[main {number:07}] Page {number}")
    view = view_of(t, budget=300)
    assert f"Left out: {40 - view.count('- Commit ')} commits" in view


def test_a_plan_approved_with_a_cleared_context_points_to_its_session(machine, t):
    plan = "# Apply coupons first\n\n1. Move the discount"
    t.start("ExitPlanMode", plan=plan).reject().user("[Request interrupted by user for tool use]")
    later = machine.session(1).user(f"Implement the following plan:\n\n{plan}")
    machine.keep(t, later)
    view = machine.out("load", t.session)
    assert f"which session {later.session[:8]} took up: Apply coupons first" in view
    assert "rejected" not in view
    assert "interrupted" not in view


def test_a_task_list_says_its_age(any_view_of, t):
    view = any_view_of(t.todos(Ship="pending").turn("Other work").turn("And more"))
    assert "as last updated 2 prompts ago" in view


def test_a_pull_request_of_an_earlier_branch_says_so(any_view_of, t):
    t.note("pr-link", prUrl="https://git.example.com/shop/pull/4").say("It is open.")
    t.envelope["gitBranch"] = "gifts"
    assert "(linked on an earlier branch, fix/cart)" in any_view_of(t.turn("Now gift cards"))


def test_codex_has_the_branch_that_git_last_named_and_its_connectors_pull_request(machine):
    address = "https://git.example.com/shop/pull/4"
    t = (
        Rollout()
        .user("Add a fee")
        .ran("git switch -c fee", output="Switched to a new branch 'fee'")
    )
    t.ran("git -C /tmp/probe status", output="On branch probe")
    t.call("mcp__git__create_pull_request", title="Fee").output(json.dumps({"url": address}))
    header = project(t.write(machine.codex)).header
    assert (header.branch, header.pr) == ("fee", address)


def test_a_review_on_the_way_is_not_the_title(machine):
    t = Rollout().user("Add a fee").event("entered_review_mode", user_facing_hint="changes")
    assert project(t.write(machine.codex)).header.title == ""


def test_an_error_of_the_api_is_no_subagents_report(view_of, t):
    t.start("Agent", description="Add the fee")
    t.result("API Error: 529 The service is overloaded.", toolUseResult={"status": "completed"})
    assert "overloaded" not in view_of(t.say("I will do it myself."))


def test_a_failed_edit_goes_once_a_command_has_changed_the_file(any_view_of, t):
    t.start_edit("pay.html").result("No such text", error=True)
    assert "Its last edit call failed: pay.html" in any_view_of(t)
    assert "last edit call" not in any_view_of(t.bash("sed -i s/Pay/Order/ pay.html"))


def test_how_things_were_run_has_their_variables_and_their_folder(view_of, t):
    t.bash("export PORT=81; cd api && DB=local pnpm dev 2>&1 | tail").bash("mkdir out")
    assert section(view_of(t), "How things").split("\n")[1:-1] == [
        "- cd api && export PORT=81; DB=local pnpm dev"
    ]


def test_fewer_tests_are_no_way_to_make_them_pass(view_of, t):
    assert "Then [ok]" not in view_of(t.bash("pytest", "1 failed", error=True).bash("pytest -k a"))


def test_what_may_have_been_left_behind(view_of, t):
    t.bash("nohup ./serve > /tmp/log &").bash("git stash push -m probe").edit("a.py")
    left = section(view_of(t.bash("git status --short", " M a.py\n?? notes.txt")), "Perhaps left")
    assert "no end on record (L2): nohup ./serve" in left
    assert "no pop on record (L4): git stash push -m probe" in left
    assert "and in no edit call (L8): notes.txt\n" in view_of(t)
    t.bash("pkill serve; git stash pop").bash("git commit -am Fix")
    assert not section(view_of(t), "Perhaps left")


def test_the_names_that_edits_define_stand_beside_their_file(view_of, t):
    t.edit("cart.py", "MOST = 9\ndef total(items):\n    PAYLOAD\ndef probe():")
    t.call("Edit", file_path=f"{t.cwd}/cart.py", old_string="def probe():", new_string="")
    view = view_of(t.edit("fee.go", "func (c *Cart) Fee() int {").edit("a.md", "class Act:"))
    assert "- ./: a.md, cart.py (+MOST +total), fee.go (+Fee)\n" in view
    assert "PAYLOAD" not in view


def test_the_issue_that_was_looked_up_is_named(view_of, t):
    t.bash("gh issue view 7", "title: Refunds skip the tax\nstate: OPEN")
    assert "gh issue view 7 → title: Refunds skip the tax" in view_of(t)


def test_a_list_stays_a_list_and_a_table_keeps_its_columns(view_of, t):
    table = "| Step | Time |\n|---|---|\n| parse the cart rows | 40 ms |"
    t.say(f"Two causes:\n- The tax is rounded twice\n- Coupons apply after shipping\n\n{table}")
    view = view_of(t.turn("Then mend both of these causes, one after the other"))
    assert "Two causes:\n    - The tax is rounded twice\n    - Coupons apply after shipping" in view
    assert "    - Step | Time\n    - parse the cart rows | 40 ms" in view


def test_a_short_answer_comes_with_what_it_chose(view_of, t):
    t.say("Ways:\n1. Round each line\n2. Round only the total\n\nWhich one?").turn("Let's do 2")
    for number in range(20):
        t.turn(f"Step {number} of the long way round", f"Table t{number} had no key k{number}.")
    view = view_of(t, budget=700)
    assert "2. Round only the total" in view


@pytest.mark.parametrize("budget", range(200, 420, 20))
def test_a_claim_never_stands_without_its_retraction(view_of, t, budget):
    t.say("The cause is the coupon cache, because stale zeppelin entries survive a reload.")
    t.user("Are you sure about that one? It makes no sense to me")
    t.say("I was wrong about that, and it is not what I said at all, as it is just as it was.")
    for number in range(8):
        t.bash("ls").say(f"Module m{number} failed because table t{number} had no key.")
    view = view_of(t, budget=budget)
    assert "zeppelin" not in view or "I was wrong" in view


def test_a_plan_that_the_work_has_gone_past_gives_up_its_room(view_of, t):
    steps = "\n".join(f"{n}. Move the rules of part_{n} behind an interface." for n in range(60))
    t.call("ExitPlanMode", plan=f"# Split it\n{steps}")
    assert "part_59" in view_of(t)
    assert "part_59" not in view_of(t.edit("a.py").bash("git commit -am Split"))


def test_a_rewritten_file_adds_only_the_names_that_it_lacked(view_of, t):
    before, after = "def total():\n", "def total():\ndef fee():\n"
    detail = {"type": "update", "originalFile": before, "content": after}
    t.start("Write", file_path="cart.py", content=after).result("ok", toolUseResult=detail)
    assert "cart.py (+fee)" in view_of(t)


def test_a_way_that_may_not_have_been_taken_is_not_how_things_run(view_of, t):
    t.bash("if [ -e dist ]; then ./serve --fast; else ./serve --slow; fi").bash("./seed --all")
    running = view_of(t).partition("## How things were run")[2].partition("##")[0]
    assert "./seed --all" in running and "serve" not in running


def test_a_stash_keeps_the_quotes_of_its_message(view_of, t):
    assert "git stash push -m 'half a fix'" in view_of(t.bash('git stash push -m "half a fix"'))


def test_a_setting_stands_once_before_a_pipe(view_of, t):
    t.bash("export PORT=81; cat seed.json | ./load --all")
    assert "- export PORT=81; cat seed.json | ./load --all\n" in section(view_of(t), "How things")


def test_a_long_command_shows_its_last_parts_and_not_their_settings(view_of, t):
    parts = [f"./step --number {n} --into /var/data/{n}" for n in range(9)]
    t.bash(" && ".join(["export TARGET=$(uuidgen | tr '[:upper:]' '[:lower:]')", *parts]))
    shown = section(view_of(t), "Other commands")
    assert "./step --number 8" in shown
    assert "./step --number 0" not in shown
    assert "export" not in shown


def test_a_long_command_that_failed_shows_each_part_that_may_be_the_cause(view_of, t):
    parts = [f"./step --number {n} --into /var/data/{n}" for n in range(7)]
    t.bash(" && ".join(parts), "Error: no room", error=True)
    assert "./step --number 0" in section(view_of(t), "Other commands")


def test_the_folder_says_that_it_is_not_here(view_of, machine):
    t = Transcript(cwd=str(machine.home / "moved")).turn("Fix the cart total")
    assert "- Folder (gone, or on another machine): " in view_of(t)
