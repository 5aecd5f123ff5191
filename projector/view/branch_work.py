"""Find the work that was done on a branch, and cut each session down to it."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from projector import agents
from projector.base.errors import ProjectorError
from projector.base.files import read_if_plain
from projector.extract.objective import objective_of
from projector.extract.results import OPENS_A_PULL_REQUEST
from projector.masking.gate import Gate
from projector.model.bundle import Action, Bundle, Entry, Header, Prompt, branches_of
from projector.model.bundle_codec import to_json
from projector.model.notes import Notes
from projector.project.catalog import recency, short_ids
from projector.project.fresh import FreshStore
from projector.project.reading import Reading
from projector.view.facts import Part
from projector.view.steps import with_earlier_lines
from projector.view.story import positions_of

_MOST_SESSIONS = 30
_ID_CHARS = 8


def work_on(branch: str, fresh: FreshStore) -> tuple[list[Part], int]:
    """The latest sessions' parts, the last one last, and how many earlier sessions there are."""
    sessions = _sessions_on(branch, fresh)
    latest = sessions[-_MOST_SESSIONS:]
    readings = sorted(map(fresh.read, latest), key=lambda each: _age(each.bundle.header))
    names, parts = _names(fresh.sessions()), []
    told: set[tuple[str, str]] = set()  # a fork may begin with a copy of its parent's turns
    for bundle, notes in readings:
        if notes:
            bundle = with_earlier_lines(bundle, notes)
        keys = [(prompt.ts, prompt.prompt) for prompt in bundle.prompts]
        wanted = [on == branch for on in branches_of(bundle)]
        if bundle.header.source == "fork":
            wanted = [is_on and key not in told for is_on, key in zip(wanted, keys, strict=True)]
        told.update(keys)
        if any(wanted):
            cut = _cut(Reading(bundle, notes), wanted, branch, fresh.store.gate)
            parts.append(Part(*cut, names[bundle.header.session], bundle))
    parts.sort(key=lambda part: recency(part.bundle.header))
    return parts, len(sessions) - len(latest)


def _age(header: Header) -> tuple[bool, str]:
    return header.source == "fork", header.ts


def _sessions_on(branch: str, fresh: FreshStore) -> list[str]:
    """In the order of their last prompts on it. Most bundles don't name it, and are not parsed."""
    spelt, unsaved, found = to_json(branch).encode(), fresh.unsaved(), []
    for session in fresh.sessions().difference(agents.asking()):
        with suppress(ProjectorError):  # an unreadable file is left to `doctor`
            if session in unsaved or spelt in read_if_plain(fresh.store.path(session)):
                bundle = fresh.stored(session)
                turns = zip(bundle.prompts, branches_of(bundle), strict=True)
                if times := [prompt.ts for prompt, on in turns if on == branch]:
                    found.append((max(times), session))
    return [session for _, session in sorted(found)]


def _names(sessions: set[str]) -> dict[str, str]:
    """Every pointer carries one, so they are as short as `show` can take them."""
    starts = Counter(session[:_ID_CHARS] for session in sessions)
    names = short_ids(sessions)
    for session in sessions:
        if starts[session[:_ID_CHARS]] == 1:
            names[session] = session[:_ID_CHARS]
    return names


def _cut(reading: Reading, wanted: Sequence[bool], branch: str, gate: Gate) -> Reading:
    """`wanted` has a flag for each turn. What comes before the first prompt goes with it."""
    whole, notes = reading
    if all(wanted) and whole.header.branch == branch:
        return reading
    entries: list[Entry] = []
    turn = -1
    for entry in whole.entries:
        turn += isinstance(entry, Prompt)
        if wanted[max(turn, 0)]:
            entries.append(entry)
    bundle = replace(whole, entries=entries)
    prompts, old = bundle.prompts, whole.header
    notes = _cut_notes(notes, whole, wanted) if notes else None
    header = replace(old, branch=branch, objective=objective_of(prompts, gate), title="")
    if not wanted[0]:
        header.ts = prompts[0].ts
    if not wanted[-1]:
        header.end = max([prompts[-1].ts, *(step.ts for step in (notes or Notes()).steps)])
    if not _has_the_plan(bundle):
        header.plan = header.plan_file = ""
    if not _has_the_pull_request(bundle, whole, notes, branch):
        header.pr = ""
    header.pr_branch = ""
    if all(prompt.ts != old.tasks_ts for prompt in prompts):
        bundle.tasks = []
    return Reading(replace(bundle, header=header), notes)


def _cut_notes(notes: Notes, whole: Bundle, wanted: Sequence[bool]) -> Notes:
    positions = positions_of(whole.prompts)

    def is_wanted(line: int) -> bool:
        return wanted[max(bisect_right(positions, line) - 1, 0)]

    return replace(
        notes,
        messages=[message for message in notes.messages if is_wanted(message.line)],
        steps=[step for step in notes.steps if is_wanted(step.line)],
        last_call=notes.last_call if wanted[-1] else "",
    )


def _has_the_plan(bundle: Bundle) -> bool:
    title = bundle.header.plan
    return any(
        (isinstance(entry, Action) and entry.target == title)
        or (isinstance(entry, Prompt) and entry.via == "plan" and title in entry.prompt)
        for entry in bundle.entries
    )


def _has_the_pull_request(part: Bundle, whole: Bundle, notes: Notes | None, branch: str) -> bool:
    header = whole.header
    if notes and any(step.pull_request == header.pr for step in notes.steps):
        return True
    if header.pr_branch:
        return header.pr_branch == branch
    opening = [each for each in whole.actions if re.search(OPENS_A_PULL_REQUEST, each.tool)]
    if opening:
        return any(action is opening[-1] for action in part.actions)
    return header.branch == branch
