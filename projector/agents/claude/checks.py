"""Whether Claude Code will run our hook and offer our skills."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from projector.agents.claude.settings import (
    accepted,
    has_a_bad_matcher,
    has_a_bad_retention,
    has_our_hook,
    managed_settings,
    plugin_in,
    project_scope,
    user_scope,
)
from projector.install import entries
from projector.install.findings import INSTALL, Finding, check_programs
from projector.install.skill import LOAD, RECALL


def check_hook(scopes: dict[Path, entries.Settings], is_needed: bool) -> Iterator[Finding]:
    yield from check_rejections(scopes)
    if has_our_hook(accepted(scopes)) or not has_our_hook(scopes):
        yield from _check_registration(accepted(scopes), is_needed)


def check_rejections(scopes: dict[Path, entries.Settings]) -> Iterator[Finding]:
    """The files that Claude Code skips. One is a problem if our hook is lost with it."""
    for path, each in scopes.items():
        causes = {}
        if has_a_bad_retention(each):
            fix = "set it to a whole number above 0, such as 3650 to keep transcripts"
            causes["an invalid cleanupPeriodDays"] = fix
        if has_a_bad_matcher(each):
            causes["a matcher that is no string"] = 'write that matcher as in "Edit|Write"'
        for cause, fix in causes.items():
            detail = f"{cause} has {path} rejected"
            if has_our_hook({path: each}) and not has_our_hook(accepted(scopes)):
                yield Finding("hook", "problem", f"turned off, since {detail}", fix)
            else:
                yield Finding("settings", "warning", detail, fix)


def _check_registration(scopes: dict[Path, entries.Settings], is_needed: bool) -> Iterator[Finding]:
    found = [
        (path, event, entry)
        for path, each in scopes.items()
        for event, entry in entries.registered(each)
    ]
    # An identical hook in two scopes runs once.
    commands = {(event, entry["command"], str(entry.get("args"))) for _, event, entry in found}
    events = Counter(event for event, _, _ in sorted(commands))
    places = [str(path) for path, _, _ in found]
    if plugin := plugin_in(scopes):
        events.update(entries.CAPTURE_EVENTS)
        places.append(f"the plugin, which is on in {plugin}")
    where = " and ".join(dict.fromkeys(places))
    if missing := [event for event in entries.CAPTURE_EVENTS if not events[event]]:
        detail = f"not registered on {' or '.join(missing)} in Claude Code"
        yield Finding("hook", "problem" if is_needed or events else "warning", detail, INSTALL)
    elif max(events.values()) > 1:
        fix = "keep one: run `project-transcript uninstall`, with or without --user"
        yield Finding("hook", "problem", f"registered more than once, in {where}", fix)
    else:
        yield Finding("hook", "ok", f"registered on {', '.join(events)} in {where}")
    if any(event == "SessionEnd" and not entry.get("timeout") for _, event, entry in found):
        yield Finding("hook", "problem", "has no timeout, so it is killed after 1.5 s", INSTALL)
    yield from check_switches(scopes)
    yield from check_programs([entry for _, _, entry in found])


def check_switches(scopes: dict[Path, entries.Settings]) -> Iterator[Finding]:
    """What keeps a registered hook from running."""
    deciding = [path for path, each in scopes.items() if "disableAllHooks" in each]
    if deciding and scopes[deciding[-1]]["disableAllHooks"]:
        detail = f"turned off by disableAllHooks in {deciding[-1]}"
        yield Finding("hook", "problem", detail, "remove that setting")
    # This one counts only in managed settings, and spares what those register.
    path = managed_settings()
    managed = scopes.get(path, {})
    if managed.get("allowManagedHooksOnly") and not has_our_hook({path: managed}):
        detail = f"turned off by allowManagedHooksOnly in {path}"
        yield Finding("hook", "problem", detail, "ask its owner to register the hook there")


def check_skill(scopes: dict[Path, entries.Settings]) -> Iterator[Finding]:
    for name in (LOAD, RECALL):
        skills = [scope.skill(name) for scope in (project_scope(), user_scope())]
        skills = [skill for skill in skills if skill.is_file()]
        if skills:
            yield Finding("skill", "ok", f"/{name} is {skills[0]}")
        elif plugin_in(accepted(scopes)):
            yield Finding("skill", "ok", f"/{name} is the plugin's")
        else:
            yield Finding("skill", "warning", f"there is no /{name}", INSTALL)
