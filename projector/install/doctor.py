"""The checks behind `doctor`. Each problem comes with its fix."""

import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from projector import agents
from projector.agents.client import Finding, Lifetime
from projector.agents.lookup import transcripts_of
from projector.agents.places import Transcript
from projector.base import vocabulary
from projector.base.errors import ProjectorError
from projector.base.files import data_folder, read_if_plain
from projector.base.text import plural
from projector.base.vocabulary import obtain
from projector.extract.projection import project_file
from projector.hook import log
from projector.hook.detach import TIMEOUT_FILE
from projector.hook.log import last_crash
from projector.install.registration import check_client, has_the_hook
from projector.masking.gate import Gate
from projector.model.bundle import short_id
from projector.model.bundle_codec import NotABundle, decode
from projector.projects.discover import belongs, own_transcripts
from projector.projects.project import Project
from projector.projects.stores import chosen_store
from projector.store.choices import choices
from projector.store.store import Store

_DAY = 24 * 3600
_WARNING_DAYS = 7
_RECENT_BUNDLES = 10
_SMALL_BYTES = 1 << 20
_RESCUE = "run `project-transcript --all`"


def examine(named_store: Path | None) -> list[Finding]:
    here = agents.here()
    findings: list[Finding] = []
    is_needed = not any(has_the_hook(agent, here) for agent in agents.AGENTS)
    for agent in reversed(agents.AGENTS):
        findings += check_client(agent, here, is_needed)
    findings += [*check_vocabulary(), *check_search(), *check_runs()]
    gate = Gate()
    try:
        store = chosen_store(named_store)
        gate = store.gate
        findings += [*check_sessions(store), *check_findings(store), *check_format(store)]
    except ProjectorError as error:
        detail, _, fix = str(error).rpartition("; ")
        findings.append(Finding("store", "problem", detail or fix, fix))
    return [
        each._replace(detail=gate.mask(each.detail), fix=gate.mask(each.fix)) for each in findings
    ]


def check_vocabulary() -> Iterator[Finding]:
    if obtain(insist=True):
        yield Finding("vocabulary", "ok", f"{vocabulary.ENCODING} is here, so counts are exact")
    else:
        install = "run `project-transcript install --vocabulary FILE`"
        detail = "missing, and the download failed, so counts are estimates"
        yield Finding(
            "vocabulary", "problem", detail, f"fetch {vocabulary.URL} elsewhere, and {install}"
        )


def check_search() -> Iterator[Finding]:
    try:
        with closing(sqlite3.connect(":memory:")) as database:
            database.execute("CREATE VIRTUAL TABLE trial USING fts5(text)")
    except sqlite3.Error:
        detail = f"this Python's SQLite ({sqlite3.sqlite_version}) lacks FTS5, which search needs"
        yield Finding("search", "problem", detail, "install project-transcript with another Python")


def check_runs() -> Iterator[Finding]:
    if not log.last_run_file().exists():
        fix = "end a session, or use /clear, then look again"
        yield Finding("last run", "warning", "the hook has never run", fix)
        return
    ran = log.last_run_file().stat().st_mtime
    died = last_crash()
    timeout = data_folder() / TIMEOUT_FILE
    if died is None:
        yield Finding("last run", "ok", log.time_text(ran))
    elif read_if_plain(timeout) and timeout.stat().st_mtime >= died:
        fix = f"look for a pattern of yours that backtracks; {timeout} says where it was"
        yield Finding("last failure", "problem", "the last run was ended at its time limit", fix)
    else:
        detail = f"{log.time_text(died)}: it crashed or was killed by a signal before it finished"
        fix = f"{_RESCUE}; if that crashes too, upgrade project-transcript and its dependencies"
        yield Finding("last run", "problem", detail, fix)
    if failures := read_if_plain(log.log_file()).decode("utf-8", "replace").splitlines():
        fix = f"mend the cause, then run `project-transcript --all`; the log is {log.log_file()}"
        if failures[-1] >= log.time_text(ran):
            yield Finding("last failure", "problem", failures[-1], fix)
        elif died is None:
            yield Finding("last failure", "ok", f"{failures[-1]} (it has run cleanly since)")


def check_sessions(store: Store) -> Iterator[Finding]:
    where = f"{plural(len(store.files()), 'bundle')} in {store.folder}"
    yield Finding(
        "store", "ok", where if store.settings.record else f"{where}; nothing is recorded"
    )
    handled = {*store.files(), *store.forgotten(), *agents.asking()}
    missing = [each for each in own_transcripts(store) if each.session not in handled]
    missing = [each for each in missing if belongs(each, store) and _has_content(each, store)]
    lifetimes = {agent.name: agent.client.lifetime(agents.here()) for agent in agents.AGENTS}
    expiring = [each for each in missing if _expires_soon(each, lifetimes[each.agent])]
    if expiring:
        names = ", ".join(short_id(each.session) for each in expiring[-10:])
        count = plural(len(expiring), "session")
        detail = f"{count} without a bundle will expire within {_WARNING_DAYS} days: {names}"
        yield Finding("sessions", "problem", detail, _RESCUE)
    elif missing:
        yield Finding(
            "sessions", "warning", f"{plural(len(missing), 'session')} without a bundle", _RESCUE
        )
    else:
        yield Finding("sessions", "ok", "each has a bundle")


def check_findings(store: Store) -> Iterator[Finding]:
    """Which are in a transcript until it expires, and then only in kept notes."""
    if not store.settings.replies:
        return
    is_keeping, noted = choices().keeps(store), store.notes_files()
    lifetimes = {agent.name: agent.client.lifetime(agents.here()) for agent in agents.AGENTS}
    unkept = [header for header in Project(store).headers() if header.session not in noted]
    cures = []
    for transcript in transcripts_of(unkept).values():
        lifetime = lifetimes[transcript.agent]
        if lifetime and _expires_soon(transcript, lifetime):
            cures.append(lifetime.cure)
    if cures:
        count = plural(len(cures), "session")
        detail = f"{count} will lose the agent's findings within {_WARNING_DAYS} days"
        yield Finding("notes", "warning", detail, f"run `project-transcript keep`, or {cures[0]}")
    elif is_keeping or noted:
        later = "and of each later one" if is_keeping else "but not of later ones"
        yield Finding("notes", "ok", f"kept of {plural(len(noted), 'session')}, {later}")


def _expires_soon(transcript: Transcript, lifetime: Lifetime | None) -> bool:
    days = (time.time() - transcript.changed_at) / _DAY
    return lifetime is not None and days > lifetime.days - _WARNING_DAYS


def _has_content(transcript: Transcript, store: Store) -> bool:
    """A session with nothing to keep needs no bundle.

    A large one is not read just to find that out.
    """
    try:
        with transcript.open() as source:
            if len(source.read(_SMALL_BYTES)) == _SMALL_BYTES:
                return True
        return not project_file(transcript, store.settings).is_empty
    except (ProjectorError, OSError):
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
    known = list(Project(store).headers())
    unreadable = sorted(set(store.files()) - {header.session for header in known})
    if unreadable:
        example = store.path(unreadable[0])
        detail = f"{plural(len(unreadable), 'file')} can't be read, such as {example}"
        yield Finding("bundles", "problem", detail, _how_to_mend(example))
    if partial := [short_id(header.session) for header in known if header.partial]:
        yield Finding("bundles", "warning", f"partial: {', '.join(partial)}", _RESCUE)
    recent = known[:_RECENT_BUNDLES]
    unknown = sum(header.unknown for header in recent)
    damaged = sum(header.damaged for header in recent)
    sessions = plural(len(recent), "session")
    detail = f"{unknown:,} unknown and {damaged:,} damaged records in the last {sessions}"
    if unknown or damaged:
        fix = f"the transcript format may be drifting; upgrade project-transcript, then {_RESCUE}"
        yield Finding("format", "warning", detail, fix)
    elif recent:
        yield Finding("format", "ok", detail)
