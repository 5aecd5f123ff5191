"""`scrub`."""

import typer

from projector.cli.options import AllOption, JsonOption, StoreOption, opened_all
from projector.cli.output import complain, say, say_json
from projector.store.upkeep import scrub
from projector.tokens.count import Counter
from projector.words import plural


def command(everywhere: AllOption = False, store: StoreOption = None, as_json: JsonOption = False) -> None:
    """Mask the stored bundles and the index again, after a new rule or pattern."""
    counter = Counter()
    done = [scrub(to.store, to.gate, counter) for to in opened_all(store, everywhere)]
    total = sum(each.bundles for each in done)
    changed = [session for each in done for session in each.changed]
    failures = [failure for each in done for failure in each.failures]
    if as_json:
        say_json({"bundles": total, "changed": changed, "errors": failures})
    else:
        hint = "" if everywhere or store else " `--all` does every project."
        say(f"Checked {plural(total, 'bundle')} and changed {len(changed):,}.{hint}")
    for failure in failures:
        complain(failure)
    if failures:
        raise typer.Exit(1)
