"""Notice a prompt that goes back to where an earlier one began.

The parent chain has gaps and thousands of forks that are not rewinds, so it is never walked. When in doubt,
a turn is not rewound.
"""

from collections import deque
from typing import NamedTuple

from projector.reading.events import Event, Rewound, Withdrawn
from projector.reading.parse import Record
from projector.reading.shapes import mapping, string, whole


class _Turn(NamedTuple):
    place: int
    uuid: str
    origins: tuple[str | int, ...]  # where it began: its parent, and its number among the prompts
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

    def begin_turn(self, place: int, record: Record, replies: int) -> list[Event]:
        parent = string(record.get("parentUuid"))
        number = whole(mapping(record.get("turnPosition")).get("promptIndex"))
        origins: list[str | int] = [parent] if parent and (parent in self._began_at or parent in self.recent) else []
        follows_directly = self._turns and parent == self._turns[-1].uuid  # prompts sent as one batch
        if number > 0 and not follows_directly:  # it is always 0 under `claude -p`
            origins.append(number)
        earlier = next((self._began_at[origin] for origin in origins if origin in self._began_at), None)
        events = [] if earlier is None else self._go_back(earlier, replies)
        self._began_at.update(dict.fromkeys(origins, len(self._turns)))
        self._turns.append(_Turn(place, string(record.get("uuid")), tuple(origins), replies))
        return events

    def _go_back(self, position: int, replies: int) -> list[Event]:
        undone, self._turns[position:] = self._turns[position:], []
        for turn in undone:
            for origin in turn.origins:
                self._began_at.pop(origin, None)
        return [Rewound(undone[0].place), *(Withdrawn(turn.place) for turn in undone if turn.replies == replies)]
