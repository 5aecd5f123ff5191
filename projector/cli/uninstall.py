"""`uninstall`."""

from projector.cli.install import carry_out
from projector.cli.options import ClientOption, DryRunOption, JsonOption, UserOption, checked_agent
from projector.setup.changes import remove_if_empty
from projector.setup.install import uninstalling
from projector.setup.scopes import codex_scope, project_scopes, user_scope


def command(
    user: UserOption = False,
    agent: ClientOption = "claude",
    dry_run: DryRunOption = False,
    as_json: JsonOption = False,
) -> None:
    """Remove the hook and the skill, and keep the bundles."""
    scopes = [user_scope()] if user else project_scopes()
    if checked_agent(agent) == "codex":
        scopes = [codex_scope(user)]
    changes = [change for scope in scopes for change in uninstalling(scope)]
    carry_out(dict.fromkeys(changes), "remove from", "Removed from", dry_run, as_json)
    for scope in scopes:
        if any(change.path == scope.skill for change in changes) and not dry_run:
            remove_if_empty(*scope.skill.parents[: 2 if user and agent == "claude" else 3])
            if not user:
                remove_if_empty(scope.settings.parent)
