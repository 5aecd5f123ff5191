"""Register the hook and the skills with Codex, and give it a view."""

import os
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path

from projector import agents
from projector.agents.codex import rules
from projector.agents.codex.folders import codex_folder, project_at
from projector.agents.protocol import Remount
from projector.base import git
from projector.base.errors import ProjectorError
from projector.base.files import NAME
from projector.install import entries, install
from projector.install.changes import Change, Installation, content_of
from projector.install.findings import Finding, check_programs
from projector.install.install import Scope
from projector.install.launcher import in_own_shell
from projector.install.skill import LOAD, RECALL, load_text, recall_text

REMOUNT = Remount(utf8_bytes=10_000, names_its_terminal=False)  # past which it drops the middle
# With this beside the skill, the model is not offered it, and the person can still type it.
_HIDING = ((LOAD, "agents/openai.yaml", "policy:\n  allow_implicit_invocation: false\n"),)

remounting = entries.remounting


def _scope(user: bool, project: Path | None = None) -> Scope:
    if user:
        skills = Path.home() / ".agents" / "skills"
        return Scope(codex_folder() / "hooks.json", skills, None, "$", _HIDING)
    scope = _checkout_scope(project)
    shared = git.shared_folder(scope.repository) if scope.repository else None
    if shared and shared.name == ".git" and not git.is_bare(shared):
        # Codex reads a linked worktree's hooks from the main checkout.
        hooks = shared.parent / ".codex" / "hooks.json"
        return scope._replace(settings=hooks, repository=shared.parent)
    return scope


def _checkout_scope(project: Path | None = None) -> Scope:
    folder = project_at(Path(os.path.abspath(project or agents.caller().project)))
    hooks, skills = folder / ".codex" / "hooks.json", folder / ".agents" / "skills"
    return Scope(hooks, skills, git.root_of(folder), "$", _HIDING)


def installing(user: bool, program: str, remount: bool | None, allow: bool) -> Installation:
    command = in_own_shell(program)
    skills = {LOAD: load_text(command), RECALL: recall_text(command)}
    changes = list(install.installing(_scope(user), partial(_entry, command), skills, remount))
    if allow:
        scope = _scope(user) if user else _checkout_scope()
        changes += rules.allowing(scope.settings.parent, program, bool(scope.repository))
    after = "Start Codex again. It will ask you to trust the hook, which runs only once you do."
    return Installation(changes, after=after)


def _entry(command: str, event: str) -> dict[str, object]:
    """Codex has no `args`, and warns of a SessionEnd over 3 s."""
    timeout = 3 if event == "SessionEnd" else 30
    return {
        "type": "command",
        "command": f"{command} hook --wait 1 --agent codex",
        "timeout": timeout,
    }


def uninstalling(user: bool) -> list[Change]:
    scope = _scope(user)
    folders = (scope.skills.parent,) if user else (scope.skills.parent, scope.settings.parent)
    changes = list(install.uninstalling(scope, folders))
    if user:
        changes += rules.removing(scope.settings.parent, ())
    else:
        checkout = _checkout_scope()
        # An earlier release wrote a linked worktree's hook in that worktree.
        changes += install.uninstalling(checkout, folders)
        changes += rules.removing(checkout.settings.parent, (checkout.settings.parent,))
    return list(dict.fromkeys(changes))


def obstacles(remount: bool | None) -> list[str]:
    return []


def is_installed(project: Path | None = None) -> bool:
    return any(
        finding.level == "ok" for finding in _registrations(with_programs=False, project=project)
    )


def findings(is_needed: bool) -> Iterator[Finding]:
    """Nothing, unless the hook is registered. `load` finds its sessions without one."""
    yield from _registrations(with_programs=True)
    unread = _checkout_scope().settings
    if unread != _scope(user=False).settings and not is_installed():
        with suppress(ProjectorError, OSError):
            if any(entries.registered(entries.parse(unread, content_of(unread)))):
                detail = f"the hook in {unread} never runs: Codex reads the main checkout's"
                yield Finding("codex", "problem", detail, f"run `{NAME} install --agent codex`")


def _registrations(with_programs: bool, project: Path | None = None) -> Iterator[Finding]:
    for path in dict.fromkeys(_scope(user, project).settings for user in (True, False)):
        try:
            found = dict(entries.registered(entries.parse(path, content_of(path))))
        except (ProjectorError, OSError) as error:
            yield Finding("codex", "warning", str(error).partition(";")[0], "mend the file")
            continue
        if found:
            detail = f"registered on {', '.join(found)} in {path}; it runs once trusted in Codex"
            yield Finding("codex", "ok", detail)
        if with_programs:
            yield from check_programs(list(found.values()))


def lifetime() -> None:
    return None
