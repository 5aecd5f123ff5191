"""Fold repeated calls, and task list calls, as the grid says."""

from collections.abc import Iterable

from projector.agents.events import TaskCall, TaskChange
from projector.base.text import ELLIPSIS
from projector.extract.grid import GRID, Treatment
from projector.model.bundle import DONE_ELSEWHERE, Action, Entry, Prompt, Task
from projector.model.tools import kind_of
from projector.shell.verdicts import Status

Identity = tuple[object, ...]


def identity(action: Action) -> Identity:
    """Actions that have the same identity are one action, repeated."""
    # Two commands that were cut to the same text may differ, so one's success must not hide the
    # other's failure. A rejected one never ran, so it must not hide one that did.
    by_status = GRID[kind_of(action.tool)].by_status or ELLIPSIS in action.target
    status = action.status if by_status or action.status is Status.REJECTED else ""
    outcome = (status, action.commit, action.pr, action.files)
    return action.tool, action.target, outcome, action.deleted, action.rewound


def fold(entries: Iterable[Entry]) -> list[Entry]:
    """A repeated action stands where it last happened, so a test still follows its edit."""
    folded: dict[int, Entry] = {}
    in_session: set[Identity] = set()
    in_turn: dict[Identity, tuple[int, Action]] = {}
    for position, entry in enumerate(entries):
        if isinstance(entry, Prompt):
            in_turn.clear()
        elif isinstance(entry, Action):
            treatment, key = GRID[kind_of(entry.tool)].treatment, identity(entry)
            if treatment is Treatment.ONCE_A_SESSION:
                if key in in_session:
                    continue
                in_session.add(key)
            elif treatment is Treatment.ONCE_A_TURN:
                if key in in_turn:
                    earlier_position, earlier = in_turn[key]
                    del folded[earlier_position]
                    entry.count += earlier.count
                in_turn[key] = position, entry
        folded[position] = entry
    return list(folded.values())


class TaskEdit:
    """A task list call, and what became of it."""

    __slots__ = ("call", "new_key", "rewound", "status")

    def __init__(self, call: TaskCall) -> None:
        self.call = call
        self.status = Status.UNFINISHED
        self.new_key = ""
        self.rewound = False


def fold_tasks(edits: Iterable[TaskEdit]) -> list[Task]:
    tasks: dict[str, Task] = {}
    for edit in edits:
        if edit.rewound or not (edit.status is Status.OK or edit.status.is_open):
            continue
        if edit.call.replaces:
            tasks.clear()
        for change in edit.call.changes:
            key = change.key or edit.new_key or edit.call.id
            if key in tasks and _is_another(tasks[key], change, edit.call):
                # Ids start again from 1 when a list is replaced. The earlier task keeps its place.
                aside = f"{key} before {edit.call.id}"
                tasks = {aside if name == key else name: task for name, task in tasks.items()}
            before = tasks.get(key) or Task(status="pending")
            status = change.status or before.status
            was_open = key in tasks and before.task and before.status != "completed"
            if edit.call.only_shows and was_open and status == "completed":
                status = DONE_ELSEWHERE
            tasks[key] = Task(task=change.text or before.task, status=status)
    latest = {task.task: task for task in tasks.values()}
    return [task for task in latest.values() if task.task and task.status != "deleted"]


def _is_another(task: Task, change: TaskChange, call: TaskCall) -> bool:
    is_created = not change.key
    return is_created or (call.only_shows and task.task not in ("", change.text))
