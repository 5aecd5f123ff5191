"""What a client tells the programs that it starts: by their environment, and a hook by its event.

The client waits for the hook to import this, so it does without `typing`.
"""

import os
from collections import namedtuple

Caller = namedtuple("Caller", ["session", "project", "terminal"], defaults=["", "", ""])

# An event's texts, by the client's own names.
Fields = dict[str, str]
# The same in our names, which `shared_event` lists. A value that the client did not give is empty.
HookEvent = dict[str, str]

START = "SessionStart"
COMPACTION = "PreCompact"
END = "SessionEnd"


def shared_event(fields: Fields, caller: Caller) -> HookEvent:
    """Of a client whose events have the shape that most share."""
    name, transcript = fields.get("hook_event_name", ""), fields.get("transcript_path", "")
    cause = fields.get("source" if name == START else "reason", "")
    if name == START and fields.get("agent_id"):
        cause = "subagent"
    return {
        "name": name if name.isalpha() else "hook",
        "cause": cause,  # only "clear" and "compact" mean anything to us
        "session": fields.get("session_id", ""),
        "transcript": os.path.abspath(transcript) if transcript else "",
        "folder": os.path.abspath(caller.project or fields.get("cwd", "")),
        "terminal": caller.terminal,
    }
