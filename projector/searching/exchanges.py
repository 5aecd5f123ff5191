"""What a passage should not be read without: a reply, an objection, or the way to a fix."""

import re

from projector.searching.index import A_SESSION, A_TEXT, Index
from projector.searching.ranking import Passage
from projector.searching.texts import Source, Text, passages_of

_MOST_STEPS = 8  # from an error to its fix
_OVERRULES = r"""(?ix) \W* (?:
    no | nope | not | wrong | actually | but | don['’]?t | never | wait | instead
  | that['’]?s\ (?:not|wrong) ) \b
"""


def context_of(
    passage: Passage, index: Index, ranked: list[Passage], is_the_error: bool
) -> dict[int, Text]:
    """Other passages by their ids, each with its whole text."""
    text, start = passage.text, passage.id - passage.id % A_TEXT
    is_a_question = text.source is Source.PERSON and re.search("[?？]", passage.words)
    if not (text.ends_turn or is_a_question or (text.may_have_failed and is_the_error)):
        return {}
    later = index.texts(start + 1, start - start % A_SESSION + A_SESSION)
    if text.may_have_failed:
        return {start: text} | _way_to_the_fix(text, later)
    if is_a_question:
        return _reply(text, later, ranked)
    answers = [(id, each) for id, each in later.items() if each.source is Source.PERSON][:1]
    return {id: each for id, each in answers if re.match(_OVERRULES, each.text)}


def _reply(question: Text, later: dict[int, Text], ranked: list[Passage]) -> dict[int, Text]:
    """A short one whole. Of a long one, the passage that fits best, or else its first."""
    closings = [id for id, each in later.items() if each.turn == question.turn and each.ends_turn]
    if not closings:
        return {}
    start = closings[-1]
    ids = range(start, start + len(passages_of(later[start].text)))
    fitting = [each.id for each in ranked if each.id in ids]
    return dict.fromkeys(ids if len(ids) <= 2 else fitting[:1] or [start], later[start])


def _way_to_the_fix(failed: Text, later: dict[int, Text]) -> dict[int, Text]:
    """What was run or edited until that command passed, and what the agent said of it."""
    command = _command_in(failed)
    passes = [id for id, each in later.items() if each.has_passed and _command_in(each) == command]
    said = [id for id, each in later.items() if each.source is Source.AGENT]
    doing = [id for id, each in later.items() if _does_something(each)]
    if passes:
        steps = [*[id for id in doing if id < passes[0]][-_MOST_STEPS:], passes[0]]
    else:
        steps = [id for id in doing if later[id].turn == failed.turn][:2]
    return {id: later[id] for id in (*said[:1], *steps)}


def _does_something(text: Text) -> bool:
    """A command that only looks has no mark."""
    return text.source is Source.EDIT or (text.source is Source.COMMAND and text.text[0] == "[")


def _command_in(text: Text) -> tuple[str, ...]:
    """Without its mark, its output, and how that was trimmed."""
    return tuple(re.split(r" → | 2>| \| ", re.sub(r"^\[[^\]]*\] ", "", text.text))[0].split())
