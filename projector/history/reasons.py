"""The agent's own reason for a change, from the notes."""

import re

from projector.base.words import terms_of
from projector.history.origins import Origin
from projector.model.notes import Speaker
from projector.model.session import Session
from projector.view.retractions import Retractions
from projector.view.salience import Quote, quotes_of

_GIVES_A_REASON = (
    r"(?i)\b(?:because|since|so that|otherwise|cause[ds]?|reason|instead of|to avoid)\b"
)
_BY_A_REASON = 2  # words in common that it counts as
_LEAST_WORTH = 2


def reason_for(origin: Origin, session: Session, subject: str) -> tuple[int, str]:
    """Its line, and the sentence, from the request to the end of the turn that made the change."""
    if not session.notes or not origin.prompt or not origin.turn or not origin.prompt.line:
        return 0, ""
    later = [prompt.line for prompt in session.bundle.prompts if prompt.line > origin.turn.line]
    start, end = origin.prompt.line, min(later, default=1 << 60)
    said = [each for each in session.notes.of(Speaker.AGENT) if start < each.line < end]
    quotes = quotes_of(said, set())
    about, retractions = terms_of(subject or origin.prompt.prompt), Retractions(quotes)

    def worth(quote: Quote) -> float:
        gives_one = re.search(_GIVES_A_REASON, quote.text) is not None
        return len(quote.terms & about) + _BY_A_REASON * gives_one

    # One that repeats the subject only reports the commit.
    standing = [
        quote
        for quote in quotes
        if quote.promise and not retractions.of(quote) and not (subject and subject in quote.text)
    ]
    best = max(standing, key=lambda quote: (worth(quote), quote.promise), default=None)
    return (best.message.line, best.text) if best and worth(best) >= _LEAST_WORTH else (0, "")
