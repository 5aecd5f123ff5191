"""A session: its bundle and its notes, masked, and joined into turns and steps."""

from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cached_property

from projector.base.paths import relative
from projector.base.text import ELLIPSIS
from projector.base.times import LATEST, parse_time
from projector.masking.gate import Gate
from projector.model.bundle import (
    Action,
    Bundle,
    Compaction,
    Header,
    Prompt,
    branches_of,
    commits_of,
)
from projector.model.bundle_codec import change_texts
from projector.model.masking import mask_notes
from projector.model.notes import Message, Notes, Speaker, Step
from projector.model.tools import Kind, kind_of
from projector.model.work import PullRequest, Work
from projector.shell.verdicts import Status

_PAST_THE_END = 1 << 41


@dataclass(eq=False)
class Turn:
    """A prompt, and all that came of it before the next."""

    prompt: Prompt
    position: int  # its line or, where the transcript has lost it, a number that keeps the order
    branch: str
    actions: list[Action] = field(default_factory=list)
    steps: list[Step] = field(default_factory=list)
    messages: list[Message] = field(default_factory=list)

    @property
    def time(self) -> datetime:
        return parse_time(self.prompt.ts)

    @property
    def whole_prompt(self) -> str:
        """The notes have what the bundle cut. Only the bundle has an answer with its question."""
        prompt = self.prompt
        typed = [
            each.text
            for each in self.messages
            if each.speaker is Speaker.PERSON and each.ts == prompt.ts
        ]
        is_cut = ELLIPSIS in prompt.prompt and prompt.via not in ("answer", "plan")
        return typed[0] if is_cut and len(typed) == 1 else prompt.prompt


@dataclass(frozen=True, eq=False)
class Session:
    """Made by `masked_session`, or cut from one that was."""

    bundle: Bundle
    notes: Notes | None = None  # None if none are kept, and no transcript can give them
    copied: frozenset[str] = frozenset()  # the times of the prompts that are another session's

    @property
    def header(self) -> Header:
        return self.bundle.header

    @property
    def id(self) -> str:
        return self.bundle.header.session

    @cached_property
    def turns(self) -> list[Turn]:
        """What comes before the first prompt is in none of them."""
        prompts = zip(self.bundle.prompts, self._positions, branches_of(self.bundle), strict=True)
        turns = [Turn(prompt, position, branch) for prompt, position, branch in prompts]
        number = -1
        for entry in self.bundle.entries:
            if isinstance(entry, Prompt):
                number += 1
            elif isinstance(entry, Action) and number >= 0:
                turns[number].actions.append(entry)
        for step in self.steps:
            if (number := self._turn_number(step.line)) >= 0:
                turns[number].steps.append(step)
        for message in self.notes.messages if self.notes else ():
            if (number := self._turn_number(message.line)) >= 0:
                turns[number].messages.append(message)
        return turns

    @property
    def turns_with_opening(self) -> list[Turn]:
        """The first has an empty prompt, and what came before the person said anything."""
        opening = Turn(Prompt(), 0, "")
        messages = self.notes.messages if self.notes else []
        opening.messages = [each for each in messages if not self.turn_at(each.line)]
        opening.steps = [step for step in self.steps if not self.turn_at(step.line)]
        return [opening, *self.turns]

    @cached_property
    def work(self) -> Work:
        """What it did. A fork did not do what it copied."""
        steps = self.steps
        if self.copied:
            steps = [step for step in steps if not self.is_copied(self.turn_at(step.line))]
        work = Work(steps, self.header.cwd)
        # A tool, or the client itself, may have opened one.
        known = {each.address for each in work.pull_requests}
        for turn in (turn for turn in self.turns if not self.is_copied(turn)):
            for action in (each for each in turn.actions if each.pr and each.pr not in known):
                work.pull_requests.append(PullRequest(action.pr, turn.position))
        addresses = {action.pr for action in self.bundle.actions} | known
        if self.header.pr and self.header.pr not in addresses:
            work.pull_requests.append(PullRequest(self.header.pr, _PAST_THE_END))
        return work

    def times_of(self, step: Step) -> tuple[datetime, datetime]:
        """Between which it happened. A bundle has only the times of the prompts around it."""
        later = self.turns[self._turn_number(step.line) + 1 :][:1]
        end = later[0].time if later else parse_time(self.header.end, LATEST)
        return parse_time(step.ts), end

    def is_copied(self, turn: Turn | None) -> bool:
        return turn is not None and turn.prompt.ts in self.copied

    def turn_at(self, line: int) -> Turn | None:
        number = self._turn_number(line)
        return self.turns[number] if number >= 0 else None

    @cached_property
    def steps(self) -> list[Step]:
        """The edits and commands: from the notes where they reach, and else from the bundle."""
        notes, prompts = self.notes, self.bundle.prompts
        if notes is None or notes.lacks_steps:
            return list(self._stored_steps())
        for step in notes.steps:
            number = self._turn_number(step.line)
            step.rewound = number >= 0 and prompts[number].rewound
        # Only the bundle has the turns that the transcript lost, and those before its quoted end.
        quoted = {message.line for message in notes.messages if message.line < 0}
        beyond_reach = [
            step
            for step in self._stored_steps()
            if step.line < notes.first_line - 1 and step.line not in quoted
        ]
        return beyond_reach + notes.steps

    def before_its_last_compaction(self) -> "Session":
        entries = self.bundle.entries
        compactions = [n for n, each in enumerate(entries) if isinstance(each, Compaction)]
        earlier = Bundle(header=self.header, entries=entries[: max(compactions, default=0)])
        if self.notes is None:
            return Session(earlier)
        line = max((each.line for each in entries if isinstance(each, Compaction)), default=0)
        messages = [each for each in self.notes.messages if each.line < line]
        steps = [each for each in self.notes.steps if each.line < line]
        return Session(earlier, Notes(messages, steps))

    def _turn_number(self, line: int) -> int:
        return bisect_right(self._positions, line) - 1

    @cached_property
    def _positions(self) -> list[int]:
        prompts = self.bundle.prompts
        positions: list[int] = []
        for number, prompt in enumerate(prompts):
            if prompt.line:
                positions.append(prompt.line)
            elif positions and positions[-1] > 0:  # cut out of the middle, so it has no notes
                later = (each.line for each in prompts[number:] if each.line)
                positions.append(next(later, _PAST_THE_END))
            else:
                positions.append(number - len(prompts))
        return positions

    def _stored_steps(self) -> Iterator[Step]:
        upcoming = iter(self._positions)
        line, time = min([0, *self._positions]), self.header.ts
        for entry in self.bundle.entries:
            if isinstance(entry, Prompt):
                line, time = next(upcoming), entry.ts or time
                if entry.via == "shell":
                    step = Step(line, "Bash", entry.prompt[1:], time, Status.UNKNOWN, is_typed=True)
                    yield _with_outcome(step, entry)
            elif isinstance(entry, Action) and kind_of(entry.tool) in (Kind.CHANGE, Kind.COMMAND):
                target = entry.target
                if kind_of(entry.tool) is Kind.CHANGE:
                    target = relative(target, self.header.cwd)
                step = Step(line, entry.tool, target, time, entry.status, committed_in=entry.folder)
                step.deleted = entry.deleted
                step.push_line = entry.push
                step.pull_request = entry.pr
                yield _with_outcome(step, entry)
            elif isinstance(entry, Action):
                for file in entry.files:
                    yield Step(line, "Edit", file, time, by_subagent=True, rewound=entry.rewound)
                if entry.commit:
                    step = Step(line, "Bash", "", time, committed_in=entry.folder, by_subagent=True)
                    yield _with_outcome(step, entry)


def masked_session(bundle: Bundle, notes: Notes | None, gate: Gate) -> Session:
    """The one step in which a session is masked. It changes the records that it is given.

    `gate` is the session's own: one text may teach it a secret that another holds bare.
    """
    change_texts(bundle, gate.mask)
    if notes:
        mask_notes(notes, gate)
    if gate.known:
        change_texts(bundle, gate.hide_known)
    if notes:
        bundle = _with_earlier_lines(bundle, notes)
    return Session(bundle, notes)


def _with_earlier_lines(bundle: Bundle, notes: Notes) -> Bundle:
    """A copy whose prompts stand in order among the notes from the session's earlier files."""
    lines = {each.ts: each.line for each in notes.of(Speaker.PERSON) if each.line < 0}
    entries = list(bundle.entries)
    for position, entry in enumerate(entries):
        if isinstance(entry, Prompt) and not entry.line and entry.ts in lines:
            entries[position] = replace(entry, line=lines[entry.ts])
    return replace(bundle, entries=entries)


def _with_outcome(step: Step, entry: Action | Prompt) -> Step:
    step.verdict, step.rewound = entry.verdict, entry.rewound
    step.commit = " ".join(commits_of(entry))
    commits = zip(commits_of(entry), entry.subjects, strict=False)
    step.commit_lines = "\n".join(f"{commit} {subject}" for commit, subject in commits)
    return step
