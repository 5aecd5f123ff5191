"""`doctor`."""

import typer

from projector.cli.options import JsonOption, StoreOption, opened
from projector.cli.output import say, say_json
from projector.errors import ProjectorError
from projector.masking.gate import Gate
from projector.setup import doctor

_MARKS = {"ok": ("✓", "green"), "warning": ("!", "yellow"), "problem": ("✗", "red")}


def command(store: StoreOption = None, as_json: JsonOption = False) -> None:
    """Check the set-up, and say how to mend each problem."""
    scopes, findings = doctor.read_settings()
    findings += [*doctor.check_hook(scopes), *doctor.check_skill(), *doctor.check_vocabulary(), *doctor.check_runs()]
    gate = Gate()
    try:
        to = opened(store)
        gate = to.gate
        findings += [*doctor.check_sessions(to, scopes), *doctor.check_format(to)]
    except ProjectorError as error:
        detail, _, fix = str(error).rpartition("; ")
        findings.append(doctor.Finding("store", "problem", detail or fix, fix))
    findings = [each._replace(detail=gate.mask(each.detail), fix=gate.mask(each.fix)) for each in findings]
    healthy = all(finding.level != "problem" for finding in findings)
    if as_json:
        say_json({"ok": healthy, "checks": [finding._asdict() for finding in findings]})
    for finding in () if as_json else findings:
        say(_MARKS[finding.level], (f" {finding.check:<13}", "bold"), finding.detail)
        if finding.fix:
            say((f"  {'fix':<13}", "dim"), finding.fix)
    if not healthy:
        raise typer.Exit(1)
