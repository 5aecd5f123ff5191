"""What a turn's change was asked with, and the agent's own reason for it."""

import re
from itertools import takewhile

from projector.base.words import terms_of
from projector.model.bundle import Prompt
from projector.model.notes import Speaker
from projector.model.session import Session, Turn
from projector.projects.names import is_telling
from projector.view.retractions import Retractions
from projector.view.salience import Quote, quotes_of

_REMARKS = ("rejection", "comment", "answer", "shell")
_MOST_LOOKED_BACK = 6  # prompts
_GIVES_A_REASON = (
    r"(?i)\b(?:because|since|so that|otherwise|cause[ds]?|reason|instead of|to avoid)\b"
)
_LEAST_SHARED = 3  # words; giving a reason counts as two


def says_what(prompt: Prompt) -> bool:
    """Unlike "yes" or "fix all", which only steer."""
    if prompt.via in _REMARKS:
        return False
    return (
        prompt.via == "attachment" or "://" in prompt.prompt or is_telling(prompt.prompt, least=2)
    )


def request_behind(session: Session, turn: Turn, subject: str = "") -> Prompt | None:
    """If the turn's prompt only steers, the one before that says what. None lies past a commit."""
    if says_what(turn.prompt):
        return None
    committed = {session.turn_at(commit.step.line) for commit in session.work.standing}
    before = session.turns[: session.turns.index(turn)][::-1][:_MOST_LOOKED_BACK]
    since = takewhile(lambda each: each not in committed, before)
    requests = [each.prompt for each in since if says_what(each.prompt) and not each.prompt.rewound]
    about = terms_of(subject)
    return max(requests, key=lambda each: len(terms_of(each.prompt) & about), default=None)


def reason_in(turn: Turn, subject: str, request: str) -> Quote | None:
    """A sentence of that turn which is about this commit and request, and was not taken back."""
    quotes = quotes_of([each for each in turn.messages if each.speaker is Speaker.AGENT], set())
    terms, retractions = terms_of(f"{subject} {request}"), Retractions(quotes)
    quotes = [quote for quote in quotes if quote.promise and not retractions.of(quote)]
    if subject:  # a sentence that repeats it only reports the commit
        quotes = [quote for quote in quotes if subject not in quote.text]

    def worth(quote: Quote) -> int:
        shared = len(quote.terms & terms)
        return shared and shared + 2 * bool(re.search(_GIVES_A_REASON, quote.text))

    own = terms_of(subject)  # which count first, since a long turn does much else
    fitting = [quote for quote in quotes if worth(quote) >= _LEAST_SHARED]
    return max(fitting, key=lambda q: (len(q.terms & own), worth(q), q.promise), default=None)
