"""Whether a client will run our hook and offer our skills."""

import os
import shutil
import subprocess
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from subprocess import DEVNULL
from typing import Any

from projector import agents
from projector.agents import Agent
from projector.agents.client import COMPACTION, END, INSTALL, START, Client, Finding
from projector.agents.skills import LOAD, RECALL
from projector.base.errors import ProjectorError
from projector.base.files import shown
from projector.base.launcher import is_ephemeral, program_in
from projector.base.text import joined


def has_the_hook(agent: Agent, folder: Path) -> bool:
    if not agent.client.has_hooks:
        return any(scope.hooks.exists() for scope in agent.client.hook_files(folder))
    is_registered = agent.client.plugin(folder) or _registered(agent.client, folder)[0]
    return bool(is_registered) and not obstacles(agent.client, folder)


def obstacles(client: Client, folder: Path, remount: bool | None = None) -> list[str]:
    """The other settings that undo what `install` does."""
    causes = [each for each in client.findings(folder) if each.check == "hook"]
    found = [f"the hook is {each.detail}; {each.fix}" for each in causes]
    for path, hooks in _registered(client, folder)[0].items():
        if remount is False and START in hooks:
            found.append(f"{shown(path)} still remounts; use --no-remount in that scope too")
    return found


def check_client(agent: Agent, folder: Path, is_needed: bool) -> Iterator[Finding]:
    """Only the usual agent is missed. `load` finds the others' sessions without a hook."""
    client, is_usual = agent.client, agent is agents.usual()
    check = "hook" if is_usual else agent.name
    install = INSTALL if is_usual else f"run `project-transcript install --agent {agent.name}`"
    for problem in agent.places.problems():
        fix = (
            f"if {agent.title} still opens it, its format has moved on: upgrade project-transcript"
        )
        yield Finding(check, "warning", problem, fix)
    if not client.has_hooks:
        if has_the_hook(agent, folder):
            yield Finding(check, "ok", f"it has {client.sign}{LOAD}, and needs no hook")
        return
    registered, damage = _registered(client, folder)
    yield from (Finding("settings", "problem", each, "mend the file") for each in damage)
    own = list(client.findings(folder))
    yield from own
    # An identical hook in two scopes runs once.
    entries = [(event, entry) for hooks in registered.values() for event, entry in hooks.items()]
    commands = {(event, str(entry["command"]), str(entry.get("args"))) for event, entry in entries}
    events, places = Counter(event for event, _, _ in sorted(commands)), list(map(str, registered))
    if plugin := client.plugin(folder):
        events.update((END, COMPACTION))
        places.append(f"the plugin, which is on in {plugin}")
    if not events and not is_usual:
        return
    where = " and ".join(places)
    if missing := [event for event in (END, COMPACTION) if not events[event]]:
        if not any(each.check == "hook" for each in own):
            detail = f"not registered on {' or '.join(missing)} in {agent.title}"
            yield Finding(check, "problem" if is_needed or events else "warning", detail, install)
    elif max(events.values()) > 1:
        fix = "keep one: run `project-transcript uninstall`, with or without --user"
        yield Finding(check, "problem", f"registered more than once, in {where}", fix)
    else:
        detail = f"registered on {', '.join(events)} in {where}"
        yield Finding(check, "ok", joined("; ", detail, client.runs_it))
    yield from _check_programs([entry for _, entry in entries])
    for name in (LOAD, RECALL):
        skills = [client.scope(each).skill(name) for each in (folder, None)]
        if skill := next(filter(Path.is_file, skills), "the plugin's" if plugin else ""):
            yield Finding("skill", "ok", f"{client.sign}{name} is {skill}")
        else:
            yield Finding("skill", "warning", f"there is no {client.sign}{name}", install)


def _registered(client: Client, folder: Path) -> tuple[dict[Path, dict[str, Any]], list[str]]:
    """Our entries in each file that has any, and what is wrong with the files that are damaged."""
    found, damage = {}, []
    for scope in client.hook_files(folder) if client.has_hooks else ():
        try:
            if hooks := client.hooks_in(scope):
                found[scope.hooks] = hooks
        except (ProjectorError, OSError) as error:
            damage.append(str(error).partition(";")[0])
    return found, damage


def _check_programs(registered: list[dict[str, Any]]) -> Iterator[Finding]:
    for program in dict.fromkeys(filter(None, map(program_in, registered))):
        if is_ephemeral(program):
            detail = f"{program} is in a runner's cache"
            yield Finding("command", "problem", detail, f"install for good, and {INSTALL}")
        elif version := _version_of(program):
            yield Finding("command", "ok", f"{program} runs ({version})")
        else:
            yield Finding("command", "problem", f"{program} does not run", INSTALL)


def _version_of(program: str) -> str:
    command = shutil.which(os.path.expanduser(os.path.expandvars(program)))
    try:
        printed = subprocess.check_output(
            [command or "", "--version"], stdin=DEVNULL, stderr=DEVNULL, timeout=20
        )
    except (OSError, subprocess.SubprocessError):
        return ""
    return printed.decode("utf-8", "replace").strip()[:60]
