"""How many of the facts that a successor needs stand in each kind of handoff.

A file of questions is a JSON list of cases. Each has a transcript's `file`, the number of `lines`
after which it is cut, and `questions`. Each question's `evidence` lists its facts, and a fact is a
list of phrases, any of which shows it.
"""

import json
import re
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import projector
from benchmarks.scratch import run_peer
from projector.agents.events import Passage, Role
from projector.agents.stream import Stream
from projector.base.tokens import TokenCounter

CLIENT = "Claude Code's own summary"
_LINES_TO_SUMMARY = 30


class Score(NamedTuple):
    summary: str
    file: str
    at_compaction: bool
    tokens: int
    found: int
    needed: int


def score(questions: Path, folder: Path, counter: TokenCounter) -> list[Score]:
    scores = []
    for case in json.loads(questions.read_bytes()):
        summaries = _summaries(folder / case["file"], case["lines"])
        facts = [fact for question in case["questions"] for fact in question["evidence"]]
        for name, text in summaries.items():
            letters = _letters(text)
            found = sum(any(_letters(phrase) in letters for phrase in fact) for fact in facts)
            tokens = counter.text(text)
            scores.append(Score(name, case["file"], CLIENT in summaries, tokens, found, len(facts)))
    return scores


def _summaries(transcript: Path, lines: int) -> dict[str, str]:
    with TemporaryDirectory() as temporary, open(transcript, "rb") as whole:
        cut = Path(temporary, transcript.name)
        cut.write_bytes(b"".join(islice(whole, lines)))
        bundle = projector.project(cut)
        summaries = {
            "view, by default": projector.render_view(bundle),
            "view, 4,000 tokens": projector.render_view(bundle, budget=4000),
            "view, 10,000 characters": projector.render_view(bundle, max_chars=10_000),
            "view, 2,000 tokens": projector.render_view(bundle, budget=2000),
            "claude-handoff, 4,000 tokens": run_peer(cut, check=False, tokens=4000).output,
        }
    with open(transcript, "rb", buffering=0) as source:
        for line, event in Stream(source, None, with_passages=True):
            is_a_summary = isinstance(event, Passage) and event.role is Role.SUMMARY
            if (
                isinstance(event, Passage)
                and is_a_summary
                and 0 < line - lines <= _LINES_TO_SUMMARY
            ):
                summaries[CLIENT] = event.in_window
    return summaries


def _letters(text: str) -> str:
    return re.sub(r"[\W_]+", "", text).lower()
