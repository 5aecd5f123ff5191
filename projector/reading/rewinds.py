"""Notice a prompt that goes back to where an earlier one began.

The parent chain has gaps and thousands of forks that are not rewinds, so it is never walked. When in doubt,
a turn is not rewound.
"""

from collections import deque
from typing import NamedTuple

from projector.reading.events import Event, Rewound, Withdrawn
from projector.reading.parse import Record
from projector.reading.shapes import mapping, string


class _Turn(NamedTuple):
    line: int
    uuid: str
    places: tuple[str | int, ...]  # where it began: its parent, and its number among the prompts
    replies: int  # how many came before it


class Rewinds:
    def __init__(self) -> None:
        self.recent: deque[object] = deque(maxlen=1000)  # uuids: a parent that was never written proves nothing
        self._turns: list[_Turn] = []
        self._began_at: dict[str | int, int] = {}

    def forget(self) -> None:
        """Nothing goes back past a compaction, or into another session's records."""
        self._turns.clear()
        self._began_at.clear()

    def begin_turn(self, line: int, record: Record, replies: int) -> list[Event]:
        parent = string(record.get("parentUuid"))
        number = mapping(record.get("turnPosition")).get("promptIndex")
        places: list[str | int] = [parent] if parent and (parent in self._began_at or parent in self.recent) else []
        follows_directly = self._turns and parent == self._turns[-1].uuid  # prompts sent as one batch
        if type(number) is int and number > 0 and not follows_directly:  # it is always 0 under `claude -p`
            places.append(number)
        earlier = next((self._began_at[place] for place in places if place in self._began_at), None)
        events = [] if earlier is None else self._go_back(earlier, replies)
        self._began_at.update(dict.fromkeys(places, len(self._turns)))
        self._turns.append(_Turn(line, string(record.get("uuid")), tuple(places), replies))
        return events

    def _go_back(self, position: int, replies: int) -> list[Event]:
        undone, self._turns[position:] = self._turns[position:], []
        for turn in undone:
            for place in turn.places:
                self._began_at.pop(place, None)
        return [Rewound(undone[0].line), *(Withdrawn(turn.line) for turn in undone if turn.replies == replies)]
