"""How we fit into a client. Each one is mostly a table, which `install/` and the hook read."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any, Literal, NamedTuple

from projector.agents import settings_file
from projector.agents.skills import SIGNATURE
from projector.base.checkouts import root_of

START, COMPACTION, END = "SessionStart", "PreCompact", "SessionEnd"
INSTALL = "run `project-transcript install`"
PERMISSION = "permission to run the reading commands unasked"

Fields = dict[str, str]  # the texts of a hook's event, by the client's own names
HookEvent = dict[str, str]  # and by ours, which `Client.event` lists


class Caller(NamedTuple):
    """What a client tells the programs that it starts."""

    session: str = ""
    project: str = ""
    terminal: str = ""


class Scope(NamedTuple):
    """Where a client looks for hooks and skills, for one project or for all."""

    hooks: Path
    skills: Path
    top: Path  # which `uninstall` never removes, as it does the empty folders below
    repository: Path | None = None

    def skill(self, name: str) -> Path:
        return self.skills / name / "SKILL.md"


class OwnFile(NamedTuple):
    """A file that is wholly ours."""

    path: Path
    content: bytes
    summary: str
    companions: tuple["OwnFile", ...] = ()  # written beside it, unless the person has such a file
    mark: str = SIGNATURE  # which tells it from someone else's


class Remount(NamedTuple):
    """What a client takes from a hook when a session starts."""

    chars: int | None = None  # UTF-16 units
    utf8_bytes: int | None = None
    names_its_terminal: bool = True  # without which the session that was cleared is a guess


class Lifetime(NamedTuple):
    days: int
    cure: str  # how to make the client keep transcripts for longer


class Finding(NamedTuple):
    """A line of `doctor`."""

    check: str
    level: Literal["ok", "warning", "problem"]
    detail: str
    fix: str = ""


class Client:
    title: str  # as people call it
    start: tuple[str, ...]  # the command that begins a session, before its first prompt
    resume: tuple[str, ...]  # the command that opens a session again, before its id
    variables = Caller()  # the names of those that it sets
    sign = "/"  # which is typed before a skill's name
    has_hooks = True
    shares_its_hook_file = True  # with the person's own hooks; else that is one of `files`
    remount: Remount | None = None
    without_remount = ""  # why there is none
    without_allow = ""  # why `--allow` writes nothing
    after_install = ""
    runs_it = ""  # when it runs a registered hook, if not always

    def scope(self, folder: Path | None) -> Scope:
        """For sessions that start in this folder or, with none, for all."""
        raise NotImplementedError

    def files(self, scope: Scope, program: str, allow: bool) -> list[OwnFile]:
        """The skills, and whatever else it needs."""
        raise NotImplementedError

    def hook_entry(self, program: str, event: str) -> dict[str, object]:
        raise NotImplementedError

    def rules(self, program: str) -> list[str]:
        """For `permissions.allow`, in the file that has the hooks."""
        return []

    def is_our_rule(self, rule: str) -> bool:
        return False

    def hooks_in(self, scope: Scope) -> dict[str, dict[str, Any]]:
        """Our entries, by their event. Raises if the file is damaged."""
        return dict(settings_file.registered(settings_file.read(scope.hooks)))

    def plugin(self, folder: Path) -> Path | None:
        """The settings that turn on our plugin, which has the usual hooks and the skills."""
        return None

    def findings(self, folder: Path) -> Iterable[Finding]:
        """What only this client can have wrong. One of the check "hook" turns the hook off."""
        return ()

    def hook_files(self, folder: Path) -> list[Scope]:
        """Each scope whose hooks run for a session in this folder."""
        return [self.scope(None), self.scope(folder)]

    def lifetime(self, folder: Path) -> Lifetime | None:
        """How long it keeps a transcript, if not for ever."""
        return None

    def caller(self) -> Caller:
        """Empty unless it started this process."""
        return Caller(*(os.environ.get(name, "") if name else "" for name in self.variables))

    def has_sent(self, fields: Fields) -> bool:
        """Whether this event is its own, for a hook that was given no `--agent`."""
        return False

    def event(self, fields: Fields) -> HookEvent:
        """As most clients shape it. A value that the client did not give is empty."""
        name, transcript = fields.get("hook_event_name", ""), fields.get("transcript_path", "")
        cause = fields.get("source" if name == START else "reason", "")
        if name == START and fields.get("agent_id"):
            cause = "subagent"
        return {
            "name": name if name.isalpha() else "hook",
            "cause": cause,  # only "clear" and "compact" mean anything to us
            "session": fields.get("session_id", ""),
            "transcript": os.path.abspath(transcript) if transcript else "",
            "folder": os.path.abspath(self.caller().project or fields.get("cwd", "")),
            "terminal": self.caller().terminal,
            "lag": "",  # seconds, if its transcript may be written only after the event
        }

    def skill(self, scope: Scope, name: str, text: bytes, *companions: OwnFile) -> OwnFile:
        path = scope.skill(name)
        if scope.repository:
            why = "keeps the skill, which names a path of this machine, out of git"
            companions += (OwnFile(path.with_name(".gitignore"), b"*\n", why),)
        return OwnFile(path, text, f"the {self.sign}{name} skill", companions)


def checkout_at(folder: Path) -> Path:
    """The top of the checkout that holds this folder, unless that is the home folder."""
    root = root_of(folder)
    return root if root and root != Path.home() else folder
