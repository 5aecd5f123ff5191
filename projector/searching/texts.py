"""A session as the texts that can be found, each with its speaker, and their passages."""

import re
from collections.abc import Iterator
from enum import StrEnum
from functools import lru_cache
from typing import NamedTuple

from projector.agents.own_output import runs_us
from projector.agents.skills import RECALL
from projector.base.text import joined, one_line
from projector.model.notes import Message, Speaker, Step
from projector.model.session import Session, Turn
from projector.model.tools import Kind, kind_of
from projector.model.work import is_edit
from projector.view.commands import mark

_PASSAGE_CHARS = 330
_LONG_REMARK = 200
_PASTE_CHARS = 1500  # past which the person's text was likely pasted
# After a sentence or a line. A run of signs with neither is cut wherever it must be.
_PIECE = re.compile(
    r"""(?sx)
    .{1,900}? (?: [.!?] (?<!\d.) (?<!e\.g\.) (?<!i\.e\.) \ + | [。！？] | \n+ | \Z )
  | .{1,400} \  | .{1,400}
    """
)


class Source(StrEnum):
    """The value is its label."""

    ABOUT = "about"
    PERSON = "person"
    AGENT = "agent"
    PLAN = "plan"
    SUBAGENT = "subagent"
    COMMAND = "command"
    CALL = "call"
    EDIT = "edit"
    READ = "read"
    TASK = "task"
    # Only in the answer to a file or a commit.
    CHANGED = "changed"
    REWOUND = "changed, then rewound"
    COMMIT = "commit"


class Text(NamedTuple):
    source: Source
    text: str
    pointer: int = 0  # a line of the transcript, if it has one
    turn: int = 0
    ends_turn: bool = False

    @property
    def is_said(self) -> bool:
        """Unlike a call, or what a session is about."""
        return self.source in (Source.PERSON, *_SOURCES.values())

    @property
    def has_passed(self) -> bool:
        return self.source is Source.COMMAND and self.text.startswith("[ok]")

    @property
    def may_have_failed(self) -> bool:
        """Only then do the notes have lines of a command's output, beside a total."""
        return self.source is Source.COMMAND and not self.has_passed and " → " in self.text

    @property
    def weight(self) -> float:
        if self.source in (Source.PERSON, Source.COMMAND) and len(self.text) > _PASTE_CHARS:
            return 0.5 * _WEIGHTS[self.source]
        if self.source is Source.AGENT and not self.ends_turn:
            return 0.9 if len(self.text) > _LONG_REMARK else 0.7
        return _WEIGHTS.get(self.source, 0.8)


_WEIGHTS = {
    Source.PERSON: 1,
    Source.AGENT: 1,
    Source.PLAN: 0.65,
    Source.COMMAND: 0.8,
    Source.SUBAGENT: 0.55,
}
_SOURCES = {
    Speaker.AGENT: Source.AGENT,
    Speaker.PLAN: Source.PLAN,
    Speaker.SUBAGENT: Source.SUBAGENT,
    Speaker.TASK: Source.TASK,
}


@lru_cache(256)
def passages_of(text: str) -> list[str]:
    """Whole sentences and lines, which together are the text."""
    if len(text) <= _PASSAGE_CHARS:
        return [text]
    passages = [""]
    for piece in _PIECE.findall(text):
        if passages[-1] and len(passages[-1]) + len(piece) > _PASSAGE_CHARS:
            passages.append("")
        passages[-1] += piece
    return passages


def texts_of(session: Session) -> list[Text]:
    """In order. What a fork copied is found in the session that it came from."""
    header = session.header
    about = (header.title, header.objective, header.branch, header.plan, header.pr)
    texts = [Text(Source.ABOUT, text) for text in about if text]
    for number, turn in enumerate(session.turns_with_opening):
        if not session.is_copied(turn):
            own = dict.fromkeys(text._replace(turn=number) for text in _of_a_turn(turn))
            texts += [text for text in own if text.text.strip()]
    return texts + [Text(Source.TASK, task.task) for task in session.bundle.tasks]


def _of_a_turn(turn: Turn) -> Iterator[Text]:
    """A question that was put to us is left out, or the next one would find it."""
    prompt = turn.prompt
    if RECALL not in prompt.prompt.partition(" ")[0] and not runs_us(prompt.prompt.lstrip("!")):
        yield Text(Source.PERSON, turn.whole_prompt, max(0, prompt.line))
    noted: list[Message | Step] = [*turn.messages, *turn.steps]
    closing = [each for each in turn.messages if each.ends_turn][-1:]
    for note in sorted(noted, key=lambda note: note.line):
        if isinstance(note, Step):
            yield from _of_a_step(note)
        elif note.speaker in _SOURCES:
            yield Text(_SOURCES[note.speaker], note.text, max(0, note.line), 0, note in closing)
    for action in turn.actions:
        kind = kind_of(action.tool)
        if kind not in (Kind.CHANGE, Kind.COMMAND) and RECALL not in action.target:
            yield Text(Source.READ if kind is Kind.READ else Source.CALL, action.target)


def _of_a_step(step: Step) -> Iterator[Text]:
    """A command comes with how it ended, so that one which failed is not taken for the way."""
    if is_edit(step):
        yield Text(Source.EDIT, joined(" defines ", step.target, step.new_names))
    elif kind_of(step.tool) is Kind.COMMAND and not runs_us(step.target):
        printed = joined("\n", step.commit_lines, step.push_line, step.pull_request, step.output)
        text = joined(" ", mark(step), joined(" → ", one_line(step.target), printed))
        yield Text(Source.COMMAND, text, max(0, step.line) if step.folder else 0)
