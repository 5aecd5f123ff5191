"""Plan what `install` and `uninstall` change."""

import hashlib
import os
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from projector import agents
from projector.agents.claude.folders import claude_folder
from projector.errors import ProjectorError
from projector.setup import entries
from projector.setup.changes import Change, content_of
from projector.setup.launcher import hook_entry, names_a_store
from projector.setup.skill import SIGNATURE, skill_text
from projector.store.location import terminal_project
from projector.system import git
from projector.system.folders import data_folder

_EXCLUSION = (
    b"# project-transcript: this file names a path of this machine\n"
    b"**/.claude/settings.local.json\n"
)


class Scope(NamedTuple):
    settings: Path
    skill: Path
    repository: Path | None = None

    @property
    def original(self) -> Path:
        """A private copy of the settings from before `install`, so that `uninstall` can restore
        their very bytes.
        """
        return (
            data_folder()
            / "originals"
            / hashlib.sha256(os.fsencode(self.settings)).hexdigest()[:24]
        )


def user_scope() -> Scope:
    return Scope(
        claude_folder() / "settings.json", claude_folder() / "skills" / "loadbundle" / "SKILL.md"
    )


def project_scope() -> Scope:
    """Claude Code reads local settings at the repository's root."""
    project = terminal_project()
    root = git.root_of(project)
    if root and not agents.caller().project:
        project = root
    folder = project / ".claude"
    return Scope(
        folder / "settings.local.json", folder / "skills" / "loadbundle" / "SKILL.md", root
    )


def installing(scope: Scope, program: str, remount: bool) -> Iterator[Change]:
    data = content_of(scope.settings)
    before = after = entries.parse(scope.settings, data)
    present = dict(entries.registered(before))
    if any(map(names_a_store, present.values())):
        raise ProjectorError(
            f"{scope.settings} has the hook with its own --store; keep that, "
            "or run `uninstall` first"
        )
    events = list(entries.CAPTURE_EVENTS)
    if remount or entries.REMOUNT_EVENT in present:
        events.append(entries.REMOUNT_EVENT)
    for event in events:
        after = entries.with_hook(after, event, hook_entry(program))
    if after != before:
        if data is not None and not present:
            yield Change(scope.original, data)
        yield Change(
            scope.settings, entries.serialise(after, data), f"the hook on {', '.join(events)}"
        )

    skill = content_of(scope.skill)
    if skill is not None and SIGNATURE.encode() not in skill:
        raise ProjectorError(
            f"{scope.skill} is someone else's /loadbundle; move it away, and run `install` again"
        )
    if skill != skill_text(program):
        yield Change(scope.skill, skill_text(program), "the /loadbundle skill")
    ignore = scope.skill.with_name(".gitignore")
    if scope.repository and not ignore.exists():
        yield Change(
            ignore, b"*\n", "keeps the skill, which names a path of this machine, out of git"
        )
    exclude = _exclude_file(scope)
    if scope.repository and exclude:
        listed = content_of(exclude) or b""
        if (
            _EXCLUSION not in listed
            and git.ask(scope.repository, "check-ignore", str(scope.settings)) is None
        ):
            yield Change(exclude, _EXCLUSION + listed, "keeps the local settings out of git")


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
        yield Change(scope.skill, None, "the /loadbundle skill")
        ignore = scope.skill.with_name(".gitignore")
        if content_of(ignore) == b"*\n":
            yield Change(ignore, None)
    # If Claude Code has since put settings of its own there, they should stay out of git.
    exclude = _exclude_file(scope) if not remains or original is not None else None
    listed = content_of(exclude) if exclude else None
    if exclude and listed and _EXCLUSION in listed:
        yield Change(exclude, listed.replace(_EXCLUSION, b""), "the line for the local settings")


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
