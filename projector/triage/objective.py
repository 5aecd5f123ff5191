"""Pick the prompt that says what the session is for."""

import re

from projector.bundle.model import Prompt
from projector.gate import Gate
from projector.text import title_of
from projector.triage.grid import NAME_CHARS

_SMALL_TALK = frozenset("""
    hi hello hey yo hiya hola bonjour salut hallo ciao olá good morning afternoon evening there
    claude again ok okay yes yeah yep no sure thanks thank you please continue resume carry go on
    ahead keep going test ping are how warmup
""".split())  # fmt: skip  # noqa: SIM905


def objective_of(prompts: list[Prompt], gate: Gate) -> str:
    if not prompts:
        return ""
    chosen = next(filter(_states_work, prompts), prompts[0])
    text = title_of(chosen.prompt) if chosen.via == "plan" else chosen.prompt
    return gate.line(text, NAME_CHARS)


def _states_work(prompt: Prompt) -> bool:
    if prompt.rewound or prompt.via not in ("", "command", "plan", "queued"):
        return False
    if prompt.prompt.startswith(("/compact ", "/loadbundle")):
        return False
    return not _SMALL_TALK.issuperset(re.findall(r"\w+", prompt.prompt.lower()))
