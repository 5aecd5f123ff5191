"""Coverage-guided fuzzing, outside CI: `pip install atheris`, then `python -m tests.fuzz
lines|masking [SECONDS]`.
"""

import sys
import tempfile
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["projector"]):
    from projector.agents.claude.messages import ENVELOPE
    from projector.agents.jsonl.condense import condense
    from projector.agents.jsonl.records import records_on, recover
    from projector.masking.gate import Gate
    from projector.masking.mask import RULES

from fixtures.builder import Transcript
from fixtures.sessions import calls
from tests.projecting import SECRET

WHOLE = Transcript().user("kept")


def lines(data):
    for piece in (data, *condense([data])):
        assert all(isinstance(record, dict) for record in records_on(piece, ENVELOPE)[0])
    assert recover(data + b"\0" + bytes(WHOLE), ENVELOPE)[0][-1] == WHOLE.records[0]


def masking(data):
    gate, text = Gate(), data.decode("utf-8", "replace")
    for passed in (gate.mask(text), gate.text(text, 60), gate.line(text, 60)):
        assert gate.mask(passed) == passed
    assert SECRET not in gate.mask(f"{text}\n\nexport API_TOKEN={SECRET}").rpartition("\n")[2]


SEEDS = {
    "lines": [line[: len(line) // 2] + bytes(WHOLE) for line in calls().lines()[:20]]
    + calls().lines()[:20],
    "masking": [rule.example.replace("«»", SECRET[::-1]).encode() for rule in RULES],
}

if __name__ == "__main__":
    target, seconds = sys.argv[1], (sys.argv[2:] or ["600"])[0]
    with tempfile.TemporaryDirectory() as folder:
        for number, seed in enumerate(SEEDS[target]):
            Path(folder, str(number)).write_bytes(seed)
        options = [
            f"-max_total_time={seconds}",
            "-timeout=2",
            "-max_len=4096",
            "-artifact_prefix=build/",
        ]
        Path("build").mkdir(exist_ok=True)
        atheris.Setup([sys.argv[0], folder, *options], {"lines": lines, "masking": masking}[target])
        atheris.Fuzz()
