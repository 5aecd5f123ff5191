"""What every agent has. The client waits for the hook to import this, so it stays light."""

import os
from collections import namedtuple
from importlib import import_module

TYPE_CHECKING = False
if TYPE_CHECKING:
    from pathlib import Path
    from typing import BinaryIO

    from projector.agents.protocol import Client, Format, Places, Transcript

# What a client tells the programs that it starts.
Caller = namedtuple("Caller", ["session", "project", "terminal"], defaults=["", "", ""])
Fields = dict[str, str]  # the texts of a hook's event, by the client's own names
HookEvent = dict[str, str]  # and by ours, which `Agent.event` lists

START, COMPACTION, END = "SessionStart", "PreCompact", "SessionEnd"


class Agent:
    """Its parts are the modules `format`, `folders` and `client` of its own folder."""

    name: str  # in `--agent`, in JSON, and in a bundle's header
    title: str  # as people call it
    has_hooks = True
    resume = ""  # the command that opens a session again, before its id

    def caller(self) -> Caller:
        """Empty unless it started this process."""
        return Caller()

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

    def opened(self, transcript: "Transcript") -> "BinaryIO":
        """Its records, one to a line. They need not be stored that way."""
        return open(transcript.place, "rb", buffering=0)

    def sessions_in(self, file: "Path") -> "list[Transcript] | None":
        """If that file is one of its own, and holds many."""
        return None

    def problems(self) -> list[str]:
        """Why some of its sessions can't even be listed, a line for each cause."""
        return []

    def format(self) -> "Format":
        return import_module(f"{self.__module__}.format")

    def places(self) -> "Places":
        return import_module(f"{self.__module__}.folders")

    def client(self) -> "Client":
        return import_module(f"{self.__module__}.client")
