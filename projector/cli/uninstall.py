"""`uninstall`."""

from projector.cli.install import carry_out
from projector.cli.options import ClientOption, DryRunOption, JsonOption, UserOption, checked_agent


def command(
    user: UserOption = False,
    agent: ClientOption = "",
    dry_run: DryRunOption = False,
    as_json: JsonOption = False,
) -> None:
    """Remove the hook, the skills and the permission, and keep the bundles."""
    changes = checked_agent(agent).client().uninstalling(user)
    carry_out(changes, "remove from", "Removed from", dry_run, as_json)
