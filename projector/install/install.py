"""Plan what `install` and `uninstall` change."""

import hashlib
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from projector.base import git
from projector.base.errors import ProjectorError
from projector.base.files import data_folder
from projector.install import entries, permissions
from projector.install.changes import Change, content_of
from projector.install.launcher import names_a_store
from projector.install.skill import LOAD, RECALL, SIGNATURE

_EXCLUSION = "# project-transcript: this file names a path of this machine\n**/{}/{}\n"
PERMISSION = "permission to run the reading commands unasked"


class Scope(NamedTuple):
    """Where a client looks for hooks and skills, for one project or for all."""

    settings: Path
    skills: Path
    repository: Path | None = None
    sign: str = "/"  # which is typed before a skill's name
    beside_skill: tuple[tuple[str, str, str], ...] = ()  # a skill, another file's name, its YAML
    is_our_rule: permissions.IsOurs = lambda rule: False  # of those in the settings

    def skill(self, name: str) -> Path:
        return self.skills / name / "SKILL.md"

    @property
    def original(self) -> Path:
        """A private copy of the settings from before `install`, for `uninstall` to restore."""
        name = hashlib.sha256(os.fsencode(self.settings)).hexdigest()[:24]
        return data_folder() / "originals" / name


def installing(
    scope: Scope,
    entry_for: Callable[[str], dict[str, object]],
    skills: Mapping[str, bytes],
    remount: bool | None,
    rules: Sequence[str] = (),
) -> Iterator[Change]:
    """`entry_for` gives an event's hook. With no `skills`, a plugin has them and the usual hooks.

    With no `rules`, those in the settings stay as they are.
    """
    has_plugin = not skills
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
        after = entries.with_hook(after, event, entry_for(event))
    summaries = []
    if after != before and events:
        summaries.append(f"the hook on {', '.join(events)}")
    elif after != before:
        summaries.append("no hook, as the plugin has it")
    if rules:
        allowing = permissions.with_rules(scope.settings, after, rules, scope.is_our_rule)
        if allowing != after:
            summaries.append(PERMISSION)
        after = allowing
    if after != before:
        if data is not None and not present and not _rules_in(scope, before):
            yield Change(scope.original, data)
        yield Change(scope.settings, entries.serialise(after, data), "; ".join(summaries))
    for name, text in skills.items():
        yield from adding_skill(scope, name, text)
    if events or rules:
        yield from excluding(scope)


def _rules_in(scope: Scope, settings: entries.Settings) -> list[str]:
    return permissions.own_rules(settings, scope.is_our_rule)


def adding_skill(scope: Scope, name: str, text: bytes) -> Iterator[Change]:
    present = content_of(scope.skill(name))
    if present is not None and SIGNATURE.encode() not in present:
        problem = f"{scope.skill(name)} is someone else's {scope.sign}{name}"
        raise ProjectorError(f"{problem}; move it away, and run `install` again")
    if present != text:
        yield Change(scope.skill(name), text, f"the {scope.sign}{name} skill")
    for path, content in _beside_skill(scope, name).items():
        if not path.exists():  # one that the person has changed stays
            yield Change(path, content, f"the settings of {scope.sign}{name}")
    ignore = scope.skill(name).with_name(".gitignore")
    if scope.repository and not ignore.exists():
        yield Change(
            ignore, b"*\n", "keeps the skill, which names a path of this machine, out of git"
        )


def _beside_skill(scope: Scope, name: str) -> dict[Path, bytes]:
    return {
        scope.skill(name).parent / file: f"{SIGNATURE}\n{text}".encode()
        for skill, file, text in scope.beside_skill
        if skill == name
    }


def _exclusion_of(scope: Scope) -> bytes:
    return _EXCLUSION.format(*scope.settings.parts[-2:]).encode()


def excluding(scope: Scope) -> Iterator[Change]:
    exclude = _exclude_file(scope)
    if not scope.repository or not exclude:
        return
    listed = content_of(exclude) or b""
    is_ignored = git.ask(scope.repository, "check-ignore", str(scope.settings)) is not None
    if _exclusion_of(scope) not in listed and not is_ignored:
        yield Change(exclude, _exclusion_of(scope) + listed, "keeps the local settings out of git")


def uninstalling(scope: Scope, folders: tuple[Path, ...]) -> Iterator[Change]:
    """`folders` are those above the skills that `install` may have made."""
    data, original = content_of(scope.settings), content_of(scope.original)
    before = entries.parse(scope.settings, data)
    after = permissions.without_rules(entries.without_hooks(before), scope.is_our_rule)
    remains = data is not None
    if after != before:
        content: bytes | None = entries.serialise(after, data)
        restored = entries.parse(scope.original, original)
        if original is not None and _essence(restored) == _essence(after):
            content = original
        elif not after and not scope.settings.is_symlink():
            content, remains = None, False
        summaries = []
        if events := dict(entries.registered(before)):
            summaries.append(f"the hook on {', '.join(events)}")
        if _rules_in(scope, before):
            summaries.append(PERMISSION)
        yield Change(scope.settings, content, "; ".join(summaries))
    if original is not None:
        yield Change(scope.original, None)
    for name in (LOAD, RECALL):
        yield from removing_skill(scope, name, folders)
    # If the client has since put settings of its own there, they should stay out of git.
    if not remains or original is not None:
        yield from including_again(scope)


def including_again(scope: Scope) -> Iterator[Change]:
    exclude = _exclude_file(scope)
    listed = content_of(exclude) if exclude else None
    if exclude and listed and _exclusion_of(scope) in listed:
        yield Change(
            exclude, listed.replace(_exclusion_of(scope), b""), "the line for the local settings"
        )


def removing_skill(scope: Scope, name: str, folders: tuple[Path, ...]) -> Iterator[Change]:
    if not is_signed(scope.skill(name)):
        return
    ignore = scope.skill(name).with_name(".gitignore")
    if content_of(ignore) == b"*\n":
        yield Change(ignore, None)
    for path in filter(is_signed, _beside_skill(scope, name)):
        yield Change(path, None, empties=(path.parent,))
    emptied = (ignore.parent, scope.skills, *folders)
    yield Change(scope.skill(name), None, f"the {scope.sign}{name} skill", emptied)


def is_signed(path: Path) -> bool:
    return SIGNATURE.encode() in (content_of(path) or b"")


def _essence(parsed: entries.Settings) -> entries.Settings:
    """Without empty lists, which removing ours can't tell from those that we made."""
    hooks = {event: groups for event, groups in parsed.get("hooks", {}).items() if groups}
    return {**permissions.without_empty_list(parsed), "hooks": hooks}


def _exclude_file(scope: Scope) -> Path | None:
    found = scope.repository and git.ask(
        scope.repository, "rev-parse", "--git-path", "info/exclude"
    )
    return scope.repository / found.strip() if scope.repository and found else None
