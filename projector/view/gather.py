"""Gather from the disk what a session's view needs, and have it rendered."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

from projector.base.budget import Budget
from projector.base.errors import ProjectorError
from projector.base.text import plural
from projector.model.bundle import Bundle
from projector.model.session import Session
from projector.projects.project import Project
from projector.store.store import Store
from projector.view.branch import render_branch
from projector.view.facts import Facts, OnABranch, Style
from projector.view.plans import ending_on_a_plan
from projector.view.render import is_finished, render
from projector.view.worktree import look

BUDGET = Budget().tokens
_QUOTED_CHARS_A_TOKEN = 4
_LONGEST_CHAIN = 50
_MOST_NAMED = 3
_SHORT_BUDGET = 1500


def view_of(
    session: Session,
    project: Project,
    budget: Budget = Budget(),
    style: Style = Style(),
    remarks: Sequence[str] = (),
) -> str:
    """`project` gives the settings and the earlier sessions. It need not hold this one."""
    facts = Facts(
        session,
        earlier=_ancestry(session.bundle, project),
        worktree=None if style.standalone else look(session, project.store),
        remarks=[*remarks, *gaps_in(session, project.store)],
        taken_up_by=_taken_up_by(session.bundle, project),
    )
    if style.may_be_short and not style.focus and is_finished(facts):
        style, budget = style._replace(is_short=True), budget._replace(tokens=_SHORT_BUDGET)
    return render(facts, _completed(style, budget), partial(budget.holds, counter=project.counter))


def view_of_branch(
    parts: Sequence[OnABranch],
    project: Project,
    budget: Budget,
    style: Style,
    remarks: Sequence[str],
) -> str:
    last = parts[-1].session
    # When a turn ended is not on record, and its own edits must not count as newer.
    header = replace(last.header, end=parts[-1].whole.header.end)
    until_its_end = replace(last, bundle=replace(last.bundle, header=header))
    facts = Facts(
        last,
        earlier=[part.session.bundle for part in parts[:-1]],
        worktree=None if style.standalone else look(until_its_end, project.store),
        remarks=[*remarks, *_gaps_of_parts(parts, project.store)],
        taken_up_by=_taken_up_by(last.bundle, project),
    )
    fits = partial(budget.holds, counter=project.counter)
    return render_branch(parts, facts, _completed(style, budget), fits)


def _completed(style: Style, budget: Budget) -> Style:
    return style._replace(most_quoted=budget.tokens * _QUOTED_CHARS_A_TOKEN)


def _gaps_of_parts(parts: Sequence[OnABranch], store: Store) -> Iterator[str]:
    sessions: dict[str, list[str]] = {}
    for part in parts:
        for gap in gaps_in(part.session, store):
            sessions.setdefault(gap, []).append(part.name)
    for gap, names in sessions.items():
        which = ", ".join(names) if len(names) <= _MOST_NAMED else plural(len(names), "session")
        yield gap if len(names) == len(parts) else f"Of {which}: {gap}"
    if any(part.session.notes for part in parts):
        yield "The agent's words are its claims; later ones win."


def gaps_in(session: Session, store: Store) -> Iterator[str]:
    notes = session.notes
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


def _taken_up_by(bundle: Bundle, project: Project) -> str:
    """The first later session whose first words are the plan that this one ends on."""
    plan = ending_on_a_plan(bundle)
    if plan is None or not plan.target:
        return ""
    last_asked = max((prompt.ts for prompt in bundle.prompts), default=bundle.header.ts)
    takers = [
        (header.ts, header.session)
        for header in project.headers()
        if header.objective == plan.target and header.ts > last_asked
    ]
    return min(takers)[1] if takers else ""


def _ancestry(bundle: Bundle, project: Project) -> list[Bundle]:
    """The stored sessions that led to this one, the oldest first."""
    chain = {bundle.header.session: bundle}
    while len(chain) < _LONGEST_CHAIN:
        before = _last_loaded(bundle, project, chain)
        if before is None:
            break
        bundle = chain[before.header.session] = before
    return list(chain.values())[:0:-1]


def _last_loaded(bundle: Bundle, project: Project, chain: dict[str, Bundle]) -> Bundle | None:
    for session in reversed(bundle.header.loaded):
        if session not in chain:
            with suppress(ProjectorError):
                return project.bundle(session)
    return None
