"""Join a new projection to the stored bundle, so that nothing is lost when a transcript shrinks.

Both are split into turns, which are paired by their prompts. For a transcript that has only grown,
the result is the new projection.
"""

import re
from collections import deque
from collections.abc import Iterator, Set
from dataclasses import dataclass, field, replace
from itertools import dropwhile, islice, pairwise
from typing import NamedTuple

from projector.agents.jsonl.fields import to_seconds
from projector.base.paths import absolute, relative
from projector.base.text import ELLIPSIS, one_line
from projector.extract.folding import Identity, fold, identity
from projector.masking.values import MASK
from projector.model.bundle import (
    Action,
    Bundle,
    Compaction,
    Entry,
    Header,
    Prompt,
    Task,
    keep_only_changes,
    name_every_branch,
)
from projector.model.tools import Kind, kind_of
from projector.shell.verdicts import Status

_MOST_CANDIDATES = 200
# Where a prompt may stop being whole: a mask, our cut, or a shell hook's cut.
_HIDDEN = rf"{re.escape(MASK)}|{ELLIPSIS}|\.\.\.$|(?<=^.{{200}})"

Body = list[Action | Compaction]


class Hints(NamedTuple):
    """What a reading knows that tells a changed transcript from a shortened one."""

    dismissed: Set[tuple[int, str]] = frozenset()  # the lines and times of what is no prompt
    unanswered: Set[int] = frozenset()  # the lines of those that still might be
    restates_tasks: bool = False  # a call replaced the whole task list
    cuts_what_is_undone: bool = False  # so a turn that has gone from its middle or end was rewound


@dataclass(slots=True, eq=False)
class _Turn:
    prompt: Prompt
    body: Body = field(default_factory=list)

    @property
    def weight(self) -> int:
        """How much is known to have happened. Unlike the texts, this depends on no setting."""
        weight = 0
        for entry in self.body:
            if isinstance(entry, Compaction):
                weight += 1
            elif entry.status is Status.UNFINISHED:
                weight += entry.count - 1
            else:
                weight += entry.count
        return weight

    def mark_rewound(self) -> None:
        for entry in (self.prompt, *self.body):
            if not isinstance(entry, Compaction):
                entry.rewound = True


class _Pairing:
    """The stored turns beside the new ones. A `lead` holds whatever comes before any prompt."""

    def __init__(self, stored: Bundle, new: Bundle, hints: Hints) -> None:
        self.old_lead, *old = _turns(stored)
        self.new_lead, *self.new = _turns(new)
        self.lead_is_short = self.old_lead.weight > self.new_lead.weight
        self._stored_end = to_seconds(stored.header.end)
        # A shell hook stamped prompts by its own clock, and counted calls in its own way.
        is_ours = stored.version > 0
        self.twins = _twins(old, self.new, by_time=is_ours)
        self.old = self._without_false_prompts(old, hints.dismissed)
        self.gone = set(self.old) - set(self.twins.values())
        self.cut_short = self._cut_short() if is_ours else []

    def _without_false_prompts(
        self, old: list[_Turn], dismissed: Set[tuple[int, str]]
    ) -> list[_Turn]:
        """The new reading wins where it has the very record, and found no prompt in it."""
        paired = set(self.twins.values())
        shifts = {twin.prompt.line - turn.prompt.line for turn, twin in self.twins.items()}
        kept: list[_Turn] = []
        for turn in old:
            places = {(turn.prompt.line - shift, turn.prompt.ts) for shift in (0, *shifts)}
            if turn in paired or dismissed.isdisjoint(places):
                kept.append(turn)
            else:
                (kept[-1] if kept else self.old_lead).body += turn.body
        return kept

    def _cut_short(self) -> list[_Turn]:
        """The new turns that lack calls. A newly found prompt only splits a turn in two."""
        short, split_off = [], 0
        for turn in reversed(self.new):
            if turn not in self.twins:
                split_off += turn.weight if turn.prompt.ts <= self._stored_end else 0
                continue
            if self.twins[turn].weight > turn.weight + split_off:
                short.append(turn)
            split_off = 0
        self.lead_is_short = self.old_lead.weight > self.new_lead.weight + split_off
        return short

    @property
    def lost_its_start(self) -> bool:
        return bool(self.old) and self.old[0] in self.gone

    @property
    def lost_its_end(self) -> bool:
        incomplete = self.gone | {self.twins[turn] for turn in self.cut_short}
        return bool(self.old) and self.old[-1] in incomplete


def merge(stored: Bundle, new: Bundle, hints: Hints = Hints()) -> Bundle:
    """Returns `stored` itself if the transcript is an older copy. Otherwise both are used up."""
    turns = _Pairing(stored, new, hints)
    if new.header.end == stored.header.end:
        is_later = not turns.lost_its_end
    else:
        is_later = new.header.end > stored.header.end
    if not is_later and _is_older_copy(stored, new, hints, turns):
        return stored

    header = _header(stored.header, new.header, turns)
    name_every_branch(stored)
    name_every_branch(new)
    _forget_lines(stored, new)
    _rebase_paths(stored, header.cwd)
    _rebase_paths(new, header.cwd)
    _restore_turns(turns)
    if hints.cuts_what_is_undone and is_later:
        for turn in dropwhile(turns.gone.__contains__, turns.old):
            if turn in turns.gone:
                turn.mark_rewound()
    _restore_lead(turns, is_later)
    entries: list[Entry] = list(turns.new_lead.body)
    for turn in _in_order(turns):
        entries += [turn.prompt, *turn.body]
    tasks = _tasks(stored, new, hints, turns, is_later)
    merged = Bundle(header=header, entries=fold(entries), tasks=tasks)
    keep_only_changes(merged)
    return merged


def _is_older_copy(stored: Bundle, new: Bundle, hints: Hints, turns: _Pairing) -> bool:
    """A prompt that is unanswered here may have been withdrawn since, so it is nothing new."""
    for turn in turns.new:
        if turn not in turns.twins and turn.prompt.line not in hints.unanswered:
            return False
    return bool(turns.twins) or new.header.end < stored.header.end


def _turns(bundle: Bundle) -> list[_Turn]:
    turns = [_Turn(Prompt())]
    for entry in bundle.entries:
        if isinstance(entry, Prompt):
            turns.append(_Turn(entry))
        else:
            turns[-1].body.append(entry)
    return turns


def _twins(old: list[_Turn], new: list[_Turn], by_time: bool) -> dict[_Turn, _Turn]:
    """Each new turn's stored twin, where it has one."""
    unpaired: dict[str, deque[_Turn]] = {}
    for turn in old:
        unpaired.setdefault(turn.prompt.ts if by_time else "", deque()).append(turn)
    twins = {}
    for turn in new:
        candidates = unpaired.get(turn.prompt.ts if by_time else "", deque())
        nearest = list(islice(candidates, _MOST_CANDIDATES))
        alike = [each for each in nearest if _same_words(each.prompt.prompt, turn.prompt.prompt)]
        # The same line and time is the same record, even if an earlier release misread its words.
        on_same_line = [
            each for each in alike or nearest if by_time and each.prompt.line == turn.prompt.line
        ]
        if on_same_line or alike:
            twins[turn] = (on_same_line or alike)[0]
            candidates.remove(twins[turn])
    return twins


def _same_words(one: str, other: str) -> bool:
    """Allowing for another length limit, or other masking rules."""
    if one == other:
        return True
    one_start, one_is_cut = _whole_start(one)
    other_start, other_is_cut = _whole_start(other)
    if one_is_cut and other_start.startswith(one_start.strip()):
        return True
    return other_is_cut and one_start.startswith(other_start.strip())


def _whole_start(prompt: str) -> tuple[str, bool]:
    """The text up to the first thing hidden, and whether anything is."""
    start, *rest = re.split(_HIDDEN, one_line(prompt), maxsplit=1)
    return start, bool(rest)


def _restore_turns(turns: _Pairing) -> None:
    """Give each new turn what only its stored twin knows."""
    for turn in turns.cut_short:
        turn.body = _union(turns.twins[turn].body, turn.body, is_later=False)
        turn.prompt.branch = turns.twins[turn].prompt.branch or turn.prompt.branch
    for turn, twin in turns.twins.items():
        if turns.gone and twin.prompt.rewound:  # the sign of the rewind may be among what is gone
            turn.mark_rewound()
        if turns.gone:  # and so may the label that gave a secret away
            _keep_masks(twin, turn)


def _keep_masks(old: _Turn, new: _Turn) -> None:
    if _hides_more(old.prompt.prompt, new.prompt.prompt):
        new.prompt.prompt = old.prompt.prompt
    masked = [each.target for each in old.body if isinstance(each, Action) and MASK in each.target]
    for action in new.body:
        if isinstance(action, Action):
            hiding = (target for target in masked if _hides_more(target, action.target))
            action.target = next(hiding, action.target)


def _hides_more(old: str, new: str) -> bool:
    """Whether `old` is `new` with more of its words masked."""
    old_words, new_words = old.split(), new.split()
    if old.count(MASK) <= new.count(MASK) or len(old_words) != len(new_words):
        return False
    return all(one == other or MASK in one for one, other in zip(old_words, new_words, strict=True))


def _restore_lead(turns: _Pairing, is_later: bool) -> None:
    """A transcript that lost its start begins inside a turn, to which its first calls belong."""
    old_lead, new_lead = turns.old_lead, turns.new_lead
    if turns.lost_its_start:
        last_gone = (turn for turn, after in pairwise(turns.old) if after not in turns.gone)
        host = next(last_gone, turns.old[-1])
        if host.prompt.rewound:
            new_lead.mark_rewound()
        if host is not turns.old[-1] or not is_later:  # the turn was over when it was stored
            _respell(host.body, new_lead.body)
        host.body = _union(host.body, new_lead.body, is_later)
        new_lead.body = old_lead.body
    elif turns.lead_is_short:
        new_lead.body = _union(old_lead.body, new_lead.body, is_later)


def _respell(old: Body, new: Body) -> None:
    """`new` is the end of `old`, so a call that only it has is an old one in a new spelling."""
    old_keys, new_keys = set(map(_key, old)), set(map(_key, new))
    unpaired: dict[str, list[Action]] = {}
    for entry in old:
        if isinstance(entry, Action) and _key(entry) not in new_keys:
            unpaired.setdefault(entry.tool, []).append(entry)
    for entry in reversed(new):
        if isinstance(entry, Compaction) or kind_of(entry.tool) in (Kind.READ, Kind.CHANGE):
            continue
        if _key(entry) not in old_keys and unpaired.get(entry.tool):
            twin = unpaired[entry.tool].pop()
            if twin.target.count(MASK) > entry.target.count(MASK):
                entry.target = twin.target
            twin.target = entry.target
            _take_outcome(twin, entry)


def _union(old: Body, new: Body, is_later: bool) -> Body:
    """What was stored, then what only the transcript has. A later transcript's outcomes win."""
    known = {_key(entry): entry for entry in old}
    body = list(old)
    for entry in new:
        twin = known.get(_key(entry))
        if isinstance(entry, Action):
            unfinished = replace(entry, status=Status.UNFINISHED, commit="", pr="", files=())
            twin = twin or known.get(identity(unfinished))
            if is_later and isinstance(twin, Action):
                _take_outcome(twin, entry)
                twin.count = max(twin.count, entry.count)
            elif entry.status is Status.UNFINISHED and not is_later:
                continue
        if twin is None:
            body.append(entry)
    return body


def _take_outcome(old: Action, new: Action) -> None:
    old.status, old.verdict, old.folder = new.status, new.verdict, new.folder
    old.commit, old.commits, old.subjects = new.commit, new.commits, new.subjects
    old.push, old.pr, old.files = new.push, new.pr, new.files


def _key(entry: Action | Compaction) -> Identity:
    return identity(entry) if isinstance(entry, Action) else (entry.ts,)


def _forget_lines(stored: Bundle, new: Bundle) -> None:
    """What only the bundle holds no longer points into the transcript."""
    compactions = {each.ts: each.line for each in new.entries if isinstance(each, Compaction)}
    for entry in stored.entries:
        if isinstance(entry, Prompt):
            entry.line = 0
        elif isinstance(entry, Compaction):
            entry.line = compactions.get(entry.ts, 0)


def _rebase_paths(bundle: Bundle, cwd: str) -> None:
    """Make every path relative to `cwd`. A shell hook wrote them whole."""
    if bundle.header.cwd == cwd and bundle.version:
        return
    for action in bundle.actions:
        if kind_of(action.tool) in (Kind.READ, Kind.CHANGE):
            action.target = relative(absolute(action.target, bundle.header.cwd), cwd)


def _in_order(turns: _Pairing) -> Iterator[_Turn]:
    """A turn that is gone keeps its place among the stored turns, and goes by time among new."""
    place = {turn: number for number, turn in enumerate(turns.old)}
    gone = deque(turn for turn in turns.old if turn in turns.gone)
    twin_places = deque(place[turns.twins[turn]] for turn in turns.new if turn in turns.twins)
    for turn in turns.new:
        has_twin = turn in turns.twins
        next_twin = twin_places[0] if twin_places else len(turns.old)
        while gone and place[gone[0]] < next_twin:
            if not has_twin and gone[0].prompt.ts > turn.prompt.ts:
                break
            yield gone.popleft()
        if has_twin:
            twin_places.popleft()
        yield turn
    yield from gone


def _tasks(
    stored: Bundle, new: Bundle, hints: Hints, turns: _Pairing, is_later: bool
) -> list[Task]:
    if not turns.gone or (is_later and hints.restates_tasks):
        return new.tasks
    in_order = stored.tasks + new.tasks if is_later else new.tasks + stored.tasks
    return list({task.task: task for task in in_order}.values())


def _header(old: Header, new: Header, turns: _Pairing) -> Header:
    """The start is told by whichever has the first turn, and the rest by the transcript."""
    linking = new if new.pr else old
    new = replace(new, title=new.title or old.title, pr=linking.pr, pr_branch=linking.pr_branch)
    if not turns.gone:
        return new
    first = old if turns.lost_its_start else new
    planned = new if new.plan else old
    return replace(
        new,
        ts=first.ts or new.ts,
        source=first.source or new.source,
        cwd=first.cwd or new.cwd,
        objective=first.objective or new.objective,
        head=first.head or new.head,
        remote=new.remote or old.remote,
        branch=new.branch or old.branch,
        permission_mode=new.permission_mode or old.permission_mode,
        end=max(old.end, new.end),
        window=max(old.window, new.window),
        tasks_ts=max(old.tasks_ts, new.tasks_ts),
        plan=planned.plan,
        plan_file=planned.plan_file,
        loaded=tuple(dict.fromkeys((*old.loaded, *new.loaded))),
        remounted=tuple(dict.fromkeys((*old.remounted, *new.remounted))),
    )
