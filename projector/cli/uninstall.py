"""`uninstall`."""

from projector import agents
from projector.cli.install import carry_out
from projector.cli.options import ClientOption, DryRunOption, JsonOption, UserOption, checked_agent
from projector.install.install import uninstalling


def command(
    user: UserOption = False,
    agent: ClientOption = "",
    dry_run: DryRunOption = False,
    as_json: JsonOption = False,
) -> None:
    """Remove the hook, the skills and the permission, and keep the bundles."""
    client = checked_agent(agent).client
    changes = list(uninstalling(client, client.scope(None if user else agents.here())))
    carry_out(changes, "remove from", "Removed from", dry_run, as_json)
