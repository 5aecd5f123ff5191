"""A whole agent in one file. Run as a script, it is the command with this agent registered."""

from pathlib import Path

from projector import agents
from projector.__main__ import main
from projector.agents.client import Client, Remount, Scope
from projector.agents.events import (
    Call,
    Opened,
    Outcome,
    TaskCall,
    TaskChange,
)
from projector.agents.jsonl.parse import Envelope, parse
from projector.agents.places import Places, in_file
from projector.agents.reader import Reader
from projector.agents.skills import LOAD, load_text
from projector.shell.verdicts import Status

HOME = Path.home() / ".toy"


class ToyReader(Reader):
    COMPACTION = b'"folded"'
    ENVELOPE = Envelope(keys=("toy",))

    @staticmethod
    def recognises(head):
        return head.startswith(b'{"toy"')

    def read(self, record):
        call = str(self.line)
        match record:
            case {"toy": cwd}:
                self.about.id = self.transcript.session
                return [Opened(cwd)]
            case {"asked": text}:
                return self.prompt(text)
            case {"patched": path}:
                return [Call(call, "Edit", path), Outcome(call)]
            case {"ran": command, "status": status}:
                return [Call(call, "Bash", command), Outcome(call, Status(status))]
            case {"todo": task}:
                return [TaskCall(call, (TaskChange("1", task, "pending"),))]
        return self.reply(record["said"])


class ToyPlaces(Places):
    agent = "toy"

    def folder(self):
        return HOME

    def transcripts(self, within=(), session=""):
        return [self.transcript_at(path) for path in HOME.glob(f"{session or '*'}/events.log")]

    def transcript_at(self, place):
        return in_file(self, place.parent.name, place)

    def started_in(self, transcript):
        return Path(parse(transcript.place.read_bytes())[0][0]["toy"])


class ToyClient(Client):
    title = "Toy Box"
    start, resume = ("toy",), ("toy", "--resume")
    remount = Remount(chars=700)
    after_install = "Wind it up."

    def scope(self, folder):
        return Scope(HOME / "hook", HOME / "skills", HOME)

    def files(self, scope, program, allow):
        return [self.skill(scope, LOAD, load_text(program))]

    def hook_entry(self, program, event):
        return {"command": program, "args": ["hook", "--agent", "toy"]}

    def event(self, fields):
        return super().event(fields) | {"session": fields["chat"], "folder": fields["at"]}


if __name__ == "__main__":
    agents.AGENTS = (agents.Agent(ToyPlaces(), ToyReader, ToyClient()), *agents.AGENTS)
    main()
