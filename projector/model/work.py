"""The one account of what a session did. The view, `log`, `why` and `search` read only this."""

from functools import cached_property
from typing import NamedTuple

from projector.model.commits import Commit, CommitHistory, Evidence
from projector.model.edits import Edit, EditHistory
from projector.model.notes import Step
from projector.model.tools import Kind, kind_of
from projector.shell import totals
from projector.shell.effects import Effect
from projector.shell.parts import effects_of
from projector.shell.verdicts import Status, Verdict

MOST_READ = 300  # of the latest commands


class PullRequest(NamedTuple):
    address: str
    line: int


class Work:
    """Each list is in order. `Session.turn_at` gives the turn of a step's line."""

    def __init__(self, steps: list[Step], home: str) -> None:
        commits, edits = CommitHistory(), EditHistory(home)
        self.commands: list[Step] = []  # that ran, in turns that stand
        self.pull_requests: list[PullRequest] = []
        for step in steps:
            if is_edit(step):
                edits.add_edit(step)
            elif kind_of(step.tool) is Kind.COMMAND and step.status is not Status.REJECTED:
                count = len(commits.commits)
                commits.add(step)
                edits.add_command(step, commits.commits[count:])
                if not step.rewound:
                    self.commands.append(step)
                if step.pull_request:
                    self.pull_requests.append(PullRequest(step.pull_request, step.line))
                    for commit in commits.commits:
                        commit.pull_request = commit.pull_request or step.pull_request
        self.edits = edits.edits  # that went through
        self.commits = commits.commits  # also those that were only tried, or are no more
        self.pushes = commits.pushes

    @property
    def standing(self) -> list[Commit]:
        """The commits that are known to have been made, and were not undone."""
        return [c for c in self.commits if not c.is_undone and c.evidence is not Evidence.NONE]

    @cached_property
    def checks(self) -> list[Step]:
        """Among the latest commands."""
        return list(filter(is_check, self.commands[-MOST_READ:]))

    @cached_property
    def last_edits(self) -> dict[str, Edit]:
        """By file, the one that was changed last at the end."""
        last = {edit.path: edit for edit in self.edits}
        order = dict.fromkeys(edit.path for edit in reversed(self.edits))
        return {path: last[path] for path in reversed(order)}


def is_edit(step: Step) -> bool:
    went_through = not step.status and not step.rewound
    return kind_of(step.tool) is Kind.CHANGE and bool(step.target) and went_through


def is_check(step: Step) -> bool:
    """By its program, its verb, or the total that it ended with."""
    effects = effects_of(step.target)
    has_a_total = any(map(totals.counts_tests, step.output.split("\n")))
    return Effect.CHECKS in effects or (Effect.CHANGES in effects and has_a_total)


def has_failed(step: Step) -> bool:
    if step.status is Status.FAILED:
        return step.verdict not in (Verdict.UNTOLD, Verdict.PASSED)
    return step.verdict is Verdict.FAILED
