"""Pick the prompt that says what the session is for."""

import re

from projector import agents
from projector.base.text import split_preamble, title_of
from projector.extract.grid import NAME_CHARS
from projector.masking.gate import Gate
from projector.model.bundle import Prompt

_ABOUT_THE_SESSION = ("/compact ", "/loadbundle", "$loadbundle", "/project-transcript:loadbundle")
_SMALL_TALK = frozenset("""
    hi hello hey yo hiya hola bonjour salut hallo ciao olá good morning afternoon evening there
    again ok okay yes yeah yep no sure thanks thank you please continue resume carry go on
    ahead keep going test ping are how warmup
""".split())  # fmt: skip  # noqa: SIM905


def objective_of(prompts: list[Prompt], gate: Gate) -> str:
    requests = [prompt for prompt in prompts if not prompt.prompt.startswith(_ABOUT_THE_SESSION)]
    if not requests:
        return ""
    chosen = next(filter(states_work, requests), requests[0])
    preamble, text = split_preamble(chosen.prompt)
    if preamble and _is_small_talk(text):  # the request is inside the person's own tags
        text = preamble
    if chosen.via == "plan":
        text = title_of(text)
    return gate.line(text, NAME_CHARS)


def states_work(prompt: Prompt) -> bool:
    if prompt.rewound or prompt.via not in ("", "command", "plan", "queued", "attachment"):
        return False
    if prompt.prompt.startswith(_ABOUT_THE_SESSION):
        return False
    return not _is_small_talk(prompt.prompt)


def _is_small_talk(text: str) -> bool:
    words = set(re.findall(r"\w+", text.lower())) - {agents.usual().name}
    return words <= _SMALL_TALK
