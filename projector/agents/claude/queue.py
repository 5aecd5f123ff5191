"""Count a queued prompt once, whichever way it leaves the queue.

It is reported when it is queued, since that may be its only copy, and withdrawn if it arrives again
or is taken back. Entries are matched by their text: most `remove` records don't say what they
removed.
"""

from collections import deque
from dataclasses import dataclass

_MOST_WAITING = 100
_TELLING_CHARS = 12  # a shorter text, such as "yes", may stand in any other by chance


@dataclass(eq=False)
class _Entry:
    place: int
    text: str
    removed: bool = False


class Queue:
    def __init__(self) -> None:
        self._waiting: deque[_Entry] = deque(maxlen=_MOST_WAITING)
        self._dequeued = 0  # user records that are still to come from the queue
        self._scheduled: set[str] = set()

    @property
    def places(self) -> list[int]:
        return [entry.place for entry in self._waiting]

    def note_scheduled(self, text: str) -> None:
        """A timer will queue this text again and again, and no record may follow to mark it."""
        self._scheduled.add(_plain(text))

    def is_scheduled(self, text: str) -> bool:
        return _plain(text) in self._scheduled

    def enqueue(self, place: int, text: str) -> list[int]:
        """Returns the place of the same text, if that left the queue only to be put back."""
        entry = _Entry(place, _plain(text))
        again = [each for each in self._waiting if each.text == entry.text and not each.removed]
        repeated = self._take(again[:1]) if self._dequeued else []
        self._dequeued -= len(repeated)
        self._waiting.append(entry)
        return repeated

    def dequeue(self) -> None:
        self._dequeued += 1

    def remove(self, text: str | None) -> None:
        """It went to the agent mid-turn. An attachment may follow, but a user record won't."""
        for entry in self._waiting:
            if text is None or entry.text == _plain(text):
                entry.removed = True

    def take_back(self, text: str | None) -> list[int]:
        if text is None:
            return self._take([entry for entry in self._waiting if not entry.removed])
        return self._take(self._holding(text, list(self._waiting)))

    def take_back_one(self, text: str | None) -> list[int]:
        if text is None:
            return self._take([entry for entry in self._waiting if not entry.removed][-1:])
        return self.take_back(text)

    def arrived_as_machine_text(self, text: str, may_be_framed: bool) -> list[int]:
        """An entry takes the verdict of the record that it becomes, which may add words to it."""
        whole = _plain(text)
        entries = [entry for entry in self._waiting if entry.text == whole]
        if not entries and may_be_framed:
            long_enough = [entry for entry in self._waiting if len(entry.text) >= _TELLING_CHARS]
            entries = [entry for entry in long_enough if entry.text in whole]
        if entries:
            self._dequeued = max(0, self._dequeued - 1)
        return self._take(entries)

    def arrived_mid_turn(self, text: str) -> list[int]:
        return self._take(self._holding(text, list(self._waiting)))

    def arrived_as_turn(self, text: str) -> list[int]:
        """The places that this user record repeats. Machine text shares the queue too."""
        candidates = [entry for entry in self._waiting if self._dequeued or not entry.removed]
        self._dequeued = max(0, self._dequeued - 1)
        repeated = self._take(self._holding(text, candidates))
        if not self._dequeued:
            self._take([entry for entry in self._waiting if entry.removed])
        return repeated

    @staticmethod
    def _holding(text: str, entries: list[_Entry]) -> list[_Entry]:
        """The entry with this text, or else those that were joined, line after line, to make it."""
        if not entries:
            return []
        whole = _plain(text)
        if same := [entry for entry in entries if entry.text == whole]:
            return same[-1:]
        joined = [entry for entry in entries if f" {entry.text} " in f" {whole} "]
        opens_with_one = any(whole.startswith(entry.text) for entry in joined)
        return joined if "\n" in text and opens_with_one else []

    def _take(self, entries: list[_Entry]) -> list[int]:
        for entry in entries:
            self._waiting.remove(entry)
        return [entry.place for entry in entries]


def _plain(text: str) -> str:
    return " ".join(text[:16_000].lstrip("!").split())
