"""A whole agent in one file. Run as a script, it is the command with this agent registered."""

from pathlib import Path

from projector import agents
from projector.__main__ import main
from projector.agents.base import END, START, Agent
from projector.agents.events import (
    Call,
    Opened,
    Outcome,
    Passage,
    Role,
    Session,
    TaskCall,
    TaskChange,
    Typed,
)
from projector.agents.files import in_file
from projector.agents.jsonl.parse import Envelope, parse
from projector.agents.protocol import Remount
from projector.install.changes import Change, Installation
from projector.install.findings import Finding
from projector.model.tools import Kind

HOME = Path.home() / ".toy"


class Reader:
    def __init__(self, transcript, tell):
        self.session, self.tell = Session(), tell
        self.session.id = transcript.session

    def earlier_files(self):
        return []

    def read(self, line, record):
        call = str(line)
        match record:
            case {"toy": cwd}:
                return [Opened(cwd)]
            case {"asked": text}:
                return [Typed(line, line, "", text)]
            case {"patched": path}:
                return [Call(call, "Edit", path), Outcome(call)]
            case {"ran": command, "status": status}:
                return [Call(call, "Bash", command), Outcome(call, status)]
            case {"todo": task}:
                return [TaskCall(call, (TaskChange("1", task, "pending"),))]
            case {"said": text}:
                self.tell([Passage(Kind.REPLY, Role.AGENT, text, text)])
        return []

    def finish(self, is_empty):
        return self.session


class Format:
    COMPACTION = b'"folded"'
    ENVELOPE = Envelope(keys=("toy",))
    reader = Reader

    def recognises(self, head):
        return head.startswith(b'{"toy"')


class Places:
    def folder(self):
        return HOME

    def transcripts(self, project=None, session=""):
        return [self.transcript_at(path) for path in HOME.glob(f"{session or '*'}/events.log")]

    def transcript_at(self, place):
        return in_file(Toy(), place.parent.name, place)

    def continued(self, transcript):
        return transcript

    def project_of(self, transcript):
        return Path(parse(transcript.place.read_bytes())[0][0]["toy"])

    def project_at(self, folder):
        return folder


class Client:
    REMOUNT = Remount(chars=700)

    def remounting(self, view, message):
        return f"TOY {view}".encode()

    def installing(self, user, program, remount, allow):
        return Installation([Change(HOME / "hook", program.encode(), "hook")], after="Wind it up.")

    def uninstalling(self, user):
        return [Change(HOME / "hook", None, "hook")]

    def obstacles(self, remount):
        return []

    def is_installed(self, project=None):
        return (HOME / "hook").exists()

    def findings(self, is_needed):
        return [Finding("toy", "ok", "the toy's hook is there")] if self.is_installed() else []

    def lifetime(self):
        return None


class Toy(Agent):
    name, title = "toy", "Toy Box"
    format, places, client = Format, Places, Client

    def has_sent(self, fields):
        return "chat" in fields

    def event(self, fields):
        name, cause = START if "after" in fields else END, fields.get("after", "")
        about = {"session": fields["chat"], "transcript": "", "folder": fields["at"]}
        return {"name": name, "cause": cause, "terminal": "", **about}


if __name__ == "__main__":
    agents.AGENTS = (Toy(), *agents.AGENTS)
    main()
