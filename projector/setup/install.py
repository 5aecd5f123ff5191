"""Plan what `install` and `uninstall` change."""

import sys
from collections.abc import Iterator
from pathlib import Path

from projector.errors import ProjectorError
from projector.setup import entries
from projector.setup.changes import Change, content_of
from projector.setup.launcher import (
    codex_entry,
    hook_entry,
    in_powershell,
    in_shell,
    names_a_store,
    skills_run_in_powershell,
)
from projector.setup.scopes import Scope
from projector.setup.skill import SIGNATURE, codex_skill_text, skill_text
from projector.system import git

_EXCLUSION = "# project-transcript: this file names a path of this machine\n**/{}/{}\n"


def installing(
    scope: Scope, program: str, remount: bool | None, has_plugin: bool = False
) -> Iterator[Change]:
    """A `remount` of None leaves that as it is. The plugin has the other hooks, and the skill."""
    data = content_of(scope.settings)
    before = entries.parse(scope.settings, data)
    present = dict(entries.registered(before))
    if any(map(names_a_store, present.values())):
        problem = f"{scope.settings} has the hook with its own --store"
        raise ProjectorError(f"{problem}; keep that, or run `uninstall` first")
    events = [] if has_plugin else list(entries.CAPTURE_EVENTS)
    if remount or (remount is None and entries.REMOUNT_EVENT in present):
        events.append(entries.REMOUNT_EVENT)
    after = entries.without_hooks(before, but=events)
    for event in events:
        entry = codex_entry(program, event) if scope.agent == "codex" else hook_entry(program)
        after = entries.with_hook(after, event, entry)
    if after != before:
        if data is not None and not present:
            yield Change(scope.original, data)
        summary = f"the hook on {', '.join(events)}" if events else "no hook, as the plugin has it"
        yield Change(scope.settings, entries.serialise(after, data), summary)
    if not has_plugin:
        yield from _skill(scope, program)
    if events:
        yield from _exclusion(scope)


def _skill_name(scope: Scope) -> str:
    return "$loadbundle" if scope.agent == "codex" else "/loadbundle"


def _skill(scope: Scope, program: str) -> Iterator[Change]:
    if scope.agent == "codex":
        text = codex_skill_text(
            in_powershell(program) if sys.platform == "win32" else in_shell(program)
        )
    elif skills_run_in_powershell():
        text = skill_text(in_powershell(program), powershell=True)
    else:
        text = skill_text(in_shell(program))
    present = content_of(scope.skill)
    if present is not None and SIGNATURE.encode() not in present:
        problem = f"{scope.skill} is someone else's {_skill_name(scope)}"
        raise ProjectorError(f"{problem}; move it away, and run `install` again")
    if present != text:
        yield Change(scope.skill, text, f"the {_skill_name(scope)} skill")
    ignore = scope.skill.with_name(".gitignore")
    if scope.repository and not ignore.exists():
        yield Change(
            ignore, b"*\n", "keeps the skill, which names a path of this machine, out of git"
        )


def _exclusion_of(scope: Scope) -> bytes:
    return _EXCLUSION.format(*scope.settings.parts[-2:]).encode()


def _exclusion(scope: Scope) -> Iterator[Change]:
    exclude = _exclude_file(scope)
    if not scope.repository or not exclude:
        return
    listed = content_of(exclude) or b""
    is_ignored = git.ask(scope.repository, "check-ignore", str(scope.settings)) is not None
    if _exclusion_of(scope) not in listed and not is_ignored:
        yield Change(exclude, _exclusion_of(scope) + listed, "keeps the local settings out of git")


def uninstalling(scope: Scope) -> Iterator[Change]:
    data, original = content_of(scope.settings), content_of(scope.original)
    before = entries.parse(scope.settings, data)
    after = entries.without_hooks(before)
    remains = data is not None
    if after != before:
        content: bytes | None = entries.serialise(after, data)
        if original is not None and _essence(entries.parse(scope.original, original)) == _essence(
            after
        ):
            content = original
        elif not after and not scope.settings.is_symlink():
            content, remains = None, False
        yield Change(
            scope.settings, content, f"the hook on {', '.join(dict(entries.registered(before)))}"
        )
    if original is not None:
        yield Change(scope.original, None)
    if SIGNATURE.encode() in (content_of(scope.skill) or b""):
        yield Change(scope.skill, None, f"the {_skill_name(scope)} skill")
        ignore = scope.skill.with_name(".gitignore")
        if content_of(ignore) == b"*\n":
            yield Change(ignore, None)
    # If Claude Code has since put settings of its own there, they should stay out of git.
    exclude = _exclude_file(scope) if not remains or original is not None else None
    listed = content_of(exclude) if exclude else None
    if exclude and listed and _exclusion_of(scope) in listed:
        yield Change(
            exclude, listed.replace(_exclusion_of(scope), b""), "the line for the local settings"
        )


def _essence(parsed: entries.Settings) -> entries.Settings:
    """Without empty lists of hooks, which removing ours can't tell from those that we made."""
    return {
        **parsed,
        "hooks": {event: groups for event, groups in parsed.get("hooks", {}).items() if groups},
    }


def _exclude_file(scope: Scope) -> Path | None:
    found = scope.repository and git.ask(
        scope.repository, "rev-parse", "--git-path", "info/exclude"
    )
    return scope.repository / found.strip() if scope.repository and found else None
