"""The view tells the tree as it is, and git runs nothing of the repository's."""

import pytest

from projector import project, render_view
from tests.machine import posix_only


@pytest.fixture
def t(machine, monkeypatch):
    """A session that edited cart.py, long after the file's only commit."""
    for name in ("cart.py", "README.md"):
        (machine.project / name).write_text("old\n")
    with monkeypatch.context() as earlier:
        earlier.setenv("GIT_COMMITTER_DATE", "2025-01-01T00:00:00Z")
        machine.repository()
        machine.git("add", ".")
        machine.git("commit", "--message", "Add")
    (machine.project / "cart.py").write_text("new\n")
    return machine.session().user("Fix the cart").edit("cart.py")


def view_of(machine, t):
    return render_view(project(machine.file(t)))


def heading_over(name, view):
    sections = [
        each
        for each in view.split("\n## ")
        if each.startswith(("Files ch", "Files de", "Other un"))
    ]
    return next(each for each in sections if name in each).partition("\n")[0]


@pytest.mark.parametrize(
    ("command", "fate"),
    [
        ("status", "not yet committed"),
        ("commit -am Fix", "changed and committed"),
        ("stash", "then stashed"),
        ("restore cart.py", "no change in them now"),
    ],
)
def test_what_became_of_an_edit(machine, t, command, fate):
    machine.git(*command.split())
    assert fate in heading_over("cart.py", view_of(machine, t))


def test_a_new_file_is_seen_whatever_git_is_told_to_show_and_also_in_a_stash(machine, t):
    machine.git("config", "status.showUntrackedFiles", "no")
    (machine.project / "tax.py").write_text("new\n")
    assert "not yet committed" in heading_over("tax.py", view_of(machine, t.edit("tax.py")))
    machine.git("stash", "--include-untracked")
    assert "stashed" in heading_over("tax.py", view_of(machine, t))


def test_changes_that_no_edit_made_are_listed_apart(machine, t):
    (machine.project / "README.md").write_text("new\n")
    assert heading_over("README.md", view_of(machine, t)).startswith("Other uncommitted changes")


@posix_only
def test_an_edit_through_a_link(machine, t):
    (machine.project / "link.py").symlink_to("cart.py")
    machine.git("add", "link.py")
    machine.git("commit", "--message", "Link")
    assert "not yet committed" in heading_over("link.py", view_of(machine, t.edit("link.py")))


def test_an_edit_in_a_submodule(machine, t):
    machine.git("clone", ".", machine.root / "lib")
    machine.git("-c", "protocol.file.allow=always", "submodule", "add", machine.root / "lib")
    machine.git("commit", "--all", "--message", "Add lib")
    (machine.project / "lib" / "README.md").write_text("new\n")
    assert "not yet committed" in heading_over("README", view_of(machine, t.edit("lib/README.md")))


def test_a_worktree_that_was_entered_on_the_way(machine, t):
    machine.git("worktree", "add", "-b", "side", "side")
    (machine.project / "side" / "README.md").write_text("new\n")
    t.envelope |= {"cwd": f"{t.cwd}/side", "gitBranch": "side"}
    view = view_of(machine, t.edit("side/README.md"))
    assert "not yet committed" in heading_over("README.md", view)
    assert "is now" not in view


def test_a_detached_head(machine, t):
    machine.git("switch", "--detach")
    assert "HEAD is now detached" in view_of(machine, t)
    t.envelope["gitBranch"] = "HEAD"
    assert "is now" not in view_of(machine, t.say("Done."))


@posix_only
def test_git_runs_no_filter_and_no_git_of_the_current_folder(machine, t, monkeypatch):
    marker = machine.root / "ran"
    machine.git("config", "filter.x.clean", f"touch '{marker}'; cat")
    machine.git("config", "filter.x.required", "true")
    (machine.project / ".gitattributes").write_text("* filter=x\n")
    (machine.project / "git").write_text(f"#!/bin/sh\ntouch '{marker}'\n")
    (machine.project / "git").chmod(0o755)
    monkeypatch.setenv("PATH", ".", prepend=":")
    assert "git can't tell" in heading_over("cart.py", view_of(machine, t))
    assert not marker.exists()


@pytest.mark.parametrize(
    ("command", "fate"), [("stash", "stashed"), ("restore .", "no change in them now")]
)
def test_a_later_commit_of_the_file_does_not_have_an_edit_that_was_undone(
    machine, t, command, fate
):
    machine.git(*command.split())
    (machine.project / "cart.py").write_text("other\n")
    machine.git("commit", "-am", "Other")
    assert fate in heading_over("cart.py", view_of(machine, t.bash(f"git {command}")))


def test_a_new_file_that_is_gone_may_have_been_moved(machine, t):
    assert "not there now" in heading_over("tax.py", view_of(machine, t.edit("tax.py")))


def test_an_edit_in_a_worktree_that_was_merged_and_removed(machine, t):
    machine.git("commit", "-am", "Fix")
    t.edit(".claude/worktrees/fix/cart.py")
    assert "changed and committed" in heading_over("worktrees/fix", view_of(machine, t))


def test_what_a_command_changed_in_a_submodule(machine, t):
    machine.git("-c", "protocol.file.allow=always", "submodule", "add", machine.project, "lib")
    (machine.project / "lib" / "README.md").write_text("new\n")
    assert heading_over("lib/: README.md", view_of(machine, t)).startswith("Other uncommitted")
