"""Plan what `install` and `uninstall` change, so that a refusal or a dry run touches nothing."""

import hashlib
import os
import stat
from collections.abc import Iterator
from contextlib import suppress
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

from projector.agents import settings_file
from projector.agents.client import COMPACTION, END, PERMISSION, START, Client, OwnFile, Scope
from projector.agents.settings_file import Parsed
from projector.base import git
from projector.base.checkouts import git_folder
from projector.base.errors import ProjectorError
from projector.base.files import NAME, content_of, data_folder, write_atomically
from projector.base.launcher import names_a_store, own_program

_EXCLUSION = "# project-transcript: this file names a path of this machine\n**/{}/{}\n"


class Change(NamedTuple):
    path: Path
    content: bytes | None  # None removes the file
    summary: str = ""  # empty for our own bookkeeping
    empties: tuple[Path, ...] = ()  # folders to remove with it, if nothing else is in them


def apply(change: Change) -> None:
    """A link stays a link, and a file keeps its permissions."""
    target = Path(os.path.realpath(change.path))
    if change.content is None:
        target.unlink(missing_ok=True)
        for folder in change.empties:
            with suppress(OSError):
                folder.rmdir()
        return
    target.parent.mkdir(parents=True, exist_ok=True)
    mode = stat.S_IMODE(target.stat().st_mode) if target.exists() else 0o600
    write_atomically(target, change.content, mode)
    target.chmod(mode)


def installing(
    client: Client, scope: Scope, program: str, remount: bool | None, allow: bool
) -> Iterator[Change]:
    """With no `program`, a plugin has the skills and the usual hooks.

    A `remount` of None leaves that as it is. Without `allow`, permissions stay as they are.
    """
    if remount and not client.remount:
        raise ProjectorError(client.without_remount)
    if client.shares_its_hook_file:
        yield from _adding_hooks(client, scope, program, remount, allow)
    for file in client.files(scope, program, allow) if program else ():
        present = content_of(file.path)
        if present is not None and not _is_ours(file):
            problem = f"{file.path} is someone else's"
            raise ProjectorError(f"{problem}; move it away, and run `install` again")
        if present != file.content:
            yield Change(file.path, file.content, file.summary)
        for companion in file.companions:
            if not companion.path.exists():
                yield Change(companion.path, companion.content, companion.summary)
    exclude = _exclude_file(scope)
    if exclude and scope.repository and (program or remount or allow):
        listed = content_of(exclude) or b""
        is_ignored = git.ask(scope.repository, "check-ignore", str(scope.hooks)) is not None
        if _exclusion(scope) not in listed and not is_ignored:
            yield Change(exclude, _exclusion(scope) + listed, "keeps the local settings out of git")


def _adding_hooks(
    client: Client, scope: Scope, program: str, remount: bool | None, allow: bool
) -> Iterator[Change]:
    data = content_of(scope.hooks)
    before = settings_file.parse(scope.hooks, data)
    present = dict(settings_file.registered(before))
    if any(map(names_a_store, present.values())):
        problem = f"{scope.hooks} has the hook with its own --store"
        raise ProjectorError(f"{problem}; keep that, or run `uninstall` first")
    events = [END, COMPACTION] if program else []
    if remount or (remount is None and START in present):
        events.append(START)
    after = settings_file.without_hooks(before, but=events)
    for event in events:
        entry = client.hook_entry(program or own_program(), event)
        after = settings_file.with_hook(after, event, entry)
    summaries = []
    if after != before and events:
        summaries.append(f"the hook on {', '.join(events)}")
    elif after != before:
        summaries.append("no hook, as the plugin has it")
    if allow and (rules := client.rules(program)):
        allowing = settings_file.with_rules(scope.hooks, after, rules, client.is_our_rule)
        if allowing != after:
            summaries.append(PERMISSION)
        after = allowing
    if after == before:
        return
    if data is not None and not present and not settings_file.own_rules(before, client.is_our_rule):
        yield Change(_original(scope), data)
    yield Change(scope.hooks, settings_file.serialise(after, data), "; ".join(summaries))


def uninstalling(client: Client, scope: Scope) -> Iterator[Change]:
    stays_excluded = False
    if client.shares_its_hook_file:
        changes = list(_removing_hooks(client, scope))
        yield from changes
        # If the client has since put settings of its own there, they should stay out of git.
        goes = any(each.path == scope.hooks and each.content is None for each in changes)
        stays_excluded = scope.hooks.exists() and not goes and not _original(scope).exists()
    for file in filter(_is_ours, client.files(scope, NAME, allow=True)):
        for companion in filter(_is_ours, file.companions):
            yield Change(companion.path, None, empties=_folders_above(companion.path, scope))
        yield Change(file.path, None, file.summary, _folders_above(file.path, scope))
    exclude = _exclude_file(scope)
    listed = content_of(exclude) if exclude else None
    if exclude and listed and _exclusion(scope) in listed and not stays_excluded:
        rest = listed.replace(_exclusion(scope), b"")
        yield Change(exclude, rest, "the line for the local settings")


def _removing_hooks(client: Client, scope: Scope) -> Iterator[Change]:
    data, original = content_of(scope.hooks), content_of(_original(scope))
    before = settings_file.parse(scope.hooks, data)
    after = settings_file.without_rules(settings_file.without_hooks(before), client.is_our_rule)
    if after != before:
        content: bytes | None = settings_file.serialise(after, data)
        restored = settings_file.parse(_original(scope), original)
        if original is not None and _essence(restored) == _essence(after):
            content = original
        elif not after and not scope.hooks.is_symlink():
            content = None
        summaries = []
        if events := dict(settings_file.registered(before)):
            summaries.append(f"the hook on {', '.join(events)}")
        if settings_file.own_rules(before, client.is_our_rule):
            summaries.append(PERMISSION)
        yield Change(scope.hooks, content, "; ".join(summaries), _folders_above(scope.hooks, scope))
    if original is not None:
        yield Change(_original(scope), None)


def _is_ours(file: OwnFile) -> bool:
    present = content_of(file.path)
    return present is not None and (present == file.content or file.mark.encode() in present)


def _folders_above(path: Path, scope: Scope) -> tuple[Path, ...]:
    tops = (scope.top, scope.repository, Path.home())
    return tuple(takewhile(lambda folder: folder not in tops, path.parents))


def _original(scope: Scope) -> Path:
    """A private copy of the settings from before `install`, for `uninstall` to restore."""
    name = hashlib.sha256(os.fsencode(scope.hooks)).hexdigest()[:24]
    return data_folder() / "originals" / name


def _exclusion(scope: Scope) -> bytes:
    return _EXCLUSION.format(*scope.hooks.parts[-2:]).encode()


def _essence(parsed: Parsed) -> Parsed:
    """Without empty lists, which removing ours can't tell from those that we made."""
    hooks = {event: groups for event, groups in parsed.get("hooks", {}).items() if groups}
    return {**settings_file.without_empty_list(parsed), "hooks": hooks}


def _exclude_file(scope: Scope) -> Path | None:
    """Git is not asked for it, since it refuses in a repository that another user owns."""
    shared = git_folder(scope.repository) if scope.repository else None
    return shared / "info" / "exclude" if shared else None
