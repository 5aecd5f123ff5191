"""Gather from the disk what a session's view needs, and have it rendered."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from projector.base.errors import ProjectorError
from projector.base.text import plural, utf16_length
from projector.base.tokens import TokenCounter
from projector.model.bundle import Bundle
from projector.project.catalog import headers
from projector.project.reading import Reading
from projector.store.store import Store
from projector.view.facts import Facts, Part, Style
from projector.view.plans import ending_on_a_plan
from projector.view.render import render
from projector.view.steps import with_earlier_lines
from projector.view.worktree import look

BUDGET = 4000
_MOST_CHARS_A_TOKEN = 20
_QUOTED_CHARS_A_TOKEN = 4
_LONGEST_CHAIN = 50
_MOST_NAMED = 3


class Room(NamedTuple):
    tokens: int = BUDGET
    chars: int | None = None  # UTF-16 units
    utf8_bytes: int | None = None

    def holds(self, text: str, counter: TokenCounter) -> bool:
        if len(text) > self.tokens * _MOST_CHARS_A_TOKEN:
            return False
        if self.chars is not None and utf16_length(text) > self.chars:
            return False
        if self.utf8_bytes is not None and len(text.encode()) > self.utf8_bytes:
            return False
        return counter.at_most(text, self.tokens)


def view_of(
    reading: Reading,
    store: Store,
    counter: TokenCounter,
    room: Room = Room(),
    style: Style = Style(),
    remarks: Sequence[str] = (),
) -> str:
    """`store` gives the settings and the earlier sessions. It need not hold this one."""
    bundle, notes = reading
    remarks = [*remarks, *_gaps(reading, store)]
    if notes:
        bundle = with_earlier_lines(bundle, notes)
    style = style._replace(most_quoted=room.tokens * _QUOTED_CHARS_A_TOKEN)
    worktree = None
    if style.standalone:
        style = style._replace(home=str(Path.home()))
    else:
        worktree = look(bundle, notes, store)
    facts = Facts(
        bundle, _ancestry(bundle, store), notes, worktree, remarks, _taken_up_by(bundle, store)
    )
    return render(facts, style, lambda text: room.holds(text, counter))


def view_of_branch(
    parts: Sequence[Part],
    store: Store,
    counter: TokenCounter,
    room: Room,
    style: Style,
    remarks: Sequence[str],
) -> str:
    from projector.view.branch import render_branch

    last, earlier = parts[-1], [part.bundle for part in parts[:-1]]
    remarks = [*remarks, *_gaps_of_parts(parts, store)]
    style = style._replace(most_quoted=room.tokens * _QUOTED_CHARS_A_TOKEN)
    worktree = None
    if style.standalone:
        style = style._replace(home=str(Path.home()))
    else:
        # When a turn ended is not on record, and its own edits must not count as newer.
        header = replace(last.bundle.header, end=last.whole.header.end)
        worktree = look(replace(last.bundle, header=header), last.notes, store)
    taken_up_by = _taken_up_by(last.bundle, store)
    facts = Facts(last.bundle, earlier, last.notes, worktree, remarks, taken_up_by)
    return render_branch(parts, facts, style, lambda text: room.holds(text, counter))


def _gaps_of_parts(parts: Sequence[Part], store: Store) -> Iterator[str]:
    sessions: dict[str, list[str]] = {}
    for part in parts:
        for gap in _gaps(Reading(part.bundle, part.notes), store):
            sessions.setdefault(gap, []).append(part.name)
    for gap, names in sessions.items():
        which = ", ".join(names) if len(names) <= _MOST_NAMED else plural(len(names), "session")
        yield gap if len(names) == len(parts) else f"Of {which}: {gap}"
    if any(part.notes for part in parts):
        yield "The agent's words are its claims; later ones win."


def _gaps(reading: Reading, store: Store) -> Iterator[str]:
    notes = reading.notes
    if not store.settings.replies:
        yield "The agent's words are not quoted, since `replies` is false."
    elif notes is None:
        yield "The transcript is not available, so this has none of the agent's words."
    elif notes.first_line > 1:
        yield "The transcript is very long, so only its end is quoted."
    if notes and notes.lacks_end:
        yield "Its kept notes do not reach its end."
    if notes and notes.damaged:
        yield f"{plural(notes.damaged, 'damaged line')} of its notes could not be read."


def _taken_up_by(bundle: Bundle, store: Store) -> str:
    """The first later session whose first words are the plan that this one ends on."""
    plan = ending_on_a_plan(bundle)
    if plan is None or not plan.target:
        return ""
    last_asked = max((prompt.ts for prompt in bundle.prompts), default=bundle.header.ts)
    takers = [
        (header.ts, header.session)
        for header in headers(store)
        if header.objective == plan.target and header.ts > last_asked
    ]
    return min(takers)[1] if takers else ""


def _ancestry(bundle: Bundle, store: Store) -> list[Bundle]:
    """The stored sessions that led to this one, the oldest first."""
    chain = {bundle.header.session: bundle}
    while len(chain) < _LONGEST_CHAIN:
        before = _last_loaded(bundle, store, chain)
        if before is None:
            break
        bundle = chain[before.header.session] = before
    return list(chain.values())[:0:-1]


def _last_loaded(bundle: Bundle, store: Store, chain: dict[str, Bundle]) -> Bundle | None:
    for session in reversed(bundle.header.loaded):
        if session not in chain:
            with suppress(ProjectorError):
                return store.read(session)
    return None
