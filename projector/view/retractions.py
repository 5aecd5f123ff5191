"""Find the later sentence that takes a claim back."""

import re

from projector.model.notes import Speaker
from projector.view.salience import Quote

# The first kind takes back what was said last, whatever that was about.
_ADMISSION = r"""(?ix) \b(?:
    i\ was\ (?:wrong|mistaken) | my\ (?:mistake|bad|error) | i\ mis(?:read|spoke|under|diag)\w*
  | you(?:['’]re|\ are|\ were)\ (?:\w+\ )?right | correction | scratch\ that
  | i\ take\ (?:that|it)\ back | i\ stand\ corrected | i\ retract )\b
"""
_REVISION = r"""(?ix) \b(?:
    actually | wait | turn(?:s|ed)\ out | in\ fact | after\ all | on\ (?:closer|second) | ruled\ out
  | (?:was|is|were)(?:n['’]t|\ not)\ (?:the|a|it|true|right|correct) | (?:was|is)\ wrong
  | red\ herring | false\ (?:alarm|positive) | (?:real|actual|true)\ (?:cause|issue|problem|reason)
)\b
"""
_CUES = frozenset("""
    wrong mistak bad error misrea misspo misund misdia right correc scratc back retrac actual wait
    turn turned fact closer second longer wasn isn weren incorr herrin false ruled real true cause
    issue proble reason
""".split())  # fmt: skip  # noqa: SIM905
_LEAST_SHARED = 2
_SHARE = 0.3  # of a claim's words
_LEAST_TERMS = 5  # with fewer, a sentence needs the next one to say what is true


class Retractions:
    def __init__(self, quotes: list[Quote]) -> None:
        self._found: list[tuple[list[Quote], set[str], int]] = []
        said = [quote for quote in quotes if quote.message.speaker is Speaker.AGENT]
        previous_line = 0
        for position, quote in enumerate(said):
            if position and said[position - 1].message is not quote.message:
                previous_line = said[position - 1].message.line
            if quote.terms.isdisjoint(_CUES) and "after all" not in quote.text.lower():
                continue
            is_admitted = re.search(_ADMISSION, quote.text) is not None
            if is_admitted or re.search(_REVISION, quote.text):
                after = said[position + 1 : position + 2]
                following = [each for each in after if each.message is quote.message]
                whole = [quote, *following] if len(quote.terms) < _LEAST_TERMS else [quote]
                terms = set().union(*(each.terms for each in (quote, *following)))
                self._found.append((whole, terms, previous_line if is_admitted else 0))

    def of(self, claim: Quote) -> list[Quote]:
        """The sentences of the latest one."""
        least = max(_LEAST_SHARED, _SHARE * len(claim.terms))
        for sentences, terms, answered in reversed(self._found):
            if (sentences[0].message.line, sentences[0].place) <= (claim.message.line, claim.place):
                break
            if answered == claim.message.line or len(terms & claim.terms) >= least:
                return sentences
        return []
