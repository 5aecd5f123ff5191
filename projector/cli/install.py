"""`install`, and the way that it and `uninstall` make their changes and report them."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

import typer

from projector import agents
from projector.base import vocabulary
from projector.base.files import content_of, shown
from projector.base.launcher import own_program
from projector.base.text import plural
from projector.base.vocabulary import obtain
from projector.cli.keep import start_keeping
from projector.cli.options import (
    ClientOption,
    DryRunOption,
    JsonOption,
    UserOption,
    checked_agent,
    chosen_stores,
)
from projector.cli.output import complain, say, say_json
from projector.install.install import Change, apply, installing
from projector.install.registration import obstacles
from projector.projects.keeping import Reach
from projector.projects.location import chosen_store
from projector.store.choices import is_kept


def command(
    user: UserOption = False,
    agent: ClientOption = "",
    remount: Annotated[
        bool | None,
        typer.Option("--remount/--no-remount", help="Load the view after /clear and compaction."),
    ] = None,
    allow: Annotated[
        bool, typer.Option("--allow", help="Let the agent run the reading commands unasked.")
    ] = False,
    keep: Annotated[
        bool, typer.Option("--keep", help="Also keep the agent's findings, as `keep` does.")
    ] = False,
    given: Annotated[
        Path | None,
        typer.Option(
            "--vocabulary",
            metavar="FILE",
            readable=False,
            help="cl100k_base.tiktoken, without a network.",
        ),
    ] = None,
    dry_run: DryRunOption = False,
    as_json: JsonOption = False,
) -> None:
    """Register the hook and the skills, and get the vocabulary."""
    client = checked_agent(agent).client
    here = agents.here()
    scope, plugin = client.scope(None if user else here), client.plugin(here)
    program = own_program()
    changes = list(installing(client, scope, "" if plugin else program, remount, allow))
    if plugin and not as_json:
        say(f"The plugin is on in {shown(plugin)}, and has the hook and the skills.")
        if user and plugin != scope.hooks:
            say("That is this project only. For the others, install the plugin in the user scope.")
    if allow and client.without_allow and not as_json:
        say(client.without_allow)
    data = vocabulary.read_given(given) if given else vocabulary.find()
    restart = bool(changes) and not as_json
    if data and content_of(vocabulary.own_copy()) != data:
        changes.append(Change(vocabulary.own_copy(), data, "the token vocabulary"))
    carry_out(changes, "write", "Wrote", dry_run, as_json)
    if dry_run:
        return
    if not data and not obtain(insist=True):
        complain(vocabulary.ESTIMATE_NOTE)
    found = obstacles(client, here, remount)
    for obstacle in found:
        complain(obstacle)
    if restart and not found:
        say(client.after_install)
    if keep:
        start_keeping(Reach(chosen_stores(None, user), everywhere=user), is_quiet=as_json)
    elif (
        not as_json
        and (lifetime := client.lifetime(agents.here()))
        and not is_kept(chosen_store(None), "")
    ):
        say(
            f"Transcripts expire after {plural(lifetime.days, 'day')}. "
            "`project-transcript keep` stores the agent's findings before they do."
        )


def carry_out(
    changes: Iterable[Change], verb: str, past: str, dry_run: bool, as_json: bool
) -> None:
    told = []
    for change in changes:
        if not dry_run:
            apply(change)
        if change.summary:
            told.append({"path": str(change.path), "what": change.summary})
            if not as_json:
                opening = f"Would {verb} " if dry_run else f"{past} "
                say((opening, "green"), shown(change.path), (f": {change.summary}", "dim"))
    if as_json:
        say_json({"dry_run": dry_run, "changes": told})
    elif not told:
        say("Nothing to change.")
