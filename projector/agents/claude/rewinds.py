"""Notice a prompt that goes back to where an earlier one began.

The parent chain has gaps and thousands of forks that are not rewinds, so it is never walked. When
in doubt, a turn is not rewound.
"""

from collections import deque
from typing import NamedTuple

from projector.agents.events import Event, Rewound, Withdrawn
from projector.agents.jsonl.fields import mapping, string, whole
from projector.agents.jsonl.parse import Record


class _Turn(NamedTuple):
    place: int
    uuid: str
    origins: tuple[str | int, ...]  # where it began: its parent, and its number among the prompts
    replies: int  # how many came before it


class Rewinds:
    def __init__(self) -> None:
        # The latest records' uuids: a parent that was never written proves nothing.
        self.recent: deque[object] = deque(maxlen=1000)
        self._turns: list[_Turn] = []
        self._began_at: dict[str | int, int] = {}

    def forget(self) -> None:
        """Nothing goes back past a compaction, or into another session's records."""
        self._turns.clear()
        self._began_at.clear()

    def begin_turn(self, place: int, record: Record, replies: int) -> list[Event]:
        parent = string(record.get("parentUuid"))
        number = whole(mapping(record.get("turnPosition")).get("promptIndex"))
        origins: list[str | int] = []
        if parent and (parent in self._began_at or parent in self.recent):
            origins.append(parent)
        sent_as_one_batch = self._turns and parent == self._turns[-1].uuid
        if number > 0 and not sent_as_one_batch:  # it is always 0 under `claude -p`
            origins.append(number)
        earlier = [self._began_at[origin] for origin in origins if origin in self._began_at]
        events = self._go_back(earlier[0], replies) if earlier else []
        self._began_at.update(dict.fromkeys(origins, len(self._turns)))
        self._turns.append(_Turn(place, string(record.get("uuid")), tuple(origins), replies))
        return events

    def _go_back(self, position: int, replies: int) -> list[Event]:
        undone = self._turns[position:]
        del self._turns[position:]
        for turn in undone:
            for origin in turn.origins:
                self._began_at.pop(origin, None)
        unanswered = [Withdrawn(turn.place) for turn in undone if turn.replies == replies]
        return [Rewound(undone[0].place), *unanswered]
