"""`load` finds the person's last session, wherever it lies and whoever worked since."""

import pytest

from fixtures.builder import SESSION, Transcript
from fixtures.rollouts import THREAD, Rollout
from projector.agents.claude.places import folder_name
from projector.agents.codex import places
from tests.machine import posix_only

SECOND, THIRD = THREAD[:-1] + "1", THREAD[:-1] + "2"


def loaded(machine):
    return machine.json("load")["session"]


@pytest.mark.parametrize(
    "meta", [{"originator": "Claude Code"}, {"thread_source": "automation"}, {"source": "mcp"}]
)
def test_a_session_that_a_program_started_is_not_preferred(machine, meta):
    Rollout(cwd=str(machine.project)).user("Weigh parcels").write(machine.codex)
    Rollout(SECOND, str(machine.project), day=1, **meta).user("Review it").write(machine.codex)
    assert loaded(machine) == THREAD


def test_a_session_that_went_on_under_the_folders_new_name(machine):
    machine.repository()
    Rollout(SECOND, str(machine.project)).user("Older work").write(machine.codex)
    moved = Rollout(cwd=str(machine.root / "before"), day=1).user("Weigh parcels")
    moved.write(machine.codex)
    assert loaded(machine) == SECOND
    moved.add("turn_context", cwd=str(machine.project)).user("Go on").write(machine.codex)
    assert loaded(machine) == THREAD


def test_a_transcript_that_was_moved_to_this_projects_folder(machine):
    own = machine.claude / "projects" / folder_name(str(machine.project))
    Transcript(SESSION, str(machine.root / "before")).turn("Weigh parcels").write(own)
    assert loaded(machine) == SESSION


@posix_only
@pytest.mark.parametrize("linked", ["sessions", "sessions/2026"])
def test_transcripts_behind_a_link(machine, linked):
    Rollout(cwd=str(machine.project)).user("Weigh parcels").write(machine.codex)
    disk = (machine.codex / linked).rename(machine.root / "disk")
    (machine.codex / linked).symlink_to(disk)
    (disk / "circle").symlink_to(disk)
    assert loaded(machine) == THREAD


@posix_only
def test_a_project_that_was_reached_through_a_link(machine):
    link = machine.root / "shortcut"
    link.symlink_to(machine.project)
    machine.file(Transcript(SESSION, str(link)).turn("Weigh parcels"))
    assert loaded(machine) == SESSION
    Rollout(cwd=str(link), day=1).user("Add fees").write(machine.codex)
    assert loaded(machine) == THREAD


def test_a_worktree_that_git_names_by_a_relative_path(machine):
    machine.repository()
    machine.git("worktree", "add", machine.root / "side")
    (machine.project / ".git/worktrees/side/gitdir").write_text("../../../../side/.git\n")
    machine.file(Transcript(SESSION, str(machine.root / "side")).turn("Side work"))
    assert loaded(machine) == SESSION


def test_a_sessions_files_are_in_order_whatever_the_clock_said_and_however_they_are_kept(machine):
    first = Rollout(day=2).write(machine.codex)
    first = first.rename(first.with_suffix(".jsonl.zst"))
    second = Rollout(day=1).write(machine.codex, f"_{SECOND}")
    second.with_suffix(".jsonl.zst").touch()
    third = Rollout(day=0).write(machine.codex, f"_{THIRD}")
    assert places.CodexPlaces().continued(places.CodexPlaces().transcript_at(first)).place == third
    assert places.earlier_files(third) == [first, second]
