"""The view says how each check ended, and what no check has seen."""

import pytest

from projector import project, render_view

FAILURE = "FAILED test_tax - assert 5 == 7"


@pytest.fixture
def t(machine):
    return machine.session().user("Fix the cart total")


@pytest.fixture
def view_of(machine):
    return lambda transcript: render_view(project(machine.file(transcript)))


@pytest.mark.parametrize(
    ("failed", "passed"),
    [
        ("go test ./cart/ -count=1", "go test ./... -timeout 120s"),
        ("pytest tests/test_a.py -k tax", "pytest -q --tb=short tests"),
        ("npm test", "npm run test"),
        ("ruff check a.py", "ruff check {cwd}/a.py"),
        ("cargo test --lib", "cargo test --workspace"),
    ],
)
def test_the_same_check_or_a_wider_one_settles_a_failure(view_of, t, failed, passed):
    t.bash(failed, FAILURE, error=True).bash(passed.format(cwd=t.cwd))
    assert FAILURE not in view_of(t)


@pytest.mark.parametrize(
    ("failed", "passed"),
    [
        ("go test ./cart/", "go test ./... -run TestFee"),
        ("go test ./cart/", "go test ./... -run=TestFee"),
        ("cd api && npm test", "cd web && npm test"),
        ("npm test --workspace=api", "npm test --workspace=web"),
        ("pytest", "pytest --ignore=tests/test_tax.py"),
        ("mvn test", "mvn test -Dtest=FeeTest"),
        ("cargo test --workspace", "cargo test"),
        ("docker compose exec api pytest", "docker compose exec web pytest"),
    ],
)
def test_a_check_of_other_tests_does_not(view_of, t, failed, passed):
    assert FAILURE in view_of(t.bash(failed, FAILURE, error=True).bash(passed))


@pytest.mark.parametrize(
    "output",
    [
        "./cart.go:12:2: undefined: total",
        "Failed to compile.",
        "[INFO] BUILD FAILURE",
        "Failed! - Failed: 1, Passed: 11",
        "# fail 1",
        "1 error in 0.12s",
        "✖ 1 problem (1 error, 0 warnings)",
    ],
)
def test_a_pipe_does_not_hide_a_failure(view_of, t, output):
    view = view_of(t.bash("make test 2>&1 | tail", output))
    assert f"[its output reports a failure] make test → {output}" in view


@pytest.mark.parametrize(
    ("output", "total"),
    [
        ("Found 1 error (1 fixed, 0 remaining).", "Found 1 error"),
        ("attempt 1 failed, retrying\n12 passed", "12 passed"),
        ("ok. 12 passed; 0 failed\nok. 0 passed; 0 failed", "ok. 12 passed"),
    ],
)
def test_a_pass_that_mentions_a_failure_is_a_pass(view_of, t, output, total):
    assert f"[ok] make test → {total}" in view_of(t.bash("make test", output))


def test_a_status_that_is_another_programs_is_no_verdict(view_of, t):
    assert "[piped, so unknown] make" in view_of(t.bash("make | head", "cc -c a.c"))
    assert "[unknown] pytest" in view_of(t.bash("pytest | grep FAIL", "Exit code 1", error=True))


def test_the_output_of_a_check_in_the_background_counts(view_of, t):
    t.start("Bash", command="pytest | tail").result(toolUseResult={"backgroundTaskId": "b1"})
    ended = {"task": {"task_id": "b1", "status": "completed", "exitCode": 0}}
    t.start("TaskOutput", task_id="b1").result(f"<output>{FAILURE}</output>", toolUseResult=ended)
    assert f"reports a failure] pytest → {FAILURE}" in view_of(t)


def test_a_check_in_powershell_counts(view_of, t):
    assert "not checked" not in view_of(t.edit("a.py").call("PowerShell", command="pytest"))


def test_lint_after_an_edit_does_not_pass_for_tests(view_of, t):
    view = view_of(t.bash("pytest", "3 passed").edit("a.py").bash("ruff check"))
    assert "[ok] pytest → 3 passed" in view
    assert "Edited after the tests: a.py" in view


def test_an_edit_by_sed_is_not_checked(view_of, t):
    assert "not checked: a.py" in view_of(t.bash("pytest").bash("sed -i s/1/2/ a.py"))


def test_a_check_of_the_stashed_tree_does_not_check_the_edits(view_of, t):
    t.edit("a.py").bash("git stash && pytest; git stash pop")
    assert "not checked: a.py" in view_of(t)


def test_the_clients_plan_needs_no_check(view_of, t):
    t.bash("pytest").call("Write", file_path="/home/dev/.claude/plans/fees.md")
    assert "not checked" not in view_of(t)
