"""Split a Markdown message into whole sentences, each with its place in the message's structure."""

import re
from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

from projector.base.text import keep_start, one_line

_LONGEST = 420
_SHORTEST = 40  # a shorter one, such as "Found it.", stays with its neighbour
_REFERS_BACK = re.compile(r"(?:That|This|It|These|Those|They|So|But|Which|Otherwise)\b")
_FENCE = re.compile(r"\s*(?:```|~~~)")
_HEADING = re.compile(r"#{1,6}\s+(.*)|\*\*([^*]+)\*\*:?$")
_BULLET = re.compile(r"[-*+•]\s+|(?=\d{1,2}[.)]\s)")
_RULE = re.compile(r"[\s|:*_=─━>-]*$")
_LINK = re.compile(r"(?<!!)\[([^\[\]]{1,200})\]\((?!https?:)[^()\s]{1,300}\)")
_DECORATION = re.compile(r"\*\*(?<!\*{3})(?!\*)|`")
_CHEER = r"[✅✨🎉🎯🚀👍]\ufe0f? ?"
_END = re.compile(
    r"""(?x)
    [.!?؟。！？।]
    (?: (?<=[。！？।])
      | (?<!\be\.g\.) (?<!\bi\.e\.) (?<!\bvs\.) (?<!\.\.\.) (?<!\b\d\.) \s+ (?![a-z]+\ ) )
    """
)


class Shape(Enum):
    PROSE = auto()
    ITEM = auto()
    COLUMNS = auto()  # a table's first row
    ROW = auto()
    QUOTATION = auto()  # not the speaker's own words
    HEADING = auto()


class Sentence(NamedTuple):
    text: str
    shape: Shape
    opens_block: bool  # the first of its paragraph or list item
    lead: int | None  # the number of the sentence or heading that it needs


def sentences_of(message: str) -> list[Sentence]:
    found: list[Sentence] = []
    heading = lead_in = None
    for shape, block in _blocks(message):
        pieces = _split(block) if shape in (Shape.PROSE, Shape.ITEM) else [block]
        if shape in (Shape.PROSE, Shape.HEADING):
            lead_in = None
        if shape is Shape.HEADING:
            heading = None
        opening = len(found)
        for number, piece in enumerate(pieces):
            lead = heading if lead_in is None else lead_in
            if number and _REFERS_BACK.match(piece):
                lead = len(found) - 1
            elif number and shape is Shape.ITEM:
                lead = opening
            found.append(Sentence(keep_start(piece, _LONGEST), shape, not number, lead))
        if shape is Shape.HEADING:
            heading = opening
        elif shape is Shape.COLUMNS or (shape is Shape.PROSE and block.endswith((":", "："))):
            lead_in = len(found) - 1
    return found


def _blocks(message: str) -> Iterator[tuple[Shape, str]]:
    """Each line that is neither code nor layout, without its Markdown."""
    in_code = in_table = False
    for line in map(str.strip, message.split("\n")):
        in_table = in_table and line.startswith("|")
        if _FENCE.match(line) and line.count("```") != 2:
            in_code = not in_code
            continue
        if in_code or _RULE.match(line):
            continue
        if line.startswith("|"):
            cells = [plain(cell) for cell in line.strip("|").split("|")]
            row = " | ".join(cells)
            yield (Shape.ROW, row) if in_table else (Shape.COLUMNS, row)
            in_table = True
        elif heading := _HEADING.match(line):
            title = plain(heading[1] or heading[2] or "")
            yield Shape.HEADING, title if title.endswith(tuple(":：.?!")) else f"{title}:"
        elif bullet := _BULLET.match(line):
            yield Shape.ITEM, plain(line[bullet.end() :])
        elif line.startswith(">"):
            yield Shape.QUOTATION, f"(quoting) “{keep_start(plain(line.lstrip('> ')), 400)}”"
        elif text := plain(line):
            yield Shape.PROSE, text


def without_links(text: str) -> str:
    """Those to local files, which only repeat their names."""
    return _LINK.sub(r"\1", text) if "](" in text else text


def plain(text: str) -> str:
    """Without Markdown's decoration, which a mask's three stars are not."""
    text = _DECORATION.sub("", without_links(text))
    return one_line(text if text.isascii() else re.sub(_CHEER, "", text))


def _split(block: str) -> list[str]:
    pieces: list[str] = []
    lines = _END.sub(lambda end: f"{end[0]}\n", block).split("\n")
    for piece in filter(None, map(str.strip, lines)):
        is_short = pieces and len(pieces[-1].encode()) < _SHORTEST
        is_open = pieces and pieces[-1].count("(") > pieces[-1].count(")")
        if is_short or (is_open and len(pieces[-1]) < _LONGEST // 2):
            pieces[-1] += f" {piece}"
        else:
            pieces.append(piece)
    return pieces
