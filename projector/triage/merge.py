"""Join a new projection to the stored bundle, so that nothing is lost when a transcript shrinks.

Turns are matched by their prompts. For a transcript that has only grown, the result is the new projection.
"""

import re
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import islice, pairwise

from projector.bundle.model import Action, Bundle, Compaction, Entry, Header, Prompt, Task
from projector.masking.gate import ELLIPSIS, one_line
from projector.masking.values import MASK
from projector.reading.events import Kind
from projector.reading.tools import kind_of
from projector.triage.folding import fold, identity
from projector.triage.paths import absolute, relative
from projector.triage.projection import Projection

_MOST_CANDIDATES = 200

Body = list[Action | Compaction]


@dataclass(slots=True, eq=False)
class _Turn:
    prompt: Prompt
    body: Body = field(default_factory=list)


def merge(stored: Bundle, projection: Projection) -> Bundle:
    """Returns `stored` as it is if the transcript is an older copy. Otherwise both arguments are used up."""
    new = projection.bundle
    (old_lead, *old_turns), (new_lead, *new_turns) = _turns(stored), _turns(new)
    old_turns = [turn for turn in old_turns if (turn.prompt.line, turn.prompt.ts) not in projection.withdrawn]
    pairs = _pair(old_turns, new_turns, timed=stored.version > 0)
    gone = set(old_turns) - set(pairs.values())
    shorter = {turn for turn, old in pairs.items() if stored.version and _weight(old) > _weight(turn)}

    adds_nothing = all(turn in pairs or turn.prompt.line in projection.unanswered for turn in new_turns)
    ends_early = bool(old_turns) and (old_turns[-1] in gone or any(pairs[t] is old_turns[-1] for t in shorter))
    later = new.header.end > stored.header.end or (new.header.end == stored.header.end and not ends_early)
    if adds_nothing and not later and (pairs or new.header.end < stored.header.end):
        return stored

    trimmed = bool(old_turns) and old_turns[0] in gone
    header = _header(stored.header, new.header, trimmed) if gone else new.header
    _repoint(stored, new, header.cwd)
    for turn in shorter:
        turn.body = _union(pairs[turn].body, turn.body, later=False)
    for turn, old in pairs.items():
        if gone and old.prompt.rewound:  # the sign of the rewind may be among what is gone
            _mark_rewound(turn)
    if trimmed:  # the transcript now starts inside a turn that it has lost
        host = next((turn for turn, following in pairwise(old_turns) if following not in gone), old_turns[-1])
        if host.prompt.rewound:
            _mark_rewound(new_lead)
        host.body, new_lead.body = _union(host.body, new_lead.body, later), old_lead.body
    elif _weight(old_lead) > _weight(new_lead):
        new_lead.body = _union(old_lead.body, new_lead.body, later)

    entries: list[Entry] = list(new_lead.body)
    for turn in _interleave(old_turns, new_turns, pairs, gone):
        entries += [turn.prompt, *turn.body]
    tasks = new.tasks
    if gone and not (later and projection.restates_tasks):
        tasks = _all_tasks(stored.tasks, new.tasks) if later else _all_tasks(new.tasks, stored.tasks)
    header = replace(header, title=header.title or stored.header.title, pr=header.pr or stored.header.pr)
    return Bundle(header=header, entries=fold(entries), tasks=tasks)


def _turns(bundle: Bundle) -> list[_Turn]:
    """The first holds whatever comes before any prompt."""
    turns = [_Turn(Prompt())]
    for entry in bundle.entries:
        if isinstance(entry, Prompt):
            turns.append(_Turn(entry))
        else:
            turns[-1].body.append(entry)
    return turns


def _mark_rewound(turn: _Turn) -> None:
    for entry in (turn.prompt, *turn.body):
        if not isinstance(entry, Compaction):
            entry.rewound = True


def _pair(old_turns: list[_Turn], new_turns: list[_Turn], timed: bool) -> dict[_Turn, _Turn]:
    """Each new turn's stored twin. A shell hook stamped prompts by its own clock, so there only the text counts."""
    candidates: dict[str, deque[_Turn]] = {}
    for turn in old_turns:
        candidates.setdefault(turn.prompt.ts if timed else "", deque()).append(turn)
    pairs = {}
    for turn in new_turns:
        waiting = candidates.get(turn.prompt.ts if timed else "", deque())
        alike = [old for old in islice(waiting, _MOST_CANDIDATES) if _same_words(old.prompt, turn.prompt)]
        if alike:
            pairs[turn] = next((old for old in alike if old.prompt.line == turn.prompt.line), alike[0])
            waiting.remove(pairs[turn])
    return pairs


def _same_words(one: Prompt, other: Prompt) -> bool:
    """Allowing for another length limit, or other masking rules."""
    if one.prompt == other.prompt:
        return True
    hidden = f"{re.escape(MASK)}|{ELLIPSIS}|\\.\\.\\.$|(?<=^.{{200}})"
    (start, *cut), (other_start, *other_cut) = (re.split(hidden, one_line(p.prompt), maxsplit=1) for p in (one, other))
    return bool(
        (cut and other_start.startswith(start.strip())) or (other_cut and start.startswith(other_start.strip()))
    )


def _weight(turn: _Turn) -> int:
    """How much is known to have happened. Unlike the targets' text, this does not depend on the settings."""
    return sum(each.count - (each.status == "unfinished") if isinstance(each, Action) else 1 for each in turn.body)


def _union(old: Body, new: Body, later: bool) -> Body:
    """What was stored, then what only the transcript has. With `later`, its outcomes are the newer ones."""
    known = {_key(each): each for each in old}
    body = list(old)
    for each in new:
        twin = known.get(_key(each))
        if isinstance(each, Action):
            twin = twin or known.get(identity(replace(each, status="unfinished")))
            if later and isinstance(twin, Action):
                twin.status, twin.count = each.status, max(twin.count, each.count)
            elif each.status == "unfinished" and not later:
                continue
        if twin is None:
            body.append(each)
    return body


def _key(entry: Action | Compaction) -> tuple[object, ...]:
    return identity(entry) if isinstance(entry, Action) else (entry.ts,)


def _repoint(stored: Bundle, new: Bundle, cwd: str) -> None:
    """Stored lines no longer point anywhere, and every path must be relative to the one `cwd`."""
    lines = {entry.ts: entry.line for entry in new.entries if isinstance(entry, Compaction)}
    for entry in stored.entries:
        if not isinstance(entry, Action):
            entry.line = lines.get(entry.ts, 0) if isinstance(entry, Compaction) else 0
    for bundle in (stored, new):
        for action in bundle.actions if bundle.header.cwd != cwd or not bundle.version else ():
            if kind_of(action.tool) in (Kind.READ, Kind.CHANGE):
                action.target = relative(absolute(action.target, bundle.header.cwd), cwd)


def _interleave(
    old_turns: list[_Turn], new_turns: list[_Turn], pairs: dict[_Turn, _Turn], gone: set[_Turn]
) -> Iterator[_Turn]:
    """A turn that is gone keeps its place among the stored turns, and goes by its time among new ones."""
    place = {turn: number for number, turn in enumerate(old_turns)}
    waiting = deque(turn for turn in old_turns if turn in gone)
    twins = deque(place[pairs[turn]] for turn in new_turns if turn in pairs)
    for turn in new_turns:
        before = twins[0] if twins else len(old_turns)
        while waiting and place[waiting[0]] < before and (turn in pairs or waiting[0].prompt.ts <= turn.prompt.ts):
            yield waiting.popleft()
        if turn in pairs:
            twins.popleft()
        yield turn
    yield from waiting


def _all_tasks(earlier: list[Task], later: list[Task]) -> list[Task]:
    return list({task.task: task for task in (*earlier, *later)}.values())


def _header(old: Header, new: Header, trimmed: bool) -> Header:
    """The start is told by whichever has the first turn, and the rest by the transcript where it can."""
    first = old if trimmed else new
    planned = new if new.plan else old
    return replace(
        new,
        ts=first.ts or new.ts,
        source=first.source or new.source,
        cwd=first.cwd or new.cwd,
        objective=first.objective or new.objective,
        branch=new.branch or old.branch,
        permission_mode=new.permission_mode or old.permission_mode,
        end=max(old.end, new.end),
        window=max(old.window, new.window),
        plan=planned.plan,
        plan_file=planned.plan_file,
        loaded=tuple(dict.fromkeys((*old.loaded, *new.loaded))),
    )
