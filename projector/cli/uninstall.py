"""`uninstall`."""

from projector.cli.install import carry_out
from projector.cli.options import DryRunOption, JsonOption, UserOption
from projector.setup.changes import remove_if_empty
from projector.setup.install import project_scope, uninstalling, user_scope


def command(
    user: UserOption = False, dry_run: DryRunOption = False, as_json: JsonOption = False
) -> None:
    """Remove the hook and the skill, and keep the bundles."""
    scope = user_scope() if user else project_scope()
    changes = list(uninstalling(scope))
    carry_out(changes, "remove from", "Removed from", dry_run, as_json)
    if changes and not dry_run:
        remove_if_empty(*scope.skill.parents[: 2 if user else 3])
