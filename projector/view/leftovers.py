"""What the session may have left behind, as far as its record shows."""

import re

from projector.base.text import joined
from projector.model.edits import is_shown_as
from projector.model.notes import Step
from projector.model.session import Session
from projector.model.work import MOST_READ
from projector.shell.parts import parts_of
from projector.shell.verdicts import Status, is_whole_status
from projector.view.commands import brief
from projector.view.facts import Style, Worktree
from projector.view.fit import WHOLE, Item, Rank, Section

_MOST_PROCESSES = 3
_MOST_FILES = 8
_ENDS_PROCESSES = r"\b(?:p?kill|killall|wait)\b"


def left_behind(session: Session, worktree: Worktree | None, style: Style) -> list[Section]:
    ran = session.work.commands[-MOST_READ:]
    sections = [Section("Perhaps left behind", _processes(ran, style) + _stashes(ran, style))]
    if worktree is None or worktree.fates is None:  # else git has said how things stand now
        others = _untouched_files(session, style)
        sections.append(Section("Other changes, whoever made them", others))
    return sections


def _label(about: str, step: Step, style: Style) -> str:
    pointer = style.pointer(step.line) if step.folder else ""
    return joined(" ", about, f"({pointer})" if pointer else "") + ":"


def _processes(ran: list[Step], style: Style) -> list[Item]:
    running: dict[str, Step] = {}
    for step in ran:
        if re.search(_ENDS_PROCESSES, step.target):
            running.clear()
            continue
        running.pop(step.target, None)
        is_detached = "&" in step.target and any(p.is_background for p in parts_of(step.target))
        if is_detached or (step.in_background and step.status is Status.UNFINISHED):
            running[step.target] = step
    items = []
    for step in list(running.values())[-_MOST_PROCESSES:]:
        label = _label("Started, with no end on record", step, style)
        items.append(Item(brief(step, 140), {Rank.CONTEXT: WHOLE}, label))
    return items


def _stashes(ran: list[Step], style: Style) -> list[Item]:
    stashes: list[tuple[Step, str]] = []
    for step in ran:
        for part in parts_of(step.target) if "stash" in step.target else ():
            if part.words[:2] != ("git", "stash") or {"list", "show"}.intersection(part.words):
                continue
            if {"pop", "apply", "drop", "clear", "branch"}.intersection(part.words):
                del stashes[-1:]
            elif step.status is not Status.FAILED:
                stashes.append((step, part.plainly))
    about = "Run, with no pop on record"
    return [Item(text, {Rank.WORK: 120}, _label(about, step, style)) for step, text in stashes]


def _untouched_files(session: Session, style: Style) -> list[Item]:
    """By the last `git status`, unless a commit may have taken them since."""
    work = session.work
    likely = (step for step in reversed(work.commands) if "status" in step.target)
    step = next((each for each in likely if any(map(is_whole_status, parts_of(each.target)))), None)
    if step is None or any(commit.step.line >= step.line for commit in work.commits):
        return []
    shown = [path for path in step.shown_files.split("\n") if path]
    others = [path for path in shown if not any(is_shown_as(own, path) for own in work.last_edits)]
    if len(others) > _MOST_FILES:
        others[_MOST_FILES:] = ["and more"]
    group = _label("In the last `git status` and in no edit call", step, style)
    return [Item(path, {Rank.LONGER_WORDS: WHOLE}, group=group) for path in others]
