"""`why`."""

from typing import Annotated

import typer

from projector.base.text import joined, keep_ends
from projector.cli.options import JsonOption, StoreOption, chosen_stores
from projector.cli.output import say, say_json, with_progress
from projector.history.origins import BY_FILES, BY_ID, BY_SUBJECT, spelt
from projector.history.why import Why, why
from projector.projects.discover import synced
from projector.projects.names import short_ids
from projector.view.fit import flat

_EVIDENCE = {
    BY_ID: "its own call printed this commit",
    BY_SUBJECT: "it made a commit with this subject, or one that this lists",
    BY_FILES: "a guess: it was the last to work on these files",
}
_TEXT_CHARS = 400


def command(
    target: Annotated[
        str, typer.Argument(metavar="WHAT", help="COMMIT, FILE, FILE:LINE or FILE:FIRST-LAST.")
    ],
    named_store: StoreOption = None,
    as_json: JsonOption = False,
) -> None:
    """Give the prompt that led to a commit, a file's changes or a line."""
    stores = chosen_stores(named_store, everywhere=False)
    (project,) = synced(stores, bool(named_store), with_progress("Projecting"), with_asker=True)
    changes = why(project, target)
    if as_json:
        say_json([answer._asdict() for _, answers in changes for answer in answers])
        return
    ids = short_ids(project.ids())
    for commit, answers in changes:
        if commit:
            day = f" {spelt(commit.authored)[:10]} "
            say((commit.id[:7], "yellow"), day, (flat(commit.subject), "bold"))
        else:
            say(("Not committed yet", "yellow"))
        for answer in answers:
            _describe(answer, ids[answer.session])
        if not answers:
            say(("  Nothing on record ties it to a session.", "dim"))


def _describe(answer: Why, short_id: str) -> None:
    about = joined(", ", "" if answer.commit else answer.date, _EVIDENCE[answer.how])
    say("  session ", (short_id, "cyan"), (f" ({about})", "dim"))
    said = (("person", answer.line, answer.prompt), ("agent", answer.reason_line, answer.reason))
    for speaker, line, text in said:
        if text:
            label = joined(" ", speaker, f"L{line}" if line else "")
            say((f"    {label}: ", "dim"), keep_ends(flat(text), _TEXT_CHARS))
