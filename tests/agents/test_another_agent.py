"""An agent that only this test knows gets a whole view, with no word about it anywhere else."""

import json
from pathlib import Path

import projector
from projector import agents
from projector.agents.events import Call, Opened, Outcome, Session, TaskCall, TaskChange, Typed
from projector.agents.protocol import Caller, Passage, Role
from projector.bundle.tools import Kind

LOG = [
    {"toy": "/srv/shop"},
    {"asked": "Round prices to cents"},
    {"patched": "/srv/shop/price.py"},
    {"ran": "pytest", "status": "failed"},
    {"todo": "Cover refunds"},
    {"said": "Half-even rounding breaks the refund test."},
]


class ToyReader:
    def earlier_files(self):
        return []

    def slim(self, line):
        return line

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
        return []

    def finish(self, is_empty):
        session = Session()
        session.id = "toy-1"
        return session


class Toy:
    name = "toy"

    def recognises(self, head):
        return head.startswith(b'{"toy"')

    def reader(self, path):
        return ToyReader()

    def passages(self, record):
        if "said" in record:
            yield Passage(Kind.REPLY, Role.AGENT, record["said"], record["said"])

    def folder(self):
        return Path("toy")

    def transcripts(self, project=None, session=""):
        return []

    def project_of(self, transcript):
        return None

    def caller(self):
        return Caller()


def test_its_session_gives_a_whole_view(monkeypatch, tmp_path):
    monkeypatch.setattr(agents, "AGENTS", (Toy(), *agents.AGENTS))
    path = tmp_path / "toy.log"
    path.write_text("".join(json.dumps(record) + "\n" for record in LOG))
    view = projector.render_view(projector.project(path))
    assert "Objective: Round prices to cents" in view
    assert "price.py" in view.partition("not yet committed")[2]
    assert "[failed] pytest" in view
    assert "[pending] Cover refunds" in view
    assert "Half-even rounding breaks the refund test." in view
