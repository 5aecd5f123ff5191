"""What the session may have left behind, as far as its record shows."""

import re

from projector.base.text import joined
from projector.model.notes import Step
from projector.shell.effects import Effect
from projector.shell.parts import parts_of
from projector.shell.verdicts import Status
from projector.view.commands import brief, commands_run, effects
from projector.view.facts import Style, Worktree
from projector.view.fates import commits_here, is_edit
from projector.view.fit import WHOLE, Item, Rank, Section

_MOST_PROCESSES = 3
_MOST_FILES = 8
_ENDS_PROCESSES = r"\b(?:p?kill|killall|wait)\b"


def left_behind(steps: list[Step], worktree: Worktree | None, style: Style) -> list[Section]:
    ran = commands_run(steps)
    sections = [Section("Perhaps left behind", _processes(ran, style) + _stashes(ran, style))]
    if worktree is None or worktree.fates is None:  # else git has said how things stand now
        sections.append(Section("Other changes, whoever made them", _untouched_files(steps, style)))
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
        if is_detached or (
            step.status is Status.UNFINISHED
            and Effect.CHANGES in effects(step)
            and step is not ran[-1]
        ):
            running[step.target] = step
    return [
        Item(
            brief(step, 140),
            {Rank.CONTEXT: WHOLE},
            _label("Started, with no end on record", step, style),
        )
        for step in list(running.values())[-_MOST_PROCESSES:]
    ]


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


def _untouched_files(steps: list[Step], style: Style) -> list[Item]:
    """By the last `git status`, unless a commit may have taken them since."""
    for step in reversed(steps):
        if "status" in step.target and any(
            p.words[:2] == ("git", "status") for p in parts_of(step.target)
        ):
            break
        if commits_here(step):
            return []
    else:
        return []
    if commits_here(step) and parts_of(step.target)[-1].words[:2] != ("git", "status"):
        return []
    edited = [f"/{each.target}" for each in steps if is_edit(each)]
    shown = [path for path in step.shown_files.split("\n") if path]
    others = [path for path in shown if not any(_overlap(own, f"/{path}") for own in edited)]
    if len(others) > _MOST_FILES:
        others[_MOST_FILES:] = ["and more"]
    group = _label("In the last `git status` and in no edit call", step, style)
    return [Item(path, {Rank.LONGER_WORDS: WHOLE}, group=group) for path in others]


def _overlap(edited: str, shown: str) -> bool:
    """Git may count from another folder, and names a new folder for all that is in it."""
    return (
        edited.endswith(shown) or shown.endswith(edited) or (shown[-1] == "/" and shown in edited)
    )
