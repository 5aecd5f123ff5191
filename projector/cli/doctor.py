"""`doctor`."""

import typer

from projector.agents.client import Finding
from projector.cli.options import JsonOption, StoreOption
from projector.cli.output import say, say_json
from projector.install.doctor import examine

_MARKS = {"ok": ("✓", "green"), "warning": ("!", "yellow"), "problem": ("✗", "red")}


def command(named_store: StoreOption = None, as_json: JsonOption = False) -> None:
    """Check the set-up, and say how to mend each problem."""
    findings = examine(named_store)
    healthy = all(finding.level != "problem" for finding in findings)
    if as_json:
        say_json({"ok": healthy, "checks": [finding._asdict() for finding in findings]})
    else:
        for finding in findings:
            _describe(finding)
    if not healthy:
        raise typer.Exit(1)


def _describe(finding: Finding) -> None:
    say(_MARKS[finding.level], (f" {finding.check:<13}", "bold"), finding.detail)
    if finding.fix:
        say((f"  {'fix':<13}", "dim"), finding.fix)
