"""Which turns a fork has from another session, whether or not its client marked it as one."""

from typing import NamedTuple

from projector.model.bundle import Bundle, Header


class Course(NamedTuple):
    """What was asked in a session, and when."""

    header: Header
    prompts: frozenset[tuple[str, str]]  # each one's time and text

    def copied_from(self, other: "Course") -> set[str]:
        """The times of the prompts that both have, if the other had them first."""
        shared = {time for time, _ in self.prompts & other.prompts}
        if shared and other._precedence(max(shared)) < self._precedence(max(shared)):
            return shared
        return set()

    def _precedence(self, last_shared: str) -> tuple[bool, str, str, str]:
        """The original is unmarked, began first, and went on first."""
        went_on = min((time for time, _ in self.prompts if time > last_shared), default="")
        return self.header.source == "fork", self.header.ts, went_on, self.header.session


def course_of(bundle: Bundle) -> Course:
    return Course(bundle.header, frozenset((each.ts, each.prompt) for each in bundle.prompts))
