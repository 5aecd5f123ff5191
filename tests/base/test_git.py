"""Git's output is masked, and read the same whatever the person has set."""

import re

import pytest

from projector.base.git import Repository
from projector.masking.gate import Gate
from tests.projecting import SECRET


@pytest.mark.parametrize(
    "setting",
    [
        "log.follow true",
        "log.diffMerges off",
        "log.diffMerges combined",
        "log.showRoot false",
        "log.decorate full",
        "i18n.logOutputEncoding UTF-16",
        "i18n.commitEncoding UTF-16",
    ],
)
def test_a_setting_changes_nothing(machine, setting):
    root, file = machine.project, machine.project / "new.py"
    machine.repository()
    (root / "old.py").write_text("total = 1\n")
    machine.git("add", ".")
    machine.git("commit", "--message", "Add")
    machine.git("mv", "old.py", "new.py")
    machine.git("commit", "--message", "Rename")
    file.write_text("total = 2\n")
    machine.git("stash")
    git = Repository(root, str)
    before = git.last_committed(0, [file]), git.last_stashed(0)
    assert [list(each) for each in before] == [[file], [file]]
    machine.git("config", *setting.split())
    assert (git.last_committed(0, [file]), git.last_stashed(0)) == before


def test_all_that_git_prints_for_people_is_masked(machine):
    machine.repository()
    machine.git("switch", "--create", SECRET)
    (machine.project / "a.py").write_text("total = 1\n")
    machine.git("add", ".")
    machine.git("commit", "--message", f"Use {SECRET}", "--message", f"It is {SECRET}")
    git = Repository(machine.project, Gate((re.compile(SECRET),)).mask)
    commit = git.commit_at("HEAD")
    assert commit.subject.startswith("Use ")
    assert SECRET not in commit.subject + commit.body
    assert git.commits_of_file("a.py", 1) == [commit]
    assert git.subjects_of([commit.id]) == {commit.id: commit.subject}
    assert SECRET not in git.status().branch
    assert SECRET not in git.name_of(machine.project / SECRET, machine.project)
