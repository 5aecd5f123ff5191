"""Git's output is read the same whatever the person has set."""

import pytest

from projector.base import git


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
    before = git.last_committed(root, 0, [file]), git.last_stashed(root, 0)
    assert [list(each) for each in before] == [[file], [file]]
    machine.git("config", *setting.split())
    assert (git.last_committed(root, 0, [file]), git.last_stashed(root, 0)) == before
