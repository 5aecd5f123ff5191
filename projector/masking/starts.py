"""Where in a text a rule could start. Trying it only there is faster than searching."""

import re
from collections.abc import Iterator
from functools import lru_cache

_LONGEST_NAME = 200
_NEAR = 300
# The rest of a shell command. An apostrophe, or a quote that closes an outer string, opens nothing.
_COMMAND = r"""(?sx)
    (?: (?: (?<=[\s=]) | (?<=\s-\w) | (?<=\\') )
        (?: '[^']*+' | "(?:[^"\\]|\\.)*+" | \\"(?:(?!\\").)*+\\" )
      | \$\( [^()\n]*+ \) | \\. | >& | [^|;&\n\\]
    )*+
"""


@lru_cache(8)
def lowered(text: str) -> str:
    """With every character in its place: the dotted I is the only one that would grow."""
    return text.replace("İ", "I").lower()


def _found(fragments: tuple[str, ...], text: str) -> Iterator[tuple[int, int]]:
    lower = lowered(text)
    for fragment in filter(lower.__contains__, fragments):
        at = lower.find(fragment)
        while at >= 0:
            yield at, at + len(fragment)
            at = lower.find(fragment, at + 1)


def anywhere(fragments: tuple[str, ...], text: str) -> list[int]:
    return sorted(start for start, _ in _found(fragments, text))


@lru_cache(16)
def names_with(fragments: tuple[str, ...], text: str) -> list[int]:
    """The start of each fragment, and of the name that it is a part of."""
    places = set()
    name = re.compile(r"[\w.-]+")
    for start, _ in _found(fragments, text):
        backwards = text[max(0, start - _LONGEST_NAME) : start][::-1]
        opening = name.match(backwards)
        places.add(start)
        if opening:
            places.add(start - opening.end())
    return sorted(places)


@lru_cache(16)
def after_phrases(phrases: tuple[str, ...], text: str) -> list[int]:
    """The end of each phrase that is no part of a name or a path."""
    alone = re.compile(r"(?<![a-z\d_./-])"), re.compile(r"(?![a-z_/(-]|\.\w)")
    lower = lowered(text)
    return sorted(
        end
        for start, end in _found(phrases, text)
        if alone[0].match(lower, start) and alone[1].match(lower, end)
    )


def in_commands(programs: str, text: str) -> Iterator[int]:
    """The space before each argument of these programs."""
    read = 0
    for program in re.finditer(rf"\b(?:{programs})\b", text):
        start = program.end()
        # Reading to the end again for each name inside a command would be quadratic.
        limit = start + _NEAR if start < read else len(text)
        command = re.compile(_COMMAND).match(text, start, limit)
        if command and command.end() > read:
            spaces = re.compile(r"\s").finditer(text, max(start, read), command.end())
            yield from (space.start() for space in spaces)
            read = command.end()
