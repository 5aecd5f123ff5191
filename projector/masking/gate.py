"""The one gate for every string that is stored or shown: masked first, and only then cut."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from projector.base.settings import LONGEST_LIMIT
from projector.base.text import ELLIPSIS, Cut, keep_ends, keep_start, one_line
from projector.masking.known import KnownSecrets
from projector.masking.mask import MOST_PASSES, mask

# Characters at each end of a long text: what a cut can keep, and the context around that.
_CONTEXT = 2 * LONGEST_LIMIT


class Gate(NamedTuple):
    """The built-in rules, with the user's own patterns."""

    patterns: tuple[re.Pattern[str], ...] = ()
    known: KnownSecrets | None = None

    def for_session(self) -> "Gate":
        """A gate that remembers each secret that passes it, and hides it from then on."""
        return self._replace(known=KnownSecrets())

    def learn(self, secrets: Iterable[str]) -> None:
        if self.known is not None:
            self.known.learn(secrets)

    def secrets_in(self, text: str) -> tuple[str, ...]:
        """Without learning them."""
        return mask(text, self.patterns).secrets

    def hide_known(self, text: str) -> str:
        """For a text that passed before all of the session's secrets were known."""
        return self.known.hide_with_remnants(text) if text and self.known else text

    def mask(self, text: str) -> str:
        """A text that has passed once passes unchanged, so stored text can be masked again."""
        masked, secrets = mask(text, self.patterns)
        if self.known is None:
            return masked
        if secrets:
            self.known.learn(secrets)
        return self.known.hide(masked)

    def line(self, text: str, limit: int, cut: Cut = keep_start) -> str:
        return self.text(text, limit, lambda masked, room: cut(one_line(masked), room))

    def text(self, text: str, limit: int, cut: Cut = keep_ends) -> str:
        if len(text) > 2 * _CONTEXT:
            text = f"{text[:_CONTEXT]} {ELLIPSIS} {text[-_CONTEXT:]}"
        masked = self.mask(text)
        for _ in range(MOST_PASSES):
            short = cut(masked.strip(), limit)
            if short == masked:
                break
            # A cut or a joined line can put a word beside a name, which makes it a secret.
            masked = self.mask(short)
            if masked == short:
                break
        return short
