"""Apply the grid to a stream of events.

What is held is already masked and cut, so memory follows the bundle.
"""

import re
import sys
from collections.abc import Set

from projector.agents.events import (
    SHELL_INPUT,
    Call,
    Compacted,
    Delegated,
    Event,
    Exposed,
    OnBranch,
    Opened,
    Outcome,
    Passage,
    Rewound,
    TaskCall,
    TaskChange,
    Typed,
    Withdrawn,
)
from projector.base.paths import relative
from projector.base.text import split_preamble, title_of
from projector.extract.draft import Draft
from projector.extract.folding import TaskEdit, fold, fold_tasks
from projector.extract.grid import NAME_CHARS, PATH_CHARS, Grid
from projector.extract.results import Branches, Results
from projector.extract.subagents import Delegations
from projector.masking.gate import Gate
from projector.model.bundle import (
    ANSWER_SIGN,
    Action,
    Bundle,
    Compaction,
    Entry,
    Header,
    Prompt,
    Task,
)
from projector.model.bundle_codec import change_texts
from projector.model.tools import Kind, kind_of
from projector.shell.shorten import Shortener, ends_in_trimming
from projector.shell.verdicts import Status, Verdict

_MOST_EARLY_OUTCOMES = 1000
_EARLY_OUTPUT_CHARS = 16_000
_PREAMBLE_CHARS = 30


class Timeline:
    def __init__(self, gate: Gate, grid: Grid, cwd: str = "", draft: Draft | None = None) -> None:
        """Only here is a call matched to its result, so `draft` is told of both."""
        self._draft = draft
        self.cwd = cwd
        self.withdrawn: set[tuple[int, str]] = set()  # each prompt's line and time
        self.restates_tasks = False
        self.tasks_ts = ""
        self._branches = Branches(gate)
        self.results = Results(gate, self._branches)
        self._delegations = Delegations(gate, draft)
        self._gate = gate
        self._grid = grid
        self._shortener = Shortener(cwd)
        self._awaited: dict[int, Call] = {}  # whose output may still tell, by their action's id
        self._last_prompt = Prompt()
        self._shell_input = ""  # whole, if that is what the last prompt was
        self._items: list[Entry | TaskEdit] = []
        self._prompts: dict[int, list[int]] = {}  # a record's prompts, as positions in `_items`
        self._dropped: set[int] = set()
        self._calls: dict[int, Action | TaskEdit] = {}  # by their id's hash, which is smaller
        self._early: dict[str, Outcome] = {}
        self._unpiped: dict[str, Action] = {}  # this turn's commands whose outcome is their own
        self._plans: list[tuple[Action | Prompt, str, str]] = []

    def add(self, event: Event) -> None:
        match event:
            case Passage() if self._draft:
                self._draft.add_passage(event)
            case Outcome() if event.id == SHELL_INPUT:
                self._settle_shell_input(event)
            case Outcome():
                self._settle(event)
            case Delegated(call_id, done):
                if isinstance(delegating := self._calls.get(hash(call_id)), Action):
                    self._delegations.add(delegating, done, self.cwd)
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
                self._rewind(place)
            case Exposed(secrets):
                self._gate.learn(secrets)
            case OnBranch():
                self._branches.note_record(event)
            case Opened(cwd) if not self.cwd:
                self.cwd, self._shortener = cwd, Shortener(cwd)

    def entries(self) -> list[Entry]:
        """Call this once, after the last event."""
        self._calls.clear()
        self._delegations.finish(self.cwd)
        dropped = [self._items[position] for position in self._dropped]
        self.withdrawn = {(item.line, item.ts) for item in dropped if isinstance(item, Prompt)}
        kept = (item for position, item in enumerate(self._items) if position not in self._dropped)
        entries = [item for item in kept if not isinstance(item, TaskEdit)]
        if self._gate.known:
            change_texts(Bundle(header=Header(), entries=entries), self._gate.hide_known)
        return fold(entries)

    def lines_at(self, places: Set[int]) -> set[int]:
        positions = [position for place in places for position in self._prompts.get(place, ())]
        items = [self._items[position] for position in positions]
        return {item.line for item in items if isinstance(item, Prompt)}

    def tasks(self) -> list[Task]:
        return fold_tasks(item for item in self._items if isinstance(item, TaskEdit))

    def plan(self) -> tuple[str, str]:
        """The title and the file of the last plan that was not turned down."""
        for item, title, file in reversed(self._plans):
            was_accepted = isinstance(item, Prompt) or item.status in (Status.OK, Status.UNFINISHED)
            if was_accepted and not item.rewound:
                return title, file
        return "", ""

    def _rewind(self, place: int) -> None:
        for position in self._prompts.get(place, [])[:1]:
            for item in self._items[position:]:
                if not isinstance(item, Compaction):
                    item.rewound = True

    def _add_prompt(self, typed: Typed) -> None:
        gate, row, text = self._gate, self._grid[typed.kind], typed.text
        if row.treatment.drops:
            return
        if self._draft:
            self._draft.add_prompt(typed)
        if typed.secrets:
            gate.learn(typed.secrets)
            text = typed.without_secrets()
        if typed.question:
            text = gate.line(typed.question, row.chars // 3) + ANSWER_SIGN + text
        text = self._cut_prompt(text, row.chars)
        prompt = Prompt(ts=typed.ts, line=typed.line, via=typed.via, prompt=text)
        self._prompts.setdefault(typed.place, []).append(len(self._items))
        if not prompt.prompt:
            self._dropped.add(len(self._items))
        self._items.append(prompt)
        self._unpiped.clear()
        self._branches.note_prompt(prompt)
        self._last_prompt = prompt
        self._shell_input = typed.text[1:] if typed.via == "shell" else ""
        if typed.via == "plan":
            self._plans.append((prompt, gate.line(title_of(prompt.prompt), NAME_CHARS), ""))

    def _cut_prompt(self, text: str, limit: int) -> str:
        """The words after a long tagged block get the room first. The block keeps its closing."""
        preamble, words = split_preamble(text)
        closing = re.sub(r"(?s)\A\s*<([\w:-]+).*", r"</\1>", preamble)
        least = 2 * len(closing) + _PREAMBLE_CHARS
        if not preamble or len(text) <= limit or limit < 2 * least:
            return self._gate.text(text, limit)
        words = self._gate.text(words, limit - least)
        room = limit - len(words) - len(closing) - 2
        opening = self._gate.line(preamble.removesuffix(closing), room)
        return f"{opening}{closing}\n{words}"

    def _add_call(self, call: Call) -> None:
        if self._grid[call.kind].treatment.drops:
            return
        tool, target = self._gate.line(call.tool, NAME_CHARS), self._target(call)
        if self._is_replay(call.id, tool, target):
            return
        action = Action(tool=sys.intern(tool), target=sys.intern(target), status=Status.UNFINISHED)
        action.deleted = call.deletes
        if call.kind is Kind.COMMAND:
            self._guard_failure(call, action)
        if self.results.is_awaited(call):
            self._awaited[id(action)] = call
        self._items.append(action)
        self._branches.note_call(is_edit=call.kind is Kind.CHANGE)
        if self._draft:
            self._draft.add_call(call, action)
        self._await_outcome(call.id, action)
        if call.kind is Kind.PLAN:
            file = self._gate.line(relative(call.path, self.cwd), PATH_CHARS)
            self._plans.append((action, action.target, file))

    def _is_replay(self, call_id: str, tool: str, target: str) -> bool:
        """Whether this is an old record, appended again."""
        earlier = self._calls.get(hash(call_id))
        if not isinstance(earlier, Action):
            return False
        return earlier.tool == tool and earlier.target.startswith(target)

    def _guard_failure(self, call: Call, action: Action) -> None:
        """`make | tail` succeeds whatever make does, so it must not fold into a failed `make`."""
        if not ends_in_trimming(call.intent):
            self._unpiped[action.target] = action
            return
        earlier = self._unpiped.get(action.target)
        if earlier and earlier.status is Status.FAILED:
            action.target = self._target(call, keep_pipes=True)

    def _target(self, call: Call, keep_pipes: bool = False) -> str:
        gate, limit = self._gate, self._grid[call.kind].chars
        if call.kind is Kind.COMMAND:
            if call.tool == "PowerShell":
                return gate.line(call.intent, limit)
            short = self._shortener.shorten(gate.mask(call.intent), limit, call.path, keep_pipes)
            return gate.line(short, limit)
        target = relative(call.intent, self.cwd)
        if call.kind is Kind.READ and target == ".":  # a look at the folder, which is no file in it
            target = call.intent
        if call.kind in (Kind.READ, Kind.CHANGE):
            return gate.text(target, limit).replace("\n", " ")
        if call.tool == "Grep" or call.intent.startswith("./"):
            target = call.intent  # a pattern is no path
        place = relative(call.path, self.cwd)
        if call.kind is Kind.TOOL and place not in ("", "."):
            target = f"{target} in {place}"
        return gate.line(target, limit)

    def _add_task_call(self, call: TaskCall) -> None:
        gate, row = self._gate, self._grid[Kind.TASKS]
        if row.treatment.drops:
            return
        changes = []
        for key, text, status in call.changes:
            masked = gate.line(text, row.chars), gate.line(status, NAME_CHARS)
            changes.append(TaskChange(key, *masked))
        edit = TaskEdit(call._replace(changes=tuple(changes)))
        self.restates_tasks |= call.replaces
        self.tasks_ts = self._last_prompt.ts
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
            if len(outcome.output) > _EARLY_OUTPUT_CHARS:
                outcome = outcome._replace(output="")
            self._early[outcome.id] = outcome
            if len(self._early) > _MOST_EARLY_OUTCOMES:
                del self._early[next(iter(self._early))]
            return
        is_news = item.status.is_open
        if is_news:
            item.status = outcome.status
        if isinstance(item, Action):
            self._take_result(item, outcome)
        elif is_news:
            item.new_key = outcome.task_key
        if is_news:
            self._await_outcome(outcome.job, item)

    def _take_result(self, action: Action, outcome: Outcome) -> None:
        verdict = Verdict.NONE
        if call := self._awaited.get(id(action)):
            verdict = self.results.take(call, action, outcome, self.cwd)
            # One that ended in the background may have its output looked at later.
            if not action.status.is_open and (outcome.output or outcome.id == call.id):
                del self._awaited[id(action)]
        if self._draft and (call or kind_of(action.tool) is not Kind.COMMAND):
            self._draft.add_outcome(outcome, action, verdict)

    def _settle_shell_input(self, outcome: Outcome) -> None:
        """The prompt takes what an action would."""
        prompt, command, self._shell_input = self._last_prompt, self._shell_input, ""
        if not command:
            return
        call = Call(SHELL_INPUT, "Bash", command, ts=prompt.ts)
        action = Action(tool="Bash", status=outcome.status)
        self._awaited[id(action)] = call
        if self._draft:
            self._draft.add_shell_input(call, action, prompt.line)
        self._take_result(action, outcome)
        self._awaited.pop(id(action), None)
        prompt.verdict = action.verdict
        if not action.verdict and action.status is Status.FAILED:
            prompt.verdict = Verdict.FAILED
        if not action.folder:
            prompt.commit, prompt.commits = action.commit, action.commits
            prompt.subjects = action.subjects
