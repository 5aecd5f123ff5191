"""A verdict comes from an exit status that nothing hid, from git, or from a closing total."""

import pytest

from projector.shell.verdicts import Status, verdict_of


@pytest.mark.parametrize(
    "command",
    [
        "pytest",
        "cd api && ruff check && pytest 2>&1",
        "ls | head; pytest && git push",
        "rtk go test ./... > log",
    ],
)
def test_an_exit_status_that_nothing_hid_decides(command):
    assert verdict_of(command, Status.OK, "error: card declined") == "passed"
    assert verdict_of(command, Status.FAILED, "") == "failed"


@pytest.mark.parametrize(
    "command",
    [
        "make | tail",
        "make || true",
        "make; git status",
        "make &",
        "ls || make",
        "if make; then echo fine; fi",
        "for n in 1 2; do make; done",
        "make && make lint 2>&1 | tail",
        "git merge release || true",
    ],
)
def test_a_hidden_exit_status_tells_nothing(command):
    assert verdict_of(command, Status.OK, "error: cannot say\ncc -c a.c") == "untold"


@pytest.mark.parametrize("command", ["pytest | grep FAIL", "pytest; ls a", "pytest && grep x a.py"])
def test_a_failure_that_may_be_another_programs_is_not_the_checks(command):
    assert verdict_of(command, Status.FAILED, "") == "untold"


@pytest.mark.parametrize(
    "total",
    [
        "=== 1 failed, 8 passed in 0.2s ===",
        " 47 pass\n 1 fail\nRan 48 tests across 3 files.",
        "Tests:       1 failed, 5 passed, 6 total",
        "FAIL\tshop/cart\t0.2s\nok  \tshop/tax\t0.1s\nFAIL",
        "test result: FAILED. 3 passed; 1 failed; 0 ignored; finished in 0.1s",
        "Failed to compile.",
        "[INFO] BUILD FAILURE",
        "Failed! - Failed: 1, Passed: 11",
        "# fail 1",
        "1 error in 0.12s",
        "✖ 1 problem (1 error, 0 warnings)",
        "9 passed\nlinting\nmake: *** [lint] Error 1",
    ],
)
def test_a_closing_total_tells_a_failure_behind_a_pipe(total):
    assert verdict_of("make test 2>&1 | tail", Status.OK, f"starting\n{total}") == "failed"


@pytest.mark.parametrize(
    "output",
    [
        "error: card declined\n 48 pass\n 0 fail\nRan 48 tests across 3 files.",
        "attempt 1 failed, retrying\n12 passed in 1.0s",
        "FAILED to connect, as it should\n14 tests, 0 failures",
        "Found 1 error (1 fixed, 0 remaining).",
        "test result: ok. 12 passed; 0 failed\ntest result: ok. 0 passed; 0 failed",
        "ok  \tshop/cart\t(cached)\n?   \tshop/cmd\t[no test files]",
        "    Finished `dev` profile [unoptimized] target(s) in 2.10s",
    ],
)
def test_a_closing_total_tells_a_pass_whatever_the_tests_log(output):
    assert verdict_of("make test 2>&1 | tail", Status.OK, output) == "passed"


@pytest.mark.parametrize(
    ("command", "output"),
    [
        ("go test ./... | grep ok", "ok  \tshop/cart\t0.2s"),
        ("go test ./... | head -1", "ok  \tshop/cart\t0.2s"),
        ("npm run check | tail", "6 passed\na.ts(3,1): error TS2304: Cannot find name"),
        ("ruff check | tail; pytest | tail", "a.py:1:1: F401\n6 passed"),
        ("go test -v ./pay", "--- SKIP: TestRefund (0.00s)\nPASS\nok  \tshop/pay\t0.01s"),
        ("go test -run X ./pay", "ok  \tshop/pay\t0.01s [no tests to run]"),
        ("pytest", "3 skipped in 0.1s"),
    ],
)
def test_a_total_that_is_not_of_the_whole_run_is_no_pass(command, output):
    assert verdict_of(command, Status.OK, output) == "untold"


@pytest.mark.parametrize(
    ("command", "output", "verdict"),
    [
        ("git push | tail", " ! [rejected]  main -> main (fetch first)", "failed"),
        ("git push | tail", "   12c48f6..9a0b1c2  main -> main", "passed"),
        ("git commit -am Fix | tail", "[main 12c48f6] Fix", "passed"),
        ("git commit -am Fix | tail", "ruff.....Failed", "untold"),
        ("git status", "On branch main\nnothing to commit, working tree clean", "clean"),
        ("git status --short", "", "clean"),
        ("git status --short shop", "", ""),
        ("git -C ../api status", "nothing to commit, working tree clean", ""),
    ],
)
def test_git_speaks_for_itself(command, output, verdict):
    assert verdict_of(command, Status.OK, output) == verdict
