"""`install`, and the way that it and `uninstall` make their changes and report them."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

import typer

from projector.cli.options import ClientOption, DryRunOption, JsonOption, UserOption, checked_agent
from projector.cli.output import complain, say, say_json, shown
from projector.setup import entries
from projector.setup.changes import Change, apply, content_of
from projector.setup.doctor import check_switches
from projector.setup.install import installing
from projector.setup.launcher import own_program
from projector.setup.scopes import codex_scope, plugin_in, project_scope, read_settings, user_scope
from projector.tokens import vocabulary
from projector.tokens.download import obtain


def command(
    user: UserOption = False,
    agent: ClientOption = "claude",
    remount: Annotated[
        bool | None,
        typer.Option("--remount/--no-remount", help="Load the view after /clear and compaction."),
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
    """Register the hook and the /loadbundle skill, and get the vocabulary."""
    is_codex = checked_agent(agent) == "codex"
    plugin = None if is_codex else plugin_in(read_settings()[0])
    if plugin and not as_json:
        say(f"The plugin is on in {shown(plugin)}, and has the hook and /loadbundle.")
        if user and plugin != user_scope().settings:
            say("That is this project only. For the others, install the plugin in the user scope.")
    scope = user_scope() if user else project_scope()
    if is_codex:
        scope = codex_scope(user)
    changes = list(installing(scope, own_program(), remount, has_plugin=bool(plugin)))
    data = vocabulary.read_given(given) if given else vocabulary.find()
    restart = bool(changes) and not as_json
    if data and content_of(vocabulary.own_copy()) != data:
        changes.append(Change(vocabulary.own_copy(), data, "the token vocabulary"))
    carry_out(changes, "write", "Wrote", dry_run, as_json)
    if dry_run:
        return
    if not data and not obtain(insist=True):
        complain(vocabulary.ESTIMATE_NOTE)
    obstacles = [] if is_codex else _obstacles(remount)
    for obstacle in obstacles:
        complain(obstacle)
    if restart and is_codex:
        say("Start Codex again. It will ask you to trust the hook, which runs only once you do.")
    elif restart and not obstacles:
        say("Start Claude Code again, and each session leaves a bundle.")


def _obstacles(remount: bool | None) -> list[str]:
    """Other settings that undo what was asked for."""
    scopes, _ = read_settings()
    found = [f"the hook is {each.detail}; {each.fix}" for each in check_switches(scopes)]
    for path, settings in scopes.items():
        if remount is False and entries.REMOUNT_EVENT in dict(entries.registered(settings)):
            found.append(f"{shown(path)} still remounts; use --no-remount in that scope too")
    return found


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
                say(
                    (f"Would {verb} " if dry_run else f"{past} ", "green"),
                    shown(change.path),
                    (f": {change.summary}", "dim"),
                )
    if as_json:
        say_json({"dry_run": dry_run, "changes": told})
    elif not told:
        say("Nothing to change.")
