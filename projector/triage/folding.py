"""Fold repeated calls, and task list calls, as the grid says."""

from collections.abc import Iterable
from dataclasses import dataclass

from projector.bundle.model import Action, Entry, Prompt, Task
from projector.masking.gate import ELLIPSIS
from projector.reading.events import TaskCall
from projector.reading.tools import kind_of
from projector.triage.grid import GRID, Verdict


def identity(action: Action) -> tuple[object, ...]:
    """Actions that have the same identity are one action, repeated."""
    # Two commands that were cut to the same text may differ, so one's success must not hide the other's failure.
    # A rejected one never ran, so it must not hide one that did.
    by_status = GRID[kind_of(action.tool)].by_status or ELLIPSIS in action.target or action.status == "rejected"
    return action.tool, action.target, action.status if by_status else "", action.rewound


def fold(entries: Iterable[Entry]) -> list[Entry]:
    """A repeated action stands where it last happened, so a test run after an edit still follows that edit."""
    folded: list[Entry | None] = []
    in_session: set[tuple[object, ...]] = set()
    in_turn: dict[tuple[object, ...], tuple[int, int]] = {}
    for entry in entries:
        if isinstance(entry, Prompt):
            in_turn.clear()
        elif isinstance(entry, Action):
            key = identity(entry)
            if GRID[kind_of(entry.tool)].verdict is Verdict.ONCE_A_SESSION:
                if key in in_session:
                    continue
                in_session.add(key)
            else:
                if key in in_turn:
                    position, count = in_turn[key]
                    folded[position] = None
                    entry.count += count
                in_turn[key] = len(folded), entry.count
        folded.append(entry)
    return [entry for entry in folded if entry]


@dataclass(slots=True)
class TaskEdit:
    """A task list call, and what became of it."""

    call: TaskCall
    status: str = "unfinished"
    new_key: str = ""
    rewound: bool = False


def fold_tasks(edits: Iterable[TaskEdit]) -> list[Task]:
    tasks: dict[str, Task] = {}
    for edit in edits:
        if edit.rewound or edit.status not in ("", "unfinished"):
            continue
        if edit.call.replaces:
            tasks.clear()
        for change in edit.call.changes:
            key = change.key or edit.new_key or edit.call.id
            task = tasks.setdefault(key, Task(status="pending")) if change.key else Task(status="pending")
            tasks[key] = Task(task=change.text or task.task, status=change.status or task.status)
    return [task for task in tasks.values() if task.task and task.status != "deleted"]
