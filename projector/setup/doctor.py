"""The checks behind `doctor`. Each problem comes with its fix."""

import os
import shutil
import subprocess
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal, NamedTuple

from projector import agents
from projector.agents.claude.folders import claude_folder
from projector.agents.files import session_in_name
from projector.bundle.codec import NotABundle, decode
from projector.bundle.model import short_id
from projector.errors import ProjectorError
from projector.hook import log
from projector.sessions.catalog import headers
from projector.sessions.discover import belongs, own_transcripts
from projector.setup import entries
from projector.setup.changes import content_of
from projector.setup.launcher import is_ephemeral, program_in
from projector.setup.scopes import (
    codex_scope,
    managed_settings,
    plugin_in,
    project_scope,
    user_scope,
)
from projector.store.store import Store
from projector.system.detach import TIMEOUT_FILE
from projector.system.files import read_if_plain
from projector.system.folders import data_folder
from projector.text import plural
from projector.tokens import vocabulary
from projector.tokens.download import obtain
from projector.triage.projection import project_file

_DAY = 24 * 3600
_WARNING_DAYS = 7
_DEFAULT_LIFETIME_DAYS = 30
_RECENT_BUNDLES = 10
_INSTALL = "run `project-transcript install`"


class Finding(NamedTuple):
    check: str
    level: Literal["ok", "warning", "problem"]
    detail: str
    fix: str = ""


def check_settings(problems: list[str]) -> Iterator[Finding]:
    for problem in problems:
        yield Finding("settings", "problem", problem, "mend the file")


def check_hook(scopes: dict[Path, entries.Settings], is_in_codex: bool) -> Iterator[Finding]:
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
        yield Finding(
            "hook", "warning" if is_in_codex and not events else "problem", detail, _INSTALL
        )
    elif max(events.values()) > 1:
        fix = "keep one: run `project-transcript uninstall`, with or without --user"
        yield Finding("hook", "problem", f"registered more than once, in {where}", fix)
    else:
        yield Finding("hook", "ok", f"registered on {', '.join(events)} in {where}")
    if any(event == "SessionEnd" and not entry.get("timeout") for _, event, entry in found):
        yield Finding("hook", "problem", "has no timeout, so it is killed after 1.5 s", _INSTALL)
    yield from check_switches(scopes)
    yield from _check_programs([entry for _, _, entry in found])


def check_codex() -> Iterator[Finding]:
    """Nothing, unless the hook is registered there. `load` finds its sessions without one."""
    for path in dict.fromkeys(codex_scope(user).settings for user in (True, False)):
        try:
            found = dict(entries.registered(entries.parse(path, content_of(path))))
        except (ProjectorError, OSError) as error:
            yield Finding("codex", "warning", str(error).partition(";")[0], "mend the file")
            continue
        if found:
            detail = f"registered on {', '.join(found)} in {path}; it runs once trusted in Codex"
            yield Finding("codex", "ok", detail)
            yield from _check_programs(list(found.values()))


def _check_programs(registered: list[dict[str, Any]]) -> Iterator[Finding]:
    for program in dict.fromkeys(filter(None, map(program_in, registered))):
        if is_ephemeral(program):
            yield Finding(
                "command",
                "problem",
                f"{program} is in a runner's cache",
                f"install for good, and {_INSTALL}",
            )
        elif version := _version_of(program):
            yield Finding("command", "ok", f"{program} runs ({version})")
        else:
            yield Finding("command", "problem", f"{program} does not run", _INSTALL)


def check_switches(scopes: dict[Path, entries.Settings]) -> Iterator[Finding]:
    """What keeps a registered hook from running."""
    for path, each in scopes.items():
        has_our_hook = any(entries.registered(each)) or plugin_in({path: each})
        if has_our_hook and entries.has_a_bad_matcher(each):
            detail = f"turned off, since a matcher that is no string has {path} rejected"
            yield Finding("hook", "problem", detail, 'write that matcher as in "Edit|Write"')
    deciding = [path for path, each in scopes.items() if "disableAllHooks" in each]
    if deciding and scopes[deciding[-1]]["disableAllHooks"]:
        detail = f"turned off by disableAllHooks in {deciding[-1]}"
        yield Finding("hook", "problem", detail, "remove that setting")
    # This one counts only in managed settings, and spares what those register.
    path = managed_settings()
    managed = scopes.get(path, {})
    is_managed = any(entries.registered(managed)) or plugin_in({path: managed})
    if managed.get("allowManagedHooksOnly") and not is_managed:
        detail = f"turned off by allowManagedHooksOnly in {path}"
        yield Finding("hook", "problem", detail, "ask its owner to register the hook there")


def _version_of(program: str) -> str:
    command = shutil.which(os.path.expanduser(os.path.expandvars(program)))
    with suppress(OSError, subprocess.SubprocessError):
        if command:
            done = subprocess.run(
                [command, "--version"], stdin=subprocess.DEVNULL, capture_output=True, timeout=20
            )
            return (
                done.stdout.decode("utf-8", "replace").strip()[:60] if not done.returncode else ""
            )
    return ""


def check_skill(scopes: dict[Path, entries.Settings]) -> Iterator[Finding]:
    skills = [scope.skill for scope in (project_scope(), user_scope()) if scope.skill.is_file()]
    if skills:
        yield Finding("skill", "ok", f"/loadbundle is {skills[0]}")
    elif plugin_in(scopes):
        yield Finding("skill", "ok", "/loadbundle is the plugin's")
    else:
        yield Finding("skill", "warning", "there is no /loadbundle", _INSTALL)


def check_vocabulary() -> Iterator[Finding]:
    if obtain(insist=True):
        yield Finding("vocabulary", "ok", f"{vocabulary.ENCODING} is here, so counts are exact")
    else:
        fix = (
            f"fetch {vocabulary.URL} elsewhere, "
            "and run `project-transcript install --vocabulary FILE`"
        )
        yield Finding(
            "vocabulary",
            "problem",
            "missing, and the download failed, so counts are estimates",
            fix,
        )


def check_runs() -> Iterator[Finding]:
    if not log.last_run_file().exists():
        yield Finding(
            "last run",
            "warning",
            "the hook has never run",
            "end a session, or use /clear, then look again",
        )
        return
    ran = log.last_run_file().stat().st_mtime
    yield Finding("last run", "ok", log.time_text(ran))
    timeout = data_folder() / TIMEOUT_FILE
    if read_if_plain(timeout) and timeout.stat().st_mtime >= ran:
        fix = f"look for a pattern of yours that backtracks; {timeout} says where it was"
        yield Finding("last failure", "problem", "the last run was ended at its time limit", fix)
    if failures := read_if_plain(log.log_file()).decode("utf-8", "replace").splitlines():
        fix = f"mend the cause, then run `project-transcript --all`; the log is {log.log_file()}"
        if failures[-1] >= log.time_text(ran):
            yield Finding("last failure", "problem", failures[-1], fix)
        else:
            yield Finding("last failure", "ok", f"{failures[-1]} (it has run cleanly since)")


def check_sessions(store: Store, scopes: dict[Path, entries.Settings]) -> Iterator[Finding]:
    lifetime = _DEFAULT_LIFETIME_DAYS
    for scope in scopes.values():
        if type(scope.get("cleanupPeriodDays")) is int:
            lifetime = scope["cleanupPeriodDays"]
    handled = {*store.files(), *store.forgotten(), *agents.asking()}
    missing = [
        path
        for path in own_transcripts(store)
        if session_in_name(path) not in handled and belongs(path, store)
    ]
    missing = [path for path in missing if _has_content(path, store)]
    expiring = [
        path
        for path in missing
        if path.is_relative_to(claude_folder())  # Codex keeps its own
        if time.time() - path.stat().st_mtime > (lifetime - _WARNING_DAYS) * _DAY
    ]
    fix = "run `project-transcript --all`"
    if expiring:
        names = ", ".join(short_id(session_in_name(path)) for path in expiring[-10:])
        count = plural(len(expiring), "session")
        detail = f"{count} without a bundle will expire within {_WARNING_DAYS} days: {names}"
        yield Finding("sessions", "problem", detail, fix)
    elif missing:
        yield Finding(
            "sessions", "warning", f"{plural(len(missing), 'session')} without a bundle", fix
        )
    else:
        yield Finding("sessions", "ok", f"{plural(len(store.files()), 'bundle')} in {store.folder}")


def _has_content(transcript: Path, store: Store) -> bool:
    """A session with nothing to keep needs no bundle.

    A large one is not read just to find that out.
    """
    try:
        return (
            transcript.stat().st_size > 1 << 20
            or not project_file(transcript, store.settings).is_empty
        )
    except ProjectorError:
        return True


def _how_to_mend(bundle: Path) -> str:
    try:
        decode(read_if_plain(bundle).splitlines(), str, headless=True)
    except NotABundle:
        return "it is not a bundle: move it away, then run `project-transcript --all`"
    except ProjectorError:
        return "upgrade project-transcript"
    return "its header is damaged: run `project-transcript --all --force`"


def check_format(store: Store) -> Iterator[Finding]:
    known = headers(store)
    unreadable = sorted(set(store.files()) - {header.session for header in known})
    if unreadable:
        example = store.path(unreadable[0])
        detail = f"{plural(len(unreadable), 'file')} can't be read, such as {example}"
        yield Finding("bundles", "problem", detail, _how_to_mend(example))
    if partial := [short_id(header.session) for header in known if header.partial]:
        yield Finding(
            "bundles", "warning", f"partial: {', '.join(partial)}", "run `project-transcript --all`"
        )
    recent = known[:_RECENT_BUNDLES]
    unknown, damaged = (
        sum(header.unknown for header in recent),
        sum(header.damaged for header in recent),
    )
    sessions = plural(len(recent), "session")
    detail = f"{unknown:,} unknown and {damaged:,} damaged records in the last {sessions}"
    if unknown or damaged:
        fix = (
            "the transcript format may be drifting; upgrade project-transcript, "
            "then run `project-transcript --all`"
        )
        yield Finding("format", "warning", detail, fix)
    elif recent:
        yield Finding("format", "ok", detail)
