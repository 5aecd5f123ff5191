"""Calls are shortened, joined to their outcomes and folded, without a change of meaning."""

import pytest

from fixtures.builder import CWD, Transcript
from tests.projecting import bundle, did


def opened(**options):
    return Transcript(**options).user("Start")


@pytest.mark.parametrize(
    ("command", "kept"),
    [
        (f"cd {CWD} && make", "make"),
        (f'cd "{CWD}"; make', "make"),
        ("cd ~/shop && make", "make"),
        (f"cd {CWD}/web && make", "cd web && make"),
        (f"cd {CWD}", "cd ."),
        (f"ls {CWD}-old {CWD}/src", f"ls {CWD}-old src"),
        ("# why\nmake 2>&1 | tail -n 20", "make"),
        ("make | head -5 | wc -l", "make | head -5 | wc -l"),
        ("make | tail -f", "make | tail -f"),
        ("echo 'a # b | head' 2>/dev/null", "echo 'a # b | head'"),
        ("make \\\n  all\nmake test", "make all; make test"),
        ("for f in *; do\n  rm $f\ndone", "for f in *; do rm $f; done"),
        ("python - <<EOF\nimport os\nprint(1)\nEOF\ngit push", "python - <<EOF import os …; git push"),
        ("# only a comment", "# only a comment"),
    ],
)
def test_a_command_loses_only_waste(command, kept):
    assert did(opened().bash(command)) == [f"Bash {kept}"]


def test_a_long_chain_keeps_the_opening_of_its_last_command():
    (action,) = bundle(opened().bash(f"git commit -m '{'words ' * 80}' && git push origin main")).actions
    assert len(action.target) <= 200 and action.target.endswith("&& git push origin main")


def test_windows_paths_are_relative_too():
    t = opened(cwd="C:\\Users\\dev\\shop").call("Read", file_path="c:\\Users\\dev\\shop\\src\\a.py")
    assert did(t.bash("cd /c/Users/dev/shop && make")) == ["Read src/a.py", "Bash make"]


def test_a_repeated_command_stands_where_it_last_ran_with_its_last_outcome():
    t = opened().bash("pytest").edit("a.py").bash("pytest", error=True)
    assert did(t) == ["Edit a.py", "Bash pytest ×2 failed"]


def test_a_pipe_that_hides_the_status_does_not_turn_a_failure_into_a_success():
    assert did(opened().bash("make", error=True).bash("make | tail")) == ["Bash make failed", "Bash make | tail"]


def test_commands_that_were_cut_to_the_same_text_keep_their_own_outcomes():
    t = opened().bash(f"echo {'x' * 300} 1", error=True).bash(f"echo {'x' * 300} 2")
    assert [action.status for action in bundle(t).actions] == ["failed", ""]


def test_reads_fold_over_the_session_and_edits_over_a_turn():
    t = opened().read("a.py").edit("a.py").edit("a.py").user("More").read("a.py").edit("a.py")
    assert did(t) == ["Read a.py", "Edit a.py ×2", "Edit a.py"]


def test_an_outcome_may_come_before_its_call():
    prompt, call, result = opened().bash("make", error=True).lines()
    assert did(prompt + result + call) == ["Bash make failed"]


def test_a_task_call_that_failed_changes_nothing():
    t = opened().todos(ship="pending").start("TodoWrite", todos=[{"content": "other"}]).result(error=True)
    assert [task.task for task in bundle(t).tasks] == ["ship"]


def test_a_rejected_plan_is_not_the_plan():
    t = opened().call("ExitPlanMode", plan="# First").start("ExitPlanMode", plan="# Second").reject()
    assert bundle(t).header.plan == "First"


def test_the_objective_is_the_first_prompt_that_states_work():
    t = Transcript().slash("model").turn("Hi there!").user("<bash-input>ls</bash-input>").turn("Fix\nit " + "x" * 200)
    objective = bundle(t).header.objective
    assert objective.startswith("Fix it x") and len(objective) == 120
