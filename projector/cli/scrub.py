"""`scrub`."""

import typer

from projector.base.text import plural
from projector.base.tokens import TokenCounter
from projector.cli.options import AllOption, JsonOption, StoreOption, chosen_stores
from projector.cli.output import complain, say, say_json
from projector.projects.cache import discard
from projector.store.removal import scrub


def command(
    everywhere: AllOption = False, named_store: StoreOption = None, as_json: JsonOption = False
) -> None:
    """Mask the stored bundles, notes and index again, after a new rule or pattern."""
    counter = TokenCounter()
    stores = chosen_stores(named_store, everywhere)
    done = [scrub(store, counter) for store in stores]
    for store in stores:
        discard(store, store.files())
    total = sum(each.bundles for each in done)
    changed = [session for each in done for session in each.changed]
    failures = [failure for each in done for failure in each.failures]
    if as_json:
        say_json({"bundles": total, "changed": changed, "errors": failures})
    else:
        hint = "" if everywhere or named_store else " `--all` does every project."
        say(f"Checked {plural(total, 'bundle')} and changed {len(changed):,}.{hint}")
    for failure in failures:
        complain(failure)
    if failures:
        raise typer.Exit(1)
