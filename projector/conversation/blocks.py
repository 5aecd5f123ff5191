"""A session as the blocks that a person reads: what each one said, and the calls in between."""

import sys
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from projector import agents
from projector.base.text import inert, joined, keep_start, plural
from projector.model.bundle import Prompt
from projector.model.notes import Message, Speaker, Step
from projector.model.session import Session, Turn
from projector.model.tools import Kind, kind_of
from projector.model.work import has_failed, is_check, is_edit
from projector.projects.names import label_of
from projector.store.store import Store
from projector.view.commands import brief, mark
from projector.view.fit import flat
from projector.view.gather import gaps_in
from projector.view.milestones import told
from projector.view.state import time_span, unread_in
from projector.view.story import HOW_SAID

PERSON, CALLS = "Person", "Calls"
_SPEAKERS = {
    Speaker.AGENT: "Agent",
    Speaker.PLAN: "Plan",
    Speaker.SUBAGENT: "Subagent's report",
    Speaker.TASK: "Task from another session",
    Speaker.NOTICE: "Client",
    Speaker.INTERRUPTION: "Client",
}
_COMMAND_CHARS = 160
_MOST_FILES = 8
_MOST_COMMANDS = 3


class Block(NamedTuple):
    speaker: str
    line: int  # 0 if it has none
    text: str  # of calls, the few lines that they fold to
    remark: str = ""
    unfolded: str = ""  # a line for every call

    @property
    def label(self) -> str:
        remark = f"({self.remark})" if self.remark else ""
        return joined(" ", self.speaker, f"L{self.line}" if self.line else "", remark)


class Conversation(NamedTuple):
    name: str
    about: str
    missing: str
    blocks: list[Block]


def conversation_of(
    session: Session, store: Store, first: int = 0, last: int = sys.maxsize
) -> Conversation:
    """`first` and `last` are lines of the transcript."""
    header = session.header
    about = (agents.title_in(header), f"session {session.id}", time_span(header), header.branch)
    missing = list(gaps_in(session, store))
    if unread := unread_in(header):
        missing.append(f"Incomplete: {unread}.")
    if session.notes is None:
        missing.append("Long prompts and commands are shortened.")
    blocks = [block for turn in session.turns_with_opening for block in _blocks(turn, session)]
    return Conversation(
        flat(label_of(header, session.bundle.entries)) or session.id,
        flat(joined(" · ", *about, header.pr)),
        " ".join(missing),
        [block for block in blocks if block.text and first <= block.line <= last],
    )


def _blocks(turn: Turn, session: Session) -> Iterator[Block]:
    start = max(0, turn.prompt.line)
    yield Block(PERSON, start, inert(turn.whole_prompt), _remark(turn.prompt))
    yield Block(CALLS, start, _other_calls(turn))
    notes: list[Message | Step] = [each for each in turn.messages if each.speaker in _SPEAKERS]
    notes = sorted([*notes, *turn.steps], key=lambda note: note.line)
    for _, group in groupby(notes, key=type):
        run = list(group)
        if steps := [each for each in run if isinstance(each, Step)]:
            yield _calls(steps, session)
        for message in (each for each in run if isinstance(each, Message)):
            speaker, line = _SPEAKERS[message.speaker], max(0, message.line)
            yield Block(speaker, line, inert(message.text), message.status.value)


def _remark(prompt: Prompt) -> str:
    return joined(", ", HOW_SAID.get(prompt.via, ""), "rewound" if prompt.rewound else "")


def _other_calls(turn: Turn) -> str:
    """Only edits and commands have a line on record, so the rest are told for the whole turn."""
    read, tools = [], []
    for action in turn.actions:
        kind = kind_of(action.tool)
        if kind is Kind.READ and not action.status:
            read.append(action.target)
        elif kind in (Kind.TOOL, Kind.AGENT):
            tools.append(action.tool)
    return joined("\n", _named("Read in this turn", read), _named("Used in this turn", tools))


def _named(label: str, names: list[str]) -> str:
    shown = list(dict.fromkeys(names))
    if len(shown) > _MOST_FILES:
        shown[_MOST_FILES:] = [f"and {len(shown) - _MOST_FILES} more"]
    return flat(f"{label}: {', '.join(shown)}") if shown else ""


def _calls(steps: list[Step], session: Session) -> Block:
    edits = list(filter(is_edit, steps))
    others = [step for step in steps if step.target and not is_edit(step)]
    telling = list(filter(_tells, others))
    shown = others if len(others) <= _MOST_COMMANDS else (telling or others)[-_MOST_COMMANDS:]
    lines = [
        _named("Edited", [step.target for step in edits if not step.deleted]),
        _named("Deleted", [step.target for step in edits if step.deleted]),
        *map(_call, shown),
    ]
    if len(shown) < len(others):
        lines.append(f"and {plural(len(others) - len(shown), 'other call')}")
    for commit in session.work.commits:
        if any(commit.step is step for step in steps):
            fate = "(later replaced or undone)" if commit.is_undone else ""
            lines.append(flat(joined(" ", told(commit, session.header.branch), fate)))
    lines += [flat(f"Pull request {step.pull_request}") for step in steps if step.pull_request]
    unfolded = "\n".join(_call(step) for step in steps if step.target)
    return Block(CALLS, max(0, steps[0].line), joined("\n", *lines), unfolded=unfolded)


def _tells(step: Step) -> bool:
    return has_failed(step) or is_check(step)


def _call(step: Step) -> str:
    text = f"{step.tool} {step.target}"
    if kind_of(step.tool) is Kind.COMMAND:
        text = f"$ {brief(step, _COMMAND_CHARS)}"
    ending = keep_start(step.output.rpartition("\n")[2], _COMMAND_CHARS) if _tells(step) else ""
    by = "(by a subagent)" if step.by_subagent else ""
    return flat(joined(" → ", joined(" ", text, by, mark(step)), ending))
