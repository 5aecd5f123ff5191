"""Seeded transcripts in the shapes and proportions of real ones."""

import json
from functools import cache
from pathlib import Path
from random import Random

from fixtures.builder import CWD, Transcript, session_id
from projector.base.tokens import TokenCounter

_NOUNS = (
    "cart",
    "coupon",
    "price",
    "order",
    "stock",
    "invoice",
    "refund",
    "tax",
    "parcel",
    "account",
    "search",
)
_FOLDERS = ("shop/api", "shop/models", "shop/services", "tests/unit", "web/components")
_SENTENCES = (
    "The {} page shows the wrong {} after a reload.",
    "Keep the {} code apart from the {} code.",
    "Add a test in which the {} has no {}.",
    "Why does the {} depend on the {} at all?",
)
_COMMANDS = (
    "pytest tests/unit/test_{}.py -k {} -x -q 2>&1 | tail -20",
    "git diff --stat -- shop/models/{}.py shop/api/{}.py",
    f"cd {CWD} && ruff check shop/services/{{}}_{{}}.py",
    "git commit -am 'Take the {} into account in the {}'",
)


@cache
def _code() -> tuple[str, float]:
    """A stock of source text, and its characters to a token."""
    rng = Random(0)
    body = (
        'def {0}_{1}({2}):\n    """Find the {1} of a {0}."""\n'
        "    return [x for x in {2}.{3} if x.{1} > {4}]\n\n"
    )
    text = "".join(body.format(*rng.sample(_NOUNS, 4), rng.randrange(999)) for _ in range(2000))
    return text, len(text) / TokenCounter().text(text)


class Writer:
    """Adds one realistic step at a time to `transcript`."""

    def __init__(self, seed: int, files: int = 45, cwd: str = CWD) -> None:
        self.rng, self.transcript = Random(seed), Transcript(session_id(seed), cwd, day=seed % 365)
        names = [
            f"{folder}/{one}_{other}.py"
            for folder in _FOLDERS
            for one in _NOUNS
            for other in _NOUNS
        ]
        self.files = self.rng.sample(names, files)
        self.transcript.window = 15_000

    def _fill(self, template: str) -> str:
        return template.format(*self.rng.sample(_NOUNS, 2))

    def _payload(self, tokens: int) -> str:
        code, width = _code()
        self.transcript.window += tokens
        start = self.rng.randrange(len(code) // 2)
        return code[start : start + round(tokens * width)]

    def words(self, tokens: int) -> str:
        return " ".join(
            self._fill(self.rng.choice(_SENTENCES)) for _ in range(max(1, round(tokens / 10.5)))
        )

    def read(self, path: str, tokens: int) -> None:
        self.transcript.read(path, self._payload(tokens))

    def edit(self) -> None:
        self.transcript.edit(self.rng.choice(self.files), self._payload(100))

    def command(self, tokens: int) -> None:
        self.transcript.bash(
            self._fill(self.rng.choice(_COMMANDS)), self._payload(tokens), self.rng.random() < 0.1
        )

    def grep(self, tokens: int) -> None:
        self.transcript.start("Grep", pattern=self._fill("def {}_{}")).result(self._payload(tokens))

    def turn(self) -> None:
        rng, t = self.rng, self.transcript.user(self.words(self.rng.randint(10, 90)))
        for _ in range(rng.randint(2, 30)):
            step = rng.choices(
                ("read", "edit", "command", "grep", "reject", "queue"), (30, 20, 40, 8, 1, 1)
            )[0]
            if step == "read":
                self.read(rng.choice(self.files), rng.randint(200, 4000))
            elif step == "edit":
                self.edit()
            elif step == "command":
                self.command(rng.randint(20, 1200))
                t.progress(
                    {"type": "bash_progress", "fullOutput": _code()[0][: rng.randint(100, 16_000)]}
                )
            elif step == "grep":
                self.grep(rng.randint(20, 1000))
            elif step == "reject":
                t.start_edit(rng.choice(self.files)).reject(self.words(20))
            else:
                t.queue("enqueue", self.words(20)).queue("remove")
        t.todos(
            **{self._fill("Mend_the_{}_of_the_{}"): status for status in ("completed", "pending")}
        )
        t.say(self.words(150))
        if t.window > 170_000:
            t.compact(self.words(1500)).window = 20_000


def session(seed: int, turns: int, cwd: str = CWD) -> Transcript:
    writer = Writer(seed, cwd=cwd)
    for _ in range(turns):
        writer.turn()
    return writer.transcript


def sized(folder: Path, megabytes: float) -> Path:
    """One session, written turn by turn until it has this size."""
    writer = Writer(1, files=400)
    path = writer.transcript.write(folder)
    with open(path, "wb") as file:
        while file.tell() < megabytes * 1e6:
            writer.turn()
            file.write(bytes(writer.transcript))
            writer.transcript.records.clear()
    return path


def reference() -> Transcript:
    """12 prompts of 80 tokens; 120 reads of 45 files at 4,000, 40 edits, 30 commands at 1,500, 10
    searches at 2,000.
    """
    writer = Writer(0)
    steps = [*(writer.files * 3)[:120], *["edit"] * 40, *["command"] * 30, *["grep"] * 10]
    writer.rng.shuffle(steps)
    for turn in range(12):
        writer.transcript.user(writer.words(80))
        for step in steps[turn::12]:
            if step == "edit":
                writer.edit()
            elif step == "command":
                writer.command(1500)
            elif step == "grep":
                writer.grep(2000)
            else:
                writer.read(step, 4000)
    return writer.transcript


def questions(folder: Path) -> Path:
    """A file of questions on one small session, which is written to `asked` in `folder`."""
    finding = "The refund is rounded twice, because the invoice rounds it too."
    transcript = session(0, 2).user("Why is the refund off?").say(finding)
    lines = len(transcript.records)
    path = transcript.compact("Summary:\nThe refund is rounded twice.").write(folder / "asked")
    case = {"file": path.name, "lines": lines, "questions": [{"evidence": [["rounded twice"]]}]}
    file = folder / "questions.json"
    file.write_text(json.dumps([case]), "utf-8")
    return file


def queries(folder: Path) -> Path:
    """A file of queries for the session of `questions`."""
    file = folder / "queries.json"
    query = {"query": "rounding refunds", "files": [f"{session_id(0)}.jsonl"]}
    file.write_text(json.dumps([query]), "utf-8")
    return file
