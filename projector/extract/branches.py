"""Give each turn its branch: the one that it ended on, or the one that it left its work on.

An edit that is not committed follows a checkout, and a commit does not. So a turn that starts a
branch belongs to it, and so does one that commits there and then goes back to another.
"""

from projector.agents.events import OnBranch
from projector.extract.grid import NAME_CHARS
from projector.masking.gate import Gate
from projector.model.bundle import Prompt


class Branches:
    def __init__(self, gate: Gate) -> None:
        self._gate = gate
        self._current = ""
        self._is_recorded = False  # all along by the client, which then knows better than git
        self._prompt = Prompt()
        self._committed_on = ""  # in this turn, with no edit since

    def note_record(self, event: OnBranch) -> None:
        """It may be the next prompt's record, so the turn is not moved yet."""
        self._current = self._gate.line(event.name, NAME_CHARS)
        self._is_recorded = not event.is_only_first

    def note_prompt(self, prompt: Prompt) -> None:
        self._prompt, self._committed_on = prompt, ""
        prompt.branch = self._current

    def note_call(self, is_edit: bool) -> None:
        if is_edit:
            self._committed_on = ""
        self._prompt.branch = self._committed_on or self._current

    def note_result(self, named: str, committed_on: str) -> None:
        """Both are as git printed them, if it did."""
        if named and not self._is_recorded:
            self._current = self._gate.line(named, NAME_CHARS)
        if committed_on:
            self._committed_on = self._gate.line(committed_on, NAME_CHARS)
        self._prompt.branch = self._committed_on or self._current
