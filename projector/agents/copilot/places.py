"""Where Copilot CLI keeps its sessions, and which project each belongs to."""

import os
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from itertools import islice
from pathlib import Path

from projector.agents.client import checkout_at
from projector.agents.jsonl.fields import mapping, string
from projector.agents.jsonl.lines import Lines
from projector.agents.jsonl.parse import Envelope
from projector.agents.jsonl.records import Records
from projector.agents.places import (
    Places,
    Transcript,
    in_file,
    is_uuid,
    lies_in,
    remembered_folders,
    still_there,
)

_LAST_BYTES = 1 << 16
EVENTS, WORKSPACE, TODOS = "events.jsonl", "workspace.yaml", "session.db"

ENVELOPE = Envelope(keys=("type", "data", "timestamp"), embedding=("arguments",))


class CopilotPlaces(Places):
    agent = "copilot"

    def folder(self) -> Path:
        return Path(home(), "session-state")

    def transcripts(self, within: Sequence[Path] = (), session: str = "") -> list[Transcript]:
        try:
            names = [session] if session else sorted(os.listdir(self.folder()))
        except OSError:
            return []
        if within:
            folders = remembered_folders(
                "copilot-folders", names, lambda name: _folder_of(self.folder() / name / EVENTS)
            )
            near = {cwd for cwd in set(folders.values()) if lies_in(cwd, within)}
            names = [name for name in names if folders[name] in near]
        return still_there((self.folder() / name / EVENTS for name in names), self.transcript_at)

    def transcript_at(self, place: Path) -> Transcript:
        """The title and the todos lie beside it, and change with no event."""
        is_the_clients = place.name == EVENTS and is_uuid(place.parent.name)
        found = in_file(self, place.parent.name if is_the_clients else "", place)
        return found.also(place.with_name(name) for name in (WORKSPACE, TODOS) if is_the_clients)

    def started_in(self, transcript: Transcript) -> Path | None:
        if (
            Path(os.path.abspath(transcript.place)).parent.parent.resolve()
            != self.folder().resolve()
        ):
            return None
        return Path(_folder_of(transcript.place))


def _folder_of(events: Path) -> str:
    with suppress(OSError), open(events, "rb", buffering=0) as source:
        for _, record in Records(islice(Lines(source), 1), ENVELOPE):
            context = mapping(mapping(record.get("data")).get("context"))
            return string(context.get("cwd")).replace("\0", "")
    return ""


def home() -> str:
    return os.path.expanduser(os.environ.get("COPILOT_HOME") or "~/.copilot")


@cache
def session_that_delegates() -> str:
    """This project's latest session, if one of its last records is a subagent's."""
    found = CopilotPlaces().transcripts([checkout_at(Path.cwd()).resolve()])
    for latest in sorted(found, key=lambda each: each.changed_at)[-1:]:
        with suppress(OSError), open(latest.place, "rb") as file:
            file.seek(max(0, file.seek(0, os.SEEK_END) - _LAST_BYTES))
            return latest.session if b'"agentId"' in file.read() else ""
    return ""
