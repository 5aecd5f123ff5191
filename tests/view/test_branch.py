"""`load --branch` tells of the turns on one branch, whichever sessions they were in."""

import re

from fixtures.builder import Transcript
from fixtures.rollouts import Rollout
from projector.agents.own_output import without_our_output
from projector.model.bundle import branches_of
from tests.extract.test_merge import part, stored_after
from tests.projecting import bundle

FINDING = "The total was wrong because the discount is rounded before the tax is added."


def on(transcript, branch):
    transcript.envelope["gitBranch"] = branch
    return transcript


def marks(made):
    return [prompt.branch for prompt in made.prompts]


def crossing(transcript):
    on(transcript, "main").turn("Restyle the banner", "The banner is teal now, as the guide asks.")
    transcript.user("Start on vouchers").start("Bash", command="git checkout -b vouchers")
    on(transcript, "vouchers").result().edit("voucher.py").say(FINDING).turn("Cap each voucher")
    return on(transcript, "main").user("Update the imprint").edit("imprint.html").say("Done.")


def test_a_session_that_stayed_on_one_branch_marks_no_prompt():
    assert marks(bundle(Transcript().turn("Fix the cart").turn("And the tax"))) == ["", ""]


def test_a_branch_is_marked_where_it_changes_and_on_the_turn_that_starts_it():
    assert marks(bundle(crossing(Transcript()))) == ["main", "vouchers", "", "main"]


def test_a_turn_that_commits_and_goes_back_belongs_to_the_branch_of_its_commit():
    t = on(Transcript(), "vouchers").user("Commit, then go back")
    t.bash("git commit -m Cap", "[vouchers 12c48f6] Cap")
    on(t, "main").bash("git checkout main").turn("Update the imprint")
    assert marks(bundle(t)) == ["vouchers", "main"]


def test_git_tells_the_branch_where_the_client_records_only_the_first():
    rollout = Rollout().user("Look at the cart").say("Fine.").user("Start on vouchers")
    rollout.ran("git switch -c vouchers", output="Switched to a new branch 'vouchers'")
    assert branches_of(bundle(rollout.user("Cap them"))) == ["fix/cart", "vouchers", "vouchers"]


def test_turns_keep_their_branches_when_the_transcript_grows_or_loses_its_start():
    t = crossing(Transcript())
    assert stored_after(part(t, end=2), t) == bundle(t)
    assert marks(stored_after(t, part(t, start=-4))) == ["main", "vouchers", "", "main"]


def two_sessions(machine):
    first = crossing(machine.session(1))
    last = on(machine.session(2), "vouchers").turn("Mail the vouchers")
    machine.keep(first, last, on(machine.session(3), "main").turn("Move the logo"))
    return first, last


def test_the_view_has_the_work_of_every_session_on_the_branch_and_no_other(machine):
    _, last = two_sessions(machine)
    loaded = machine.json("load", "--branch", "vouchers")
    assert loaded["session"] == last.session
    for words in ("Start on vouchers", FINDING, "voucher.py", "Mail the vouchers", "2 of its 4"):
        assert words in loaded["view"]
    assert not re.search("banner|imprint|logo", loaded["view"])


def test_every_pointer_names_its_session(machine):
    first, last = two_sessions(machine)
    view = machine.out("load", "--branch", "vouchers")
    assert set(re.findall(r"(\w*) ?\bL\d", view)) == {first.session[:8], last.session[:8]}
    session, line = re.findall(r"Agent (\w+) L(\d+): The total", view)[0]
    assert FINDING in machine.out("show", session, "--line", line)


def test_a_standalone_view_has_no_pointers(machine):
    two_sessions(machine)
    assert not re.search(r"\bL\d", machine.out("load", "--branch", "vouchers", "--standalone"))


def test_a_pasted_view_is_not_taken_for_the_persons_words(machine):
    two_sessions(machine)
    view = machine.out("load", "--branch", "vouchers")
    assert without_our_output(f"{view}Go on").strip() == "Go on"


def test_an_edit_that_was_committed_on_the_next_branch_is_not_called_uncommitted(machine):
    t = on(machine.session(), "main").user("Fix the cart").edit("cart.py").user("Branch and commit")
    machine.keep(on(t, "cart").bash("git commit -am Fix", "[cart 12c48f6] Fix"))
    assert "Files changed and committed" in machine.out("load", "--branch", "main")


def test_a_long_branch_keeps_to_its_budget_and_keeps_old_findings(machine):
    sessions = [machine.session(number) for number in range(1, 5)]
    sessions[0].turn("Why is the total wrong?", FINDING)
    for number in range(240):
        sessions[number % 4].user(f"Rename column {number} of the export, and mind the order")
        sessions[number % 4].edit("export.py")
    machine.keep(*sessions)
    loaded = machine.json("load", "--branch", "fix/cart", "--budget", "2500")
    assert loaded["tokens"] <= 2500
    assert FINDING in loaded["view"]


def test_an_unknown_branch_gets_one_line(machine):
    two_sessions(machine)
    assert len(machine.out("load", "--branch", "voucher").splitlines()) == 1
    assert machine.json("load", "--branch", "voucher")["session"] is None


def test_a_branch_does_not_go_with_a_session(machine):
    assert "--branch" in machine.run("load", "abc", "--branch", "main", code=2).stderr
