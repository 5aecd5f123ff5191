"""Apply the grid to a stream of events. What is held is already masked and cut, so memory follows the bundle."""

import sys

from projector.bundle.model import ANSWER_SIGN, Action, Compaction, Entry, Prompt, Task
from projector.masking.gate import Gate
from projector.reading.events import (
    Call,
    Compacted,
    Event,
    Kind,
    Opened,
    Outcome,
    Rewound,
    TaskCall,
    Typed,
    Withdrawn,
)
from projector.reading.tools import title_of
from projector.triage import commands
from projector.triage.folding import TaskEdit, fold, fold_tasks
from projector.triage.grid import GRID, NAME_CHARS, PATH_CHARS, Verdict
from projector.triage.paths import relative

_MOST_EARLY_OUTCOMES = 1000


class Timeline:
    def __init__(self, gate: Gate) -> None:
        self.cwd = ""
        self.withdrawn: set[tuple[int, str]] = set()  # each prompt's line and time
        self.restates_tasks = False
        self._gate = gate
        self._tidier = commands.Tidier("")
        self._items: list[Entry | TaskEdit] = []
        self._prompts: dict[int, list[int]] = {}  # a record's prompts, as positions in `_items`
        self._dropped: set[int] = set()
        self._calls: dict[int, Action | TaskEdit] = {}  # by the hash of their id, which is smaller than the id
        self._early: dict[str, Outcome] = {}
        self._unpiped: dict[str, Action] = {}  # this turn's commands whose outcome is their own
        self._plans: list[tuple[Action | Prompt, str, str]] = []

    def __len__(self) -> int:
        return len(self._items)

    def add(self, event: Event) -> None:
        match event:
            case Outcome():
                self._settle(event)
            case Call():
                self._add_call(event)
            case TaskCall():
                self._add_task_call(event)
            case Typed():
                self._add_prompt(event)
            case Compacted(line, ts):
                self._items.append(Compaction(ts=ts, line=line))
            case Withdrawn(place):
                self._dropped.update(self._prompts.get(place, ()))
            case Rewound(place):
                for item in self._items[self._prompts[place][0] :]:
                    if not isinstance(item, Compaction):
                        item.rewound = True
            case Opened(cwd):
                self.cwd, self._tidier = cwd, commands.Tidier(cwd)

    def entries(self) -> list[Entry]:
        """Call this once, after the last event."""
        self._calls.clear()
        dropped = [self._items[position] for position in self._dropped]
        self.withdrawn = {(item.line, item.ts) for item in dropped if isinstance(item, Prompt)}
        kept = (item for position, item in enumerate(self._items) if position not in self._dropped)
        return fold(item for item in kept if not isinstance(item, TaskEdit))

    def lines_at(self, places: set[int]) -> set[int]:
        items = (self._items[position] for place in places for position in self._prompts.get(place, ()))
        return {item.line for item in items if isinstance(item, Prompt)}

    def tasks(self) -> list[Task]:
        return fold_tasks(item for item in self._items if isinstance(item, TaskEdit))

    def plan(self) -> tuple[str, str]:
        """The title and the file of the last plan that was not turned down."""
        for item, title, file in reversed(self._plans):
            if not item.rewound and (isinstance(item, Prompt) or item.status in ("", "unfinished")):
                return title, file
        return "", ""

    def _add_prompt(self, typed: Typed) -> None:
        gate, text = self._gate, typed.text
        if typed.question:
            text = gate.line(typed.question, gate.prompt_chars // 3) + ANSWER_SIGN + text
        prompt = Prompt(ts=typed.ts, line=typed.line, via=typed.via, prompt=gate.text(text, gate.prompt_chars))
        self._prompts.setdefault(typed.place, []).append(len(self._items))
        if not prompt.prompt:
            self._dropped.add(len(self._items))
        self._items.append(prompt)
        self._unpiped.clear()
        if typed.via == "plan":
            self._plans.append((prompt, gate.line(title_of(prompt.prompt), NAME_CHARS), ""))

    def _add_call(self, call: Call) -> None:
        if GRID[call.kind].verdict is Verdict.DROP:
            return
        tool = call.tool if call.kind is not Kind.TOOL else self._gate.line(call.tool, NAME_CHARS)
        action = Action(tool=sys.intern(tool), target=sys.intern(self._target(call)), status="unfinished")
        earlier = self._calls.get(hash(call.id))
        if isinstance(earlier, Action) and earlier.tool == action.tool and earlier.target.startswith(action.target):
            return  # an old record, appended again
        if call.kind is Kind.COMMAND:
            self._guard_failure(call, action)
        self._items.append(action)
        self._await_outcome(call.id, action)
        if call.kind is Kind.PLAN:
            self._plans.append((action, action.target, self._gate.line(relative(call.path, self.cwd), PATH_CHARS)))

    def _guard_failure(self, call: Call, action: Action) -> None:
        """`make | tail` succeeds whatever make does, so it must not fold into a `make` that failed."""
        if not commands.ends_in_trimming(call.intent):
            self._unpiped[action.target] = action
        elif (earlier := self._unpiped.get(action.target)) and earlier.status == "failed":
            action.target = self._target(call, keep_pipes=True)

    def _target(self, call: Call, keep_pipes: bool = False) -> str:
        gate, limit = self._gate, GRID[call.kind].chars
        if call.kind is Kind.COMMAND:
            return gate.text(self._tidier.tidy(call.intent, call.path, keep_pipes), gate.command_chars, commands.fit)
        target = relative(call.intent, self.cwd)
        if call.kind in (Kind.READ, Kind.CHANGE):
            return gate.text(target.replace("\n", " "), limit)
        if call.kind is Kind.TOOL and call.path and (place := relative(call.path, self.cwd)) != ".":
            target = f"{target} in {place}"
        return gate.line(target, limit)

    def _add_task_call(self, call: TaskCall) -> None:
        line, limit = self._gate.line, GRID[Kind.TASKS].chars
        changes = (c._replace(text=line(c.text, limit), status=line(c.status, NAME_CHARS)) for c in call.changes)
        edit = TaskEdit(call._replace(changes=tuple(changes)))
        self.restates_tasks |= call.replaces
        earlier = self._calls.get(hash(call.id))
        if not isinstance(earlier, TaskEdit) or earlier.call != edit.call:
            self._items.append(edit)
            self._await_outcome(call.id, edit)

    def _await_outcome(self, call_id: str, item: Action | TaskEdit) -> None:
        if call_id:
            self._calls[hash(call_id)] = item
        if call_id in self._early:
            self._settle(self._early.pop(call_id))

    def _settle(self, outcome: Outcome) -> None:
        item = self._calls.get(hash(outcome.id))
        if item is None:
            self._early[outcome.id] = outcome
            if len(self._early) > _MOST_EARLY_OUTCOMES:
                del self._early[next(iter(self._early))]
        elif item.status == "unfinished":
            item.status = outcome.status
            if isinstance(item, TaskEdit):
                item.new_key = outcome.task_key
            self._await_outcome(outcome.job, item)
