"""Calls are shortened, joined to their outcomes and folded, without a change of meaning."""

import pytest

from fixtures.builder import CWD, SESSION, Transcript
from projector.view.files import changed_files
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
        (
            "python - <<EOF\nimport os\nprint(1)\nEOF\ngit push",
            "python - <<EOF import os …; git push",
        ),
        (
            "python - <<EOF\n# don't | head\nimport os\nEOF\nls # all",
            "python - <<EOF # don't | head …; ls",
        ),
        ("cat > a <<EOF\none\nnever closed", "cat > a <<EOF one …"),
        ('grep "<<EOF" *.sh\nmake\ngit push', 'grep "<<EOF" *.sh; make; git push'),
        ("echo $((1 << bits))\nmake\ngit push", "echo $((1 << bits)); make; git push"),
        (f'cat "{CWD}/a b.py" >{CWD}/out', 'cat "a b.py" >out'),
        (f"{CWD}/deploy.sh prod && {CWD}/check.sh", "./deploy.sh prod && ./check.sh"),
        ("# only a comment", "# only a comment"),
    ],
)
def test_a_command_loses_only_waste(command, kept):
    assert did(opened().bash(command)) == [f"Bash {kept}"]


@pytest.mark.parametrize(
    "command",
    [
        f"cd /tmp && rm -rf {CWD}/out",
        f"ssh prod rm -rf {CWD}/cache",
        f"docker run -v {CWD}/data:/data app",
        f'sed -i "s|{CWD}/old|/srv|" app.ini',
        f'grep -r "{CWD}" .',
        f"PATH=/bin:{CWD}/bin make",
    ],
)
def test_a_path_stays_absolute_where_a_relative_one_would_mean_something_else(command):
    assert did(opened().bash(command)) == [f"Bash {command}"]


def test_a_path_stays_absolute_while_the_shell_is_in_another_folder():
    t = opened()
    t.envelope["cwd"] = "/srv"
    assert did(t.bash(f"cp {CWD}/a .").bash(f"cd {CWD} && rm {CWD}/a")) == [
        f"Bash cp {CWD}/a .",
        "Bash rm a",
    ]


def test_a_rejected_command_does_not_hide_the_one_that_ran():
    t = opened().bash("make migrate").start("Bash", command="make migrate").reject()
    assert did(t) == ["Bash make migrate", "Bash make migrate rejected"]


def notice(status):
    return (
        f"<task-notification>\n<task-id>b1</task-id>\n<status>{status}</status>\n"
        "</task-notification>"
    )


def looked_at(t, **detail):
    return t.start("TaskOutput").result(toolUseResult=detail)


@pytest.mark.parametrize(
    ("ending", "status"),
    [
        (lambda t: t, "unfinished"),
        (lambda t: t.user(notice("completed")), ""),
        (lambda t: t.queue("enqueue", notice("failed")), "failed"),
        (
            lambda t: t.attach(
                "queued_command", prompt=notice("killed"), commandMode="task-notification"
            ),
            "interrupted",
        ),
        (lambda t: looked_at(t, shellId="b1", status="running"), "unfinished"),
        (
            lambda t: looked_at(t, task={"task_id": "b1", "status": "completed", "exitCode": 1}),
            "failed",
        ),
        (lambda t: looked_at(t, shell_id="b1", message="Successfully killed shell"), "interrupted"),
    ],
)
def test_a_background_command_has_the_outcome_that_comes_later(ending, status):
    t = opened().start("Bash", command="npm test").result(toolUseResult={"backgroundTaskId": "b1"})
    assert [action.status for action in bundle(ending(t)).actions] == [status]


def test_a_long_chain_keeps_the_opening_of_its_last_command():
    (action,) = bundle(
        opened().bash(f"git commit -m '{'words ' * 80}' && git push origin main")
    ).actions
    assert len(action.target) <= 200 and action.target.endswith("&& git push origin main")


def test_windows_paths_are_relative_too():
    t = opened(cwd="C:\\Users\\dev\\shop").call("Read", file_path="c:\\Users\\dev\\shop\\src\\a.py")
    assert did(t.bash("cd /c/Users/dev/shop && make")) == ["Read src/a.py", "Bash make"]


def test_a_repeated_command_stands_where_it_last_ran_with_its_last_outcome():
    t = opened().bash("pytest").edit("a.py").bash("pytest", error=True)
    assert did(t) == ["Edit a.py", "Bash pytest ×2 failed"]


def test_a_pipe_that_hides_the_status_does_not_turn_a_failure_into_a_success():
    assert did(opened().bash("make", error=True).bash("make | tail")) == [
        "Bash make failed",
        "Bash make | tail",
    ]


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
    t = (
        opened()
        .todos(ship="pending")
        .start("TodoWrite", todos=[{"content": "other"}])
        .result(error=True)
    )
    assert [task.task for task in bundle(t).tasks] == ["ship"]


def test_a_rejected_plan_is_not_the_plan():
    t = (
        opened()
        .call("ExitPlanMode", plan="# First")
        .start("ExitPlanMode", plan="# Second")
        .reject()
    )
    assert bundle(t).header.plan == "First"


def test_the_objective_is_the_first_prompt_that_states_work():
    t = (
        Transcript()
        .slash("model")
        .turn("Hi there!")
        .user("<bash-input>ls</bash-input>")
        .turn("Fix\nit " + "x" * 200)
    )
    objective = bundle(t).header.objective
    assert objective.startswith("Fix it x") and len(objective) == 120


@pytest.mark.parametrize(
    ("command", "kept"),
    [
        ("# like <<EOF\nmake\ngit push --force", "make; git push --force"),
        ("cat >a <<'END.'\none\nPAYLOAD\nEND.\ngit tag v1", "cat >a <<'END.' one …; git tag v1"),
        ("cat <<-A | sort\n\tone\n\tPAYLOAD\n\tA\nls", "cat <<-A | sort one …; ls"),
        ("sh <<A 2>&1 | wc\none\nPAYLOAD\nA\ngit push", "sh <<A 2>&1 | wc one …; git push"),
        ("bash -c 'cd web\n# build it\nmake'", "bash -c 'cd web; make'"),
        ('ssh -t prod "\n# clean\nrm -r a\nls"', 'ssh -t prod "rm -r a; ls"'),
        ("x=$(ls | head -1)", "x=$(ls | head -1)"),
        ("ls | head -1 > first", "ls | head -1 > first"),
        ("if true\nthen\n  ls\nfi", "if true; then ls; fi"),
        (f"git -C {CWD}/web apply {CWD}/a.patch", f"git -C web apply {CWD}/a.patch"),
        (f"ln -s {CWD}/tool /bin/tool", f"ln -s {CWD}/tool /bin/tool"),
        (f"grep -r {CWD}/old {CWD}/src", f"grep -r {CWD}/old src"),
        (f"echo {CWD}/bin >> {CWD}/paths", f"echo {CWD}/bin >> paths"),
        ("echo 'never closed\nrm x # why", "echo 'never closed rm x # why"),
    ],
)
def test_a_command_keeps_its_meaning(command, kept):
    assert did(opened().bash(command)) == [f"Bash {kept}"]


def test_a_long_chain_keeps_its_push_before_what_only_looks():
    command = f"git add {'src/a.py ' * 30}&& git push && git status && git log && gh pr view"
    (kept,) = did(opened().bash(command))
    assert "git push" in kept


def test_powershell_is_only_put_on_one_line():
    t = opened().call("PowerShell", command="Get-Item a # why\nRemove-Item b 2>&1")
    assert did(t) == ["PowerShell Get-Item a # why Remove-Item b 2>&1"]


@pytest.mark.parametrize(
    ("given", "target"),
    [
        ({"operation": "hover", "filePath": "a.py"}, "hover a.py"),
        ({"element": "Pay button", "ref": "e2"}, "Pay button"),
        ({"issueId": "SHOP-9", "body": "PAYLOAD"}, "SHOP-9"),
        ({"timezone": "UTC", "apiKey": "PAYLOAD"}, "UTC"),
        ({"fields": [{"name": "Email", "value": "PAYLOAD"}]}, "Email"),
        ({"function": "PAYLOAD"}, "function"),
        ({"cloudId": SESSION, "space": "Shop"}, "Shop"),
        ({"name_path": "Cart/total", "relative_path": ""}, "Cart/total"),
        ({"paths": ["a.py", "b.py"]}, "a.py, b.py"),
    ],
)
def test_any_tool_gets_a_telling_target_that_is_no_payload(given, target):
    assert did(opened().call("mcp__x__y", **given)) == [f"mcp__x__y {target}"]


def test_a_key_that_is_pressed_is_named_unless_it_could_spell_a_password():
    t = opened().call("mcp__web__press_key", key="Enter").call("mcp__web__press_key", key="x")
    assert [action.target for action in bundle(t).actions] == ["Enter", "a character"]


def test_an_edit_through_mcp_is_a_change():
    t = opened().call("mcp__fs__edit_file", path=f"{CWD}/a.py", edits=[])
    assert changed_files(bundle(t)) == ["a.py"]


def test_each_commit_keeps_its_id():
    t = opened().bash("git commit -am x", "[main (root-commit) 12c48f6] x\n 1 file changed")
    t.bash("git commit -am x", "[detached HEAD 9a0b1c2] x").bash("git show", "[main 5d6e7f8] x")
    assert [action.commit for action in bundle(t).actions] == ["12c48f6", "9a0b1c2", ""]


def test_a_quiet_commit_is_known_by_its_subject_in_the_log_after_it():
    t = opened().bash('git commit -qm "Add fees" && git log --oneline', "12c48f6 Add fees")
    t.bash('git commit -qm "Add tax"; git log --oneline', "12c48f6 Add fees")
    assert [action.commit for action in bundle(t).actions] == ["12c48f6", ""]


def test_tasks_of_an_earlier_session_and_ids_that_start_again():
    t = opened().start("TaskList").result("#1 [pending] Old work")
    t.start("TaskCreate", subject="New work").result("Task #1 created")
    t.call("TaskUpdate", taskId="1", status="completed")
    tasks = [(task.task, task.status) for task in bundle(t).tasks]
    assert tasks == [("Old work", "pending"), ("New work", "completed")]


def test_a_task_that_a_subagent_closed_is_no_longer_pending():
    t = opened().start("TaskCreate", subject="Ship").result("Task #1 created")
    t.start("TaskList").result("#1 [completed] Ship")
    assert [task.status for task in bundle(t).tasks] == ["completed elsewhere"]
