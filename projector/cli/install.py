"""`install`, and the way that it and `uninstall` make their changes and report them."""

import os
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

import typer

from projector import agents
from projector.agents.client import Lifetime
from projector.base import vocabulary
from projector.base.files import content_of, shown
from projector.base.launcher import own_program
from projector.base.text import plural
from projector.base.vocabulary import obtain
from projector.cli.keep import start_keeping
from projector.cli.options import ClientOption, DryRunOption, JsonOption, UserOption, checked_agent
from projector.cli.output import complain, progress_bar, say, say_json
from projector.install.install import Change, apply, installing
from projector.install.registration import obstacles
from projector.projects.batch import Batch, every_input
from projector.projects.keeping import Reach, choose
from projector.projects.location import IN_THE_TREE, in_tree_mark, terminal_project
from projector.projects.stores import chosen_store
from projector.store.choices import choices, is_kept

_IN_TREE_RISK = (
    "In the working tree, `git clean -x` and `git stash --all` take the store away, and a package "
    "or an image that is built from the tree may include it."
)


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
    in_tree: Annotated[
        bool | None,
        typer.Option(
            "--in-tree/--no-in-tree", help="Keep the store in .claude/bundles, and not in .git."
        ),
    ] = None,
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
    """Set up: register the hook and the skills, and store the sessions that are there."""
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
    changes += _placing_the_store(in_tree, as_json)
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
    _store_earlier_sessions(user, as_json)
    if keep or (not as_json and _wants_to_keep(client.lifetime(here))):
        start_keeping(Reach([chosen_store(None)], everywhere=user), is_quiet=as_json)


def _placing_the_store(in_tree: bool | None, as_json: bool) -> list[Change]:
    mark = in_tree_mark(terminal_project())
    if in_tree is None or mark is None:
        return []
    if in_tree and not as_json:
        say(_IN_TREE_RISK)
    if in_tree == mark.exists():
        return []
    place = IN_THE_TREE.as_posix() if in_tree else "the git folder"
    return [Change(mark, b"" if in_tree else None, f"the store is in {place}")]


def _store_earlier_sessions(user: bool, as_json: bool) -> None:
    found, batch = every_input(), Batch(None)
    project = terminal_project()
    batch.homes.of_project(project)
    with progress_bar("Storing earlier sessions", len(found)) as advance:
        batch.run(found, os.cpu_count() or 1, advance, only=None if user else project)
    stored = sum(result.state == "written" for result in batch.results)
    if stored and not as_json:
        say(f"Stored {plural(stored, 'earlier session')}.")
    if any(result.state == "failed" for result in batch.results):
        complain("some transcripts could not be read; `project-transcript --all` says which")


def _wants_to_keep(lifetime: Lifetime | None) -> bool:
    """The person is asked once, and only at a terminal."""
    store = chosen_store(None)
    if not lifetime or is_kept(store, "") or choices().of(store) is not None:
        return False
    if not store.settings.replies or not store.settings.record:
        return False
    loss = f"Transcripts expire after {plural(lifetime.days, 'day')}"
    if not (sys.stdin and sys.stdin.isatty() and sys.stdout.isatty()):
        say(f"{loss}. `project-transcript keep` stores the agent's findings before they do.")
        return False
    if typer.confirm(f"{loss}, and the agent's findings go with them. Keep those, masked?"):
        return True
    choose(Reach([store]), keeps=False)
    return False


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
