"""The parts of a view that hold words: the person's from the bundle, and the agent's from the
transcript.
"""

import re
from collections.abc import Iterator

from projector.bundle.model import ANSWER_SIGN, Bundle, Prompt
from projector.text import joined, keep_end, keep_ends, keep_start
from projector.view.facts import Replies
from projector.view.fit import WHOLE, Item, Rank, Section

_SHORT_PROMPT = 100
_RECENT_PROMPTS = 8
_MOST_QUESTIONS = 4
_REFERS_BACK = (
    r"(?i)^\W*(?:y|yes|yeah|yep|no|nope|ok|okay|sure|both|all|go|do|option|\d|[a-d])\b"
    r"|\b(?:it|that|those|\d)\b"
)
_HOW = {
    "queued": "mid-turn",
    "rejection": "rejecting a call",
    "comment": "approving a call",
    "answer": "answering",
    "plan": "handing over a plan",
}


def short_recent(bundle: Bundle) -> list[Prompt]:
    """The prompts that may mean little without the question before them."""
    recent = bundle.prompts[-_RECENT_PROMPTS:]
    return [
        p
        for p in recent
        if p.line and not p.via and not p.rewound and len(p.prompt) <= _SHORT_PROMPT
    ]


def stopping_point(bundle: Bundle, replies: Replies | None) -> Section:
    items, last = (
        [],
        next((prompt for prompt in reversed(bundle.prompts) if not prompt.rewound), None),
    )
    if last:
        items.append(
            Item(
                last.prompt,
                {Rank.STATE: 200},
                f"The person's last words ({_pointer(last)}):",
                _shorten,
            )
        )
    if replies is None:
        items.append(
            Item(
                "The agent's last message is not available: it is only in the transcript.",
                {Rank.CONTEXT: WHOLE},
            )
        )
    elif reply := replies.last:
        when = ", before those words" if last and last.line > reply.line else ""
        wants = {
            Rank.STATE: 300,
            Rank.RECENT_WORDS: 700,
            Rank.LONGER_WORDS: 1200,
            Rank.DETAIL: 2500,
        }
        items.append(
            Item(
                reply.text,
                wants,
                f"The end of the agent's last message (L{reply.line}{when}):",
                keep_end,
            )
        )
        if replies.interrupted > max(reply.line, last.line if last else 0):
            items.append(Item("The person interrupted the agent after that.", {Rank.STATE: WHOLE}))
    final = bundle.entries[-1] if bundle.entries else None
    if last and final is last and replies and (not replies.last or replies.last.line < last.line):
        items.append(Item("Nothing is recorded after those words.", {Rank.STATE: WHOLE}))
    actions = bundle.actions
    if actions and actions[-1].status and actions[-1] is final:
        action = actions[-1]
        items.append(
            Item(
                f"{action.tool} {action.target}",
                {Rank.STATE: 160},
                f"The last call ({action.status}):",
            )
        )
    return Section("Where it stopped", items)


def everything_said(bundle: Bundle, replies: Replies | None) -> Section:
    prompts, items = bundle.prompts, []
    questions = dict(list(_questions(prompts, replies))[-_MOST_QUESTIONS:])
    for position, prompt in enumerate(prompts):
        age = len(prompts) - position
        if prompt.line in questions:
            wants = {Rank.CONTEXT: 300, Rank.WHOLE_WORDS: 700}
            items.append(
                Item(questions[prompt.line], wants, "(the agent had said:)", keep_end, age=age)
            )
        wants = {Rank.EVERY_PROMPT: 56, Rank.LONGER_WORDS: 180, Rank.WHOLE_WORDS: WHOLE}
        if age <= _RECENT_PROMPTS:
            wants[Rank.RECENT_WORDS if age <= 3 else Rank.CONTEXT] = 500
        items.append(
            Item(prompt.prompt, wants, f"{_pointer(prompt)}:", _shorten, "prompt", age=age)
        )
    return Section("What the person said, in order", items)


def said_earlier(earlier: list[Bundle]) -> Section:
    """`earlier` starts with the oldest session."""
    said = [
        (bundle.header.session, prompt)
        for bundle in earlier
        for prompt in bundle.prompts
        if not prompt.rewound
    ]
    wants = {Rank.EARLIER_WORDS: 160, Rank.DETAIL: WHOLE}
    items = [
        Item(
            prompt.prompt,
            wants,
            f"{session[:8]} {_pointer(prompt)}:",
            _shorten,
            "earlier prompt",
            age=-position,
        )
        for position, (session, prompt) in enumerate(said)
    ]
    return Section("What the person said in the earlier sessions", items)


def _questions(prompts: list[Prompt], replies: Replies | None) -> Iterator[tuple[int, str]]:
    for previous, prompt in zip([Prompt(), *prompts], prompts, strict=False):
        reply = replies.before.get(prompt.line) if replies else None
        if (
            reply
            and reply.line > previous.line
            and ("?" in reply.text[-300:] or re.search(_REFERS_BACK, prompt.prompt))
        ):
            yield prompt.line, reply.text


def _pointer(prompt: Prompt) -> str:
    place = f"L{prompt.line}" if prompt.line else prompt.ts[:16]
    return joined(", ", place, _HOW.get(prompt.via, ""), "rewound" if prompt.rewound else "")


def _shorten(text: str, width: int) -> str:
    question, sign, answer = text.partition(ANSWER_SIGN)
    if sign and len(text) > width and question.rstrip().endswith(("?", "…", ":", ".", ")")):
        return keep_start(question, max(40, width - len(answer))) + sign + keep_start(answer, width)
    return keep_ends(text, width) if width >= 160 else keep_start(text, width)
