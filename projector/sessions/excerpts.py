"""Read from a transcript what its view quotes. It is masked, and never stored."""

import re
from collections import deque
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from projector.agents.events import Call, Event, Outcome, Typed, is_open
from projector.agents.protocol import Passage, Role
from projector.bundle.model import Bundle, Prompt
from projector.bundle.paths import relative
from projector.bundle.tools import Kind, kind_of
from projector.gate import Gate
from projector.sessions.rereading import Rereading
from projector.shell.effects import Effect
from projector.shell.shorten import ends_in_trimming
from projector.text import ELLIPSIS, keep_ends
from projector.view import commands
from projector.view.facts import Excerpts, Message, Speaker, Step
from projector.view.output import is_silent, pull_request_in, reports_failure, reports_refusal

_MOST_MESSAGES = 1500
_MOST_STEPS = 5000
_MOST_COMMANDS = 300  # the latest, which are the ones that the view reads
_CALL_CHARS = 1000
_MOST_OUTPUTS = 8
_MESSAGE_CHARS = 16_000
_OUTPUT_CHARS = 64_000
_ENDS_OF_OUTPUT = 12_000
_JOB_TAGS = r"<(\w+)>[\w-]*</\1>|</?output>"  # as in: <status>completed</status>
_ENDS_IN_A_SEARCH = r"\|\s*(?:e?grep|rg)\b(?:[^|;&'\"]|'[^']*'|\"[^\"]*\")*+$"
_SPEAKERS = {
    Role.AGENT: Speaker.AGENT,
    Role.REPORT: Speaker.SUBAGENT,
    Role.SUMMARY: Speaker.SUMMARY,
}


def read_excerpts(transcript: Path, bundle: Bundle, gate: Gate) -> Excerpts | None:
    """None if the file is not, or is no longer, this session's. `gate` learns its secrets."""
    reading = Rereading(transcript, bundle, gate, only_the_end=True)
    collector = _Collector(bundle, gate)
    is_past_the_end = False  # of the bundle, if the transcript has grown since it was made
    for line, time, events, passages in reading:
        if bundle.header.end and time[:19] > bundle.header.end[:19]:
            is_past_the_end = is_past_the_end or any(isinstance(e, Typed | Call) for e in events)
        if is_past_the_end:
            continue
        for event in events:
            collector.take_event(line, time, event)
        for passage in passages:
            collector.take_passage(line, passage)
    if not reading.is_same_session:
        return None
    excerpts = collector.masked()
    excerpts.first_line = max(excerpts.first_line, reading.first_line)
    excerpts.cwd = reading.cwd
    return excerpts


def with_earlier_lines(bundle: Bundle, excerpts: Excerpts) -> Bundle:
    """A copy whose prompts stand in order among the excerpts of the session's earlier files."""
    entries = list(bundle.entries)
    for position, entry in enumerate(entries):
        if isinstance(entry, Prompt) and not entry.line and entry.ts in excerpts.earlier_lines:
            entries[position] = replace(entry, line=excerpts.earlier_lines[entry.ts])
    return replace(bundle, entries=entries)


class _Collector:
    """Holds the passages until every secret of the session is known."""

    def __init__(self, bundle: Bundle, gate: Gate) -> None:
        self._bundle = bundle
        self._gate = gate
        self._found = Excerpts()
        self._messages: deque[Message] = deque(maxlen=_MOST_MESSAGES)
        self._steps: dict[str, Step] = {}
        self._outcomes: dict[str, Outcome] = {}
        self._ended: list[tuple[int, str]] = []  # the latest record's line, with each call it ends
        self._jobs: dict[str, Step] = {}  # commands that went on in the background
        self._delegations: set[str] = set()
        self._may_end_turn = False  # the last message, unless a call follows it
        self._plans: dict[str, Message] = {}

    def take_event(self, line: int, time: str, event: Event) -> None:
        if isinstance(event, Typed):
            if line < 0:
                self._found.earlier_lines[event.ts] = line
            # Where a line holds several prompts, the bundle's own texts tell them apart.
            self._found.prompts[line] = "" if line in self._found.prompts else event.text
            if event.via in ("", "command", "plan", "answer"):
                self._may_end_turn = False
            if event.via == "plan":
                self._plans[f"line {line}"] = Message(line, event.text)
        elif isinstance(event, Outcome):
            self._take_outcome(line, event)
        elif isinstance(event, Call):
            self._take_call(line, time, event)

    def _take_outcome(self, line: int, outcome: Outcome) -> None:
        before = self._outcomes.get(outcome.id)
        if before and (before.job or not is_open(before.status)):
            outcome = before._replace(commit=before.commit or outcome.commit)
        self._outcomes[outcome.id] = outcome
        if outcome.job and outcome.id in self._steps:
            self._jobs[outcome.job] = self._steps[outcome.id]
        self._ended = [each for each in self._ended if each[0] == line] + [(line, outcome.id)]

    def _take_result(self, line: int, call: str, output: str) -> None:
        """A result that names no call is that of the one call which its record ends."""
        ended = [call_id for at, call_id in self._ended if at == line]
        if step := self._steps.get(call or (ended[0] if len(ended) == 1 else "")):
            step.output = step.output or output
            return
        for job in self._jobs.keys() & ended:  # a later call looked at it
            self._jobs[job].output = re.sub(_JOB_TAGS, "\n", output)

    def _take_call(self, line: int, time: str, call: Call) -> None:
        if self._may_end_turn and call.tool != "AskUserQuestion":
            self._messages[-1] = self._messages[-1]._replace(ends_turn=False)
        self._may_end_turn = False
        if call.kind is not Kind.HOUSEKEEPING:
            target = relative(call.intent, self._bundle.header.cwd)
            self._found.last_calls.append(f"{call.tool} {target[:_CALL_CHARS]}")
        if call.kind is Kind.AGENT:
            self._delegations.add(call.id)
        elif call.kind in (Kind.CHANGE, Kind.COMMAND):
            step = Step(line, call.tool, call.intent, time=time)
            step.folder = call.path or self._bundle.header.cwd
            if call.path in ("", self._bundle.header.cwd):
                step.cwd = self._bundle.header.cwd
            self._steps.setdefault(call.id or f"line {line}", step)
            if len(self._steps) > _MOST_STEPS:
                self._found.first_line = self._steps.pop(next(iter(self._steps))).line

    def take_passage(self, line: int, passage: Passage) -> None:
        role, text = passage.role, passage.text.strip()
        if role is Role.RESULT and passage.call in self._delegations:
            outcome = self._outcomes.get(passage.call)
            role = Role.REPORT if outcome and not outcome.status else role
        if role in (Role.MACHINE, Role.INTERRUPTION):
            self._may_end_turn = False
        if not text:
            return
        if role in _SPEAKERS:
            message = Message(line, text, _SPEAKERS[role], role is Role.AGENT)
            self._messages.append(_changed(message, self._gate.mask))
            self._may_end_turn = role is Role.AGENT
            if role is Role.AGENT:
                self._found.last_calls.clear()
        elif role is Role.RESULT:
            self._take_result(line, passage.call, text)
        elif role is Role.PLAN:
            self._plans[passage.call or f"line {line}"] = Message(line, text)
        elif role is Role.RECAP:
            self._found.recap = Message(line, text)
        elif role is Role.NOTICE:
            self._found.notice = Message(line, text)
        elif role is Role.INTERRUPTION:
            self._found.interrupted = line

    def masked(self) -> Excerpts:
        """One text may teach the gate a secret that another holds bare, so it goes twice."""
        found, gate = self._found, self._gate
        found.plan = self._last_plan()
        found.steps = self._settled_steps()
        for change in (gate.mask, gate.hide_known):
            found.plan, found.recap, found.notice = (
                _changed(each, change) if each else None
                for each in (found.plan, found.recap, found.notice)
            )
        found.messages = [_changed(each, gate.hide_known) for each in self._messages]
        found.last_calls = [gate.hide_known(f"{each}{ELLIPSIS}")[:-1] for each in found.last_calls]
        for step in found.steps:
            step.target, step.output = gate.hide_known(step.target), gate.hide_known(step.output)
        found.prompts = {
            line: keep_ends(gate.hide_known(text), _MESSAGE_CHARS)
            for line, text in found.prompts.items()
            if text
        }
        return found

    def _last_plan(self) -> Message | None:
        prompts = with_earlier_lines(self._bundle, self._found).prompts
        for call_id, plan in reversed(self._plans.items()):
            turns = [prompt for prompt in prompts if prompt.line <= plan.line]
            is_rewound = bool(turns) and turns[-1].rewound
            if not is_rewound and self._outcome(call_id).status in ("", "unfinished"):
                return plan
            if not is_rewound:
                self._found.later_plan = self._found.later_plan or plan.line
        return None

    def _outcome(self, call_id: str) -> Outcome:
        outcome = self._outcomes.get(call_id, Outcome(call_id, "unfinished"))
        return self._outcomes.get(outcome.job, outcome) if outcome.job else outcome

    def _settled_steps(self) -> list[Step]:
        """Each with its outcome, and with its output only where that tells something."""
        for call_id, step in self._steps.items():
            outcome = self._outcome(call_id)
            step.status, step.commit = outcome.status, outcome.commit
            if kind_of(step.tool) is Kind.CHANGE:
                step.target, step.output = relative(step.target, self._bundle.header.cwd), ""
        steps = list(self._steps.values())
        checks = failures = 0
        for age, step in enumerate(reversed(commands.commands_in(steps))):
            output, step.output = step.output, ""
            effects = commands.effects(step) if age < _MOST_COMMANDS else set()
            if Effect.COMMITS not in effects:
                step.commit = ""
            _judge(step, effects, output)
            checks += Effect.CHECKS in effects
            failures += commands.has_failed(step) and effects != {Effect.LOOKS}
            is_last_check = Effect.CHECKS in effects and checks <= _MOST_OUTPUTS // 2
            if is_last_check or (commands.has_failed(step) and failures <= _MOST_OUTPUTS):
                step.output = _masked_output(output, self._gate)
            elif step.commit:
                lines = re.findall(rf"(?m)^(?:.* {step.commit}\]|{step.commit}) .*", output)
                step.output = self._gate.mask("".join(lines[:1]))
            if re.search(r"\b(?:pr|mr) create\b", step.target):
                step.pull_request = self._gate.mask(pull_request_in(output))
        return steps


def _judge(step: Step, effects: set[Effect], output: str) -> None:
    """After a pipe the status is the last program's, so the output has a say."""
    by_git = Effect.PUSHES in effects or (Effect.COMMITS in effects and not step.commit)
    only_changes = effects - {Effect.LOOKS} == {Effect.CHANGES}
    if by_git or (only_changes and ends_in_trimming(step.target)):
        step.reports_failure = reports_failure(output) or reports_refusal(output)
    elif Effect.CHECKS in effects:
        step.reports_failure = reports_failure(output)
    found_nothing = step.status == "failed" and is_silent(output)
    if Effect.CHECKS in effects and found_nothing and re.search(_ENDS_IN_A_SEARCH, step.target):
        step.status = "unknown"


def _masked_output(output: str, gate: Gate) -> str:
    if len(output) > _OUTPUT_CHARS:
        return gate.text(output, _ENDS_OF_OUTPUT)
    return gate.mask(output)


def _changed(message: Message, change: Callable[[str], str]) -> Message:
    return message._replace(text=keep_ends(change(message.text), _MESSAGE_CHARS))
