"""Join new notes to the kept ones, so that a transcript which has shrunk takes nothing away."""

from collections.abc import Iterator
from dataclasses import replace

from projector.model.bundle import Bundle
from projector.model.notes import MOST_CHARS, Message, Note, Notes, Speaker, size_of

# What the transcript has lost counts up from here: before all else, and with no pointer.
_EARLIEST_LINE = -(2 * 10**9)
_LEAD = ""  # in place of a prompt's time, for what comes before any


def with_what_was_lost(new: Notes, kept: Notes, bundle: Bundle) -> Notes:
    """For a transcript that has only grown, that is `new`. `bundle` is the merged one."""
    lost: list[Note] = []
    room = MOST_CHARS - sum(map(size_of, new.messages)) - sum(map(size_of, new.steps))
    for note in reversed(list(_lost(new, kept, bundle))):
        room -= size_of(note)
        if room < 0:
            break
        lost.append(note)
    placed = [replace(note, line=_EARLIEST_LINE + n) for n, note in enumerate(reversed(lost))]
    return replace(
        new,
        messages=[each for each in placed if isinstance(each, Message)] + new.messages,
        steps=[each for each in placed if not isinstance(each, Message)] + new.steps,
    )


def _lost(new: Notes, kept: Notes, bundle: Bundle) -> Iterator[Note]:
    """Turns are paired by the time of their prompt. A text may be masked in another way by now."""
    old_turns, new_turns = _turns(kept), _turns(new)
    # Lost notes stand before all others, which is not the place of a turn that was undone.
    gone = {each.ts for each in bundle.prompts if not each.line and not each.rewound}
    gone -= new_turns.keys()
    still_there = {_identity(note) for note in new_turns[_LEAD]}  # the end of a turn that is gone
    for ts, notes in old_turns.items():
        if ts in gone or (ts == _LEAD and gone):
            yield from (note for note in notes if _identity(note) not in still_there)
        elif ts != _LEAD and 0 < len(new_turns.get(ts, ())) < len(notes):
            present = set(map(_identity, new_turns[ts]))
            yield from (note for note in notes[1:] if _identity(note) not in present)


def _turns(notes: Notes) -> dict[str, list[Note]]:
    turn: list[Note] = []
    turns = {_LEAD: turn}
    every: list[Note] = [*notes.messages, *notes.steps]
    for note in sorted(every, key=lambda note: note.line):
        if isinstance(note, Message) and note.speaker is Speaker.PERSON and note.ts:
            turn = turns.setdefault(note.ts, [])
        turn.append(note)
    return turns


def _identity(note: Note) -> tuple[str, str]:
    return (note.speaker, note.text) if isinstance(note, Message) else (note.ts, note.target)
