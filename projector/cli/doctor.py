"""`doctor`."""

import typer

from projector.cli.options import JsonOption, StoreOption
from projector.cli.output import say, say_json
from projector.errors import ProjectorError
from projector.gate import Gate
from projector.setup import doctor
from projector.setup.scopes import read_settings
from projector.store.location import chosen_store

_MARKS = {"ok": ("✓", "green"), "warning": ("!", "yellow"), "problem": ("✗", "red")}


def command(named_store: StoreOption = None, as_json: JsonOption = False) -> None:
    """Check the set-up, and say how to mend each problem."""
    scopes, problems = read_settings()
    codex = list(doctor.check_codex())
    findings = [
        *doctor.check_settings(problems),
        *doctor.check_hook(scopes, any(each.level == "ok" for each in codex)),
        *codex,
        *doctor.check_skill(scopes),
        *doctor.check_vocabulary(),
        *doctor.check_runs(),
    ]
    gate = Gate()
    try:
        store = chosen_store(named_store)
        gate = store.gate
        findings += [*doctor.check_sessions(store, scopes), *doctor.check_format(store)]
    except ProjectorError as error:
        detail, _, fix = str(error).rpartition("; ")
        findings.append(doctor.Finding("store", "problem", detail or fix, fix))
    findings = [
        each._replace(detail=gate.mask(each.detail), fix=gate.mask(each.fix)) for each in findings
    ]
    healthy = all(finding.level != "problem" for finding in findings)
    if as_json:
        say_json({"ok": healthy, "checks": [finding._asdict() for finding in findings]})
    else:
        for finding in findings:
            _describe(finding)
    if not healthy:
        raise typer.Exit(1)


def _describe(finding: doctor.Finding) -> None:
    say(_MARKS[finding.level], (f" {finding.check:<13}", "bold"), finding.detail)
    if finding.fix:
        say((f"  {'fix':<13}", "dim"), finding.fix)
