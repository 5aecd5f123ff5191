"""A session as masked lines of text, each with its speaker and its pointer.

The lines of a session are kept as one string, which can be searched without being split.
"""

from enum import StrEnum
from functools import lru_cache
from typing import NamedTuple

from projector.agents.own_output import runs_us
from projector.agents.skills import RECALL
from projector.base.text import ELLIPSIS, joined, one_line
from projector.model.bundle import Action, Bundle, Prompt, commits_of
from projector.model.notes import Notes, Speaker, Step
from projector.model.tools import Kind, kind_of
from projector.shell.effects import Effect
from projector.shell.parts import effects_of
from projector.shell.verdicts import Status
from projector.view.commands import mark


class Source(StrEnum):
    """The value is one character, and no letter, so that no word can match it."""

    ABOUT = "\x01"
    PERSON = "\x02"
    TASK = "\x03"
    CALL = "\x04"
    READ = "\x05"
    CHANGED = "\x06"
    REWOUND = "\x07"  # changed, in a turn that was then rewound
    COMMIT = "\x08"  # the ids of those of one call, if git printed them
    COMMAND = "\x0e"  # whole, from the transcript
    AGENT = "\x0f"
    REMARK = "\x1a"  # the person's too, but about a call or a question within a turn
    PLAN = "\x1c"
    REPORT = "\x1d"  # a subagent's
    EDIT = "\x1e"  # a file, with the names that the edit defined


REMARKS = ("rejection", "comment", "answer")
_SOURCES = {Speaker.AGENT: Source.AGENT, Speaker.PLAN: Source.PLAN, Speaker.SUBAGENT: Source.REPORT}


class Line(NamedTuple):
    source: Source
    pointer: int
    text: str


# A pointer is written in control characters too, or a search for a number would find it.
_HIDE_DIGITS = str.maketrans("0123456789", "".join(map(chr, range(0x10, 0x1A))))
_SHOW_DIGITS = {hidden: digit for digit, hidden in _HIDE_DIGITS.items()}


def _row(source: Source, text: str, pointer: int = 0) -> str:
    return _head(source, pointer) + one_line(text)


def _head(source: Source, pointer: int) -> str:
    return f"{source}{str(pointer).translate(_HIDE_DIGITS)}\t"


def unpacked(row: str) -> Line:
    head, _, text = row.partition("\t")
    return Line(Source(head[0]), int(head[1:].translate(_SHOW_DIGITS)), text)


def lines_in(document: str) -> list[Line]:
    return [unpacked(row) for row in document.split("\n") if row]


def stored_document(bundle: Bundle) -> str:
    header = bundle.header
    about = (header.title, header.objective, header.branch, header.plan, header.pr)
    rows = [_row(Source.ABOUT, text) for text in about if text]
    for entry in bundle.entries:
        if isinstance(entry, Action) and not _is_our_own(entry.tool, entry.target):
            head = _head_of_a_call(entry.tool, entry.status, entry.rewound)
            rows.append(head + one_line(entry.target))
            if entry.commit or _commits_quietly(entry):
                rows.append(_row(Source.COMMIT, " ".join(commits_of(entry))))
        elif isinstance(entry, Prompt) and not _is_our_own(entry.via, entry.prompt):
            source = Source.REMARK if entry.via in REMARKS else Source.PERSON
            rows.append(_row(source, entry.prompt, entry.line))
            if entry.commit:
                rows.append(_row(Source.COMMIT, " ".join(commits_of(entry))))
    rows += [_row(Source.TASK, task.task) for task in bundle.tasks]
    return "\n".join(rows)


def _commits_quietly(action: Action) -> bool:
    may_commit = "commit" in action.target and kind_of(action.tool) is Kind.COMMAND
    return may_commit and not action.status and Effect.COMMITS in effects_of(action.target)


@lru_cache(256)
def _head_of_a_call(tool: str, status: Status, is_rewound: bool) -> str:
    source = Source.CALL
    if not status and kind_of(tool) is Kind.READ:
        source = Source.READ
    elif not status and kind_of(tool) is Kind.CHANGE:
        source = Source.REWOUND if is_rewound else Source.CHANGED
    return _head(source, 0)


def _is_our_own(how: str, text: str) -> bool:
    """A question that was put to us, or its answer, would be found by the next one."""
    if how in ("Skill", "command"):
        return RECALL in text.partition(" ")[0]
    return runs_us(text.lstrip("!")) and (how == "shell" or kind_of(how) is Kind.COMMAND)


def quoted_document(bundle: Bundle, notes: Notes) -> str:
    """What the bundle lacks: the agent's words, whole commands, and the prompts that were cut."""
    cut = {(prompt.line, prompt.ts) for prompt in bundle.prompts if ELLIPSIS in prompt.prompt}
    placed = []
    for step in notes.steps:
        if kind_of(step.tool) is Kind.COMMAND and not runs_us(step.target):
            placed.append((step.line, Source.COMMAND, _told(step)))
        elif step.new_names and not step.status:
            placed.append((step.line, Source.EDIT, f"{step.target} defines {step.new_names}"))
    for message in notes.messages:
        if message.speaker in _SOURCES:
            placed.append((message.line, _SOURCES[message.speaker], message.text))
        elif message.speaker is Speaker.PERSON and (max(0, message.line), message.ts) in cut:
            placed.append((message.line, Source.PERSON, message.text))
    placed.sort(key=lambda each: each[0])
    return "\n".join(_row(source, text, max(0, line)) for line, source, text in placed)


def _told(step: Step) -> str:
    """With how it ended, so that one which failed is not taken for the way."""
    printed = joined(" ", step.commit_lines, step.push_line, step.pull_request, step.output)
    return joined(" ", mark(step), joined(" → ", step.target, printed))
