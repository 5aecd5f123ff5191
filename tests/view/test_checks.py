"""The view says how each check ended, and what no check has seen."""

import pytest

from fixtures.rollouts import Rollout
from projector import Action, project, render_view

FAILURE = "FAILED test_tax - assert 5 == 7\n1 failed"


def unchecked(view):
    return "".join(line for line in view.splitlines() if "not checked" in line)


def test_each_check_since_the_last_edit_has_its_closing_line(view_of, t):
    t.edit("a.py").bash("pytest", FAILURE, error=True).bash("ruff check", "All checks passed!")
    view = view_of(t)
    assert "[failed] pytest → FAILED test_tax - assert 5 == 7 ⏎ 1 failed" in view
    assert "[ok] ruff check → All checks passed!" in view


def test_a_check_that_was_repeated_shows_only_its_last_run(view_of, t):
    view = view_of(t.bash("pytest", FAILURE, error=True).bash("pytest", "9 passed"))
    assert "test_tax" not in view


def test_the_same_check_in_another_folder_hides_nothing(view_of, t):
    t.bash("cd api && npm test", FAILURE, error=True).bash("cd web && npm test")
    assert "[failed] cd api && npm test" in view_of(t)


def test_a_failure_from_before_the_last_edit_says_so(view_of, t):
    t.bash("pytest", FAILURE, error=True).edit("a.py").bash("ruff check")
    assert "- Before the last edit, L2: [failed] pytest" in view_of(t)


def test_an_old_failure_goes_once_its_program_has_done_better(view_of, t):
    t.bash("npm run lint:fix", FAILURE, error=True).edit("a.js").bash("npm run lint")
    assert "[failed]" not in view_of(t)


def test_with_no_source_for_a_verdict_the_last_line_is_quoted(view_of, t):
    assert "- L2: make | head → cc -c a.c" in view_of(t.bash("make | head", "cc -c a.c"))


def test_a_call_that_the_client_did_not_make_is_no_failed_check(view_of, t):
    t.bash("pytest", "<tool_use_error>Sibling tool call errored</tool_use_error>", error=True)
    assert "[failed]" not in view_of(t)


def test_the_output_of_a_check_in_the_background_counts(view_of, t):
    t.start("Bash", command="pytest | tail").result(toolUseResult={"backgroundTaskId": "b1"})
    ended = {"task": {"task_id": "b1", "status": "completed", "exitCode": 0}}
    t.start("TaskOutput", task_id="b1").result(f"<output>{FAILURE}</output>", toolUseResult=ended)
    assert "[failed] pytest → FAILED test_tax" in view_of(t)


def test_a_check_that_a_script_starts_and_a_poll_sees_end(machine):
    t = Rollout(cwd=str(machine.project), paginated=False).user("Fix it")
    t.script('tools.exec_command({cmd: "go test ./..."})')
    t.output('Script completed\nOutput:\n{"session_id": 41, "output": ""}')
    t.call("write_stdin", session_id=41).output("Process exited with code 0\nOutput:\nok shop 1.0s")
    assert "[ok] go test ./... → ok shop 1.0s" in render_view(project(t.write(machine.codex)))


def test_the_persons_own_run_counts(view_of, expired_view_of, t):
    t.edit("a.py").user("<bash-input>pytest</bash-input>")
    t.user("<bash-stdout>9 passed</bash-stdout><bash-stderr></bash-stderr>")
    for view in (view_of(t), expired_view_of(t)):
        assert "[ok] pytest" in view
        assert not unchecked(view)


@pytest.mark.parametrize(
    ("command", "output", "told"),
    [
        ("pytest | tail", FAILURE, "- [failed] pytest\n"),
        ("pytest | tail", "9 passed", "- [ok] pytest\n"),
        ("pytest | tail", "collecting", "- pytest\n"),
        ("git push 2>&1 | tail", "error: failed to push some refs", "- [failed] git push\n"),
    ],
)
def test_a_verdict_outlives_the_transcript(expired_view_of, t, command, output, told):
    assert told in expired_view_of(t.bash(command, output))


def test_a_bundle_from_before_verdicts_claims_no_pass(machine, t):
    bundle = project(path := machine.file(t))
    path.unlink()
    bundle.entries += [Action(tool="Bash", target="pytest"), Action(tool="Bash", target="git push")]
    assert "[ok]" not in render_view(bundle)


def test_a_check_in_powershell_counts(view_of, t):
    assert not unchecked(view_of(t.edit("a.py").call("PowerShell", command="pytest")))


def test_lint_after_an_edit_does_not_pass_for_tests(view_of, t):
    view = view_of(t.bash("pytest", "3 passed").edit("a.py").bash("ruff check"))
    assert "Before the last edit, L2: [ok] pytest → 3 passed" in view


@pytest.mark.parametrize(
    "then",
    [
        lambda t: t.edit("a.py"),
        lambda t: t.bash("sed -i s/1/2/ a.py"),
        lambda t: (
            t.edit("a.py")
            .start("Bash", command="pytest")
            .result(toolCallEnded="stopped_during_run")
        ),
        lambda t: t.edit("a.py").bash("git stash && pytest; git stash pop"),
        lambda t: t.edit("a.py").bash("scripts/check-setup.sh --print-paths"),
    ],
)
def test_an_edit_that_no_check_has_seen_is_named(view_of, t, then):
    assert unchecked(view_of(then(t.edit("b.py").bash("pytest")))).endswith(": a.py")


@pytest.mark.parametrize(
    "then",
    [
        lambda t: t.edit("CHANGELOG.md"),
        lambda t: t.call("Write", file_path="/tmp/probe.py"),
        lambda t: t.edit("a.py").bash("git commit -am Fix"),
    ],
)
def test_prose_a_scratch_file_and_what_a_hook_may_have_checked_are_not(view_of, t, then):
    assert not unchecked(view_of(then(t.bash("pytest"))))


def test_a_check_is_not_answered_with_the_end_of_a_file_that_the_call_also_showed(view_of, t):
    view = view_of(t.bash("gofmt -l .; cat notes.txt", "the last line of the notes"))
    assert "last line of the notes" not in view
