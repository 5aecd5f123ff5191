"""`why`."""

from typing import Annotated

import typer

from projector.base.text import joined, keep_ends
from projector.base.times import day_of
from projector.cli.options import JsonOption, StoreOption, chosen_stores
from projector.cli.output import complain_of_agents, say, say_json, with_progress
from projector.history.origins import How
from projector.history.why import Cause, Told, Why, why
from projector.projects.discover import synced
from projector.projects.names import short_ids
from projector.view.fit import flat

_EVIDENCE = {
    How.LINES: "its edit wrote these very lines",
    How.ID: "its own call printed this commit",
    How.SUBJECT: "it made a commit with this subject, or one that this lists",
    How.PULL_REQUEST: "it opened this pull request",
    How.FILES: "a guess: it was the last to work on these files",
}
_TEXT_CHARS = 400
_TARGET = "FILE, FILE:LINE, FILE:FIRST-LAST, COMMIT, a range such as main..topic, or '#41'."


def command(
    target: Annotated[str, typer.Argument(metavar="WHAT", help=_TARGET)],
    named_store: StoreOption = None,
    as_json: JsonOption = False,
) -> None:
    """Give the prompts that led to a line, a file, a commit or a pull request."""
    stores, progress = chosen_stores(named_store, everywhere=False), with_progress("Reading")
    complain_of_agents()
    (project,) = synced(stores, bool(named_store), progress, with_asker=True)
    told = why(project, target, progress)
    if as_json:
        say_json([answer._asdict() for _, answers in told.changes for answer in answers])
        return
    ids = short_ids(project.ids())
    if told.is_a_series:
        _by_request(told, ids)
        return
    for change, answers in told.changes:
        _name(change, indent="")
        if change.remark or not answers:
            say((f"  {change.remark or 'Nothing on record ties it to a session.'}", "dim"))
        for answer in answers:
            _describe(answer, ids, indent="  ")


def _by_request(told: Told, ids: dict[str, str]) -> None:
    """Each once, in order, with its commits."""
    groups: dict[object, list[tuple[Cause, list[Why]]]] = {}
    for change, answers in told.changes:
        keys = [(each.session, each.request or each.prompt) for each in answers]
        groups.setdefault(tuple(keys), []).append((change, answers))
    for group in groups.values():
        for answer in group[0][1]:
            _describe(answer, ids, indent="")
        if not group[0][1]:
            say(("Nothing on record ties these to a session:", "dim"))
        for change, _ in group:
            _name(change, indent="  ")
    if not groups:
        say("That range has no commits.")


def _name(change: Cause, indent: str) -> None:
    if commit := change.commit:
        day = f" {day_of(commit.authored)} "
        say(indent, (commit.id[:7], "yellow"), day, (flat(commit.subject), "bold"))
    else:
        say(indent, (change.remark or "Not committed yet", "yellow"))


def _describe(answer: Why, ids: dict[str, str], indent: str) -> None:
    evidence = _EVIDENCE[answer.how]
    if answer.turn_is_a_guess and answer.how is not How.FILES:
        evidence += "; the turn is a guess"
    about = joined(", ", "" if answer.commit else answer.date, evidence)
    say(f"{indent}session ", (ids[answer.session], "cyan"), (f" ({about})", "dim"))
    for speaker, line, text in (
        ("person", answer.request_line, answer.request),
        ("person", answer.line, answer.prompt),
        ("agent", answer.reason_line, answer.reason),
    ):
        if text:
            label = joined(" ", speaker, f"L{line}" if line else "")
            say((f"{indent}  {label}: ", "dim"), keep_ends(flat(text), _TEXT_CHARS))
