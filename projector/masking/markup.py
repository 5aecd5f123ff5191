"""Read Markdown and misspelt labels as the plain text that the rules know."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator

from projector.masking.names import STEMS, is_telling, names_a_secret
from projector.masking.prose import PASSWORD_TRIGGERS, PASSWORD_WORDS
from projector.masking.starts import lowered
from projector.masking.values import MASK, is_jargon, is_odd

Span = tuple[int, int]
Finder = Callable[[str], Iterable[Span]]

# Each pattern starts with a letter, which the engine finds quickly.
_MISSPELT = {
    "password": r"""(?x) p (?!assword|asswd|assphrase)
        (?: [asw]{2,5}[ordw]{2,4} | ass?w[a-z]{2}d | asswor[a-z] | ass\ word
          | ass?[pf][hrase]{3,6} )
        (?![a-z\d])""",
    "token": r"t(?:okn|oekn|koen|okne|ocken)(?![a-z\d])",
    "secret": r"s(?:ecert|cret|ercet|ecrte|ecrect)(?![a-z\d])",
    "key": r"kye(?![a-z\d])",
}
TYPO = "|".join(typo.removeprefix("(?x)") for typo in _MISSPELT.values())
_MARKUP = r"""(?x)
    (?<![\w*`]) (?P<mark>\*\*|__|[*_]) `? (?P<stressed>[^\s*`_] [^\n*`]{0,200}?) `?
    (?P=mark) (?![\w*])
  | (?<!`) ` (?P<code>[^\s`]{1,400}+) `
  | </?(?:b|i|em|strong|code|kbd)>
  | (?P<arrow> \ ?(?:→|⇒|➜|⟶)\ ? | \ -{1,2}>\  )
"""
_SIGNS = ("`", "*", "_ ", "_:", "</", "→", "⇒", "➜", "⟶", "-> ")
LABELS = frozenset((*STEMS, *PASSWORD_TRIGGERS, "code"))
_OTHER_WORDS = (word for word in PASSWORD_WORDS if "pass" not in word)
_LABELS_IN_A_LINE = (*STEMS, "code", " / ", *_OTHER_WORDS)
_COULD_BE_A_VALUE = r"""(?x)
    [\dA-Z!@#$%^&+~`]
    (?: (?<=[A-Za-z][\d!@#$%^&+~]) | (?<=\d)(?:[A-Za-z]|\d{4}) | (?<=[a-z][A-Z])[a-z]?[A-Z]
      | (?<=[:=]\ `)[a-z-]{8,}+` )
"""
_RULER = r"[\s|:]*+-[\s|:-]*+"
_LINES_AFTER = 2  # a value may stand below its label
_LONGEST_LABEL = 80


def spans(text: str, triggers: set[str], find: Finder) -> Iterator[Span]:
    """What `find` finds once the markup is gone, as places in `text`."""
    if TYPO in triggers or (" pass" in triggers and "pass word" in text.lower()):
        yield from _in_plain(text, sorted(_spelling(text)), find)
    if LABELS.isdisjoint(triggers) and " / " not in text:
        return
    if " |" in text or "|\n" in text:
        yield from _in_tables(text, find)
    if not any(map(text.__contains__, _SIGNS)):
        return
    for start, end in _labelled_lines(text):
        lines = text[start:end]
        for first, last in _in_plain(lines, _without_markup(lines), find):
            yield start + first, start + last


def _spelling(text: str) -> Iterator[tuple[int, int, str]]:
    for label, typo in _MISSPELT.items():
        for found in re.finditer(typo, lowered(text)):
            is_upper = text[found.start() : found.end()].isupper()
            yield found.start(), found.end(), label.upper() if is_upper else label


def _labelled_lines(text: str) -> Iterator[Span]:
    """The runs of lines that have a label, and something that could be its value."""
    end = 0
    for found in re.finditer(_COULD_BE_A_VALUE, text):
        if found.start() < end:
            continue
        start = found.start()
        for _ in range(1 + _LINES_AFTER):
            start = max(0, text.rfind("\n", 0, start))
        end = text.find("\n", found.start())
        if end < 0:
            end = len(text)
        if _has_a_label(text[start:end]):
            yield start, end


def _has_a_label(text: str) -> bool:
    lower = text.lower()
    return any(map(lower.__contains__, _LABELS_IN_A_LINE))


def _without_markup(text: str) -> Iterator[tuple[int, int, str]]:
    for found in re.finditer(_MARKUP, text):
        if found.lastgroup in ("stressed", "code"):
            yield found.start(), found.start(found.lastgroup), ""
            yield found.end(found.lastgroup), found.end(), ""
        else:
            yield found.start(), found.end(), ": " if found["arrow"] else ""


def _in_plain(text: str, edits: Iterable[tuple[int, int, str]], find: Finder) -> Iterator[Span]:
    pieces: list[str] = []
    in_plain, in_text = [0], [0]  # where each piece that is kept starts
    for start, end, replacement in edits:
        pieces.append(text[in_text[-1] : start] + replacement)
        in_plain.append(in_plain[-1] + len(pieces[-1]))
        in_text.append(end)
    plain = "".join(pieces) + text[in_text[-1] :]
    if plain == text:
        return
    for start, end in find(plain):
        piece = bisect_right(in_plain, start) - 1
        at = in_text[piece] + start - in_plain[piece]
        value = plain[start:end]
        is_given = text.endswith((": `", "= `"), 0, at) and re.fullmatch(r"[a-z-]{8,}", value)
        if text.startswith(value, at) and (is_given or _looks_the_part(value)):
            yield at, at + len(value)


def _looks_the_part(value: str) -> bool:
    """A name in Markdown is followed by its description more often than by its value."""
    return is_odd(value) and not is_jargon(value)


def _in_tables(text: str, find: Finder) -> Iterator[Span]:
    """A cell is named by its column's heading, by its row's first cell, or by the one before it."""
    headings: list[str] = []
    first_row: list[str] = []  # the headings of a table that has no ruler
    above: list[str] = []
    at = 0
    for line in text.split("\n"):
        if "|" not in line:
            headings, first_row, above = [], [], []
        elif re.fullmatch(_RULER, line):
            headings, first_row = above, []
        elif headings or " | " in line or line.startswith("|"):
            cells = list(re.finditer(r"(?:\\\||[^|])++", line.rstrip()))
            is_first = not above
            above = [_label(cell[0]) for cell in cells]
            for column, cell in enumerate(cells):
                labels = headings[column : column + 1]
                if len(first_row) == len(cells) and not _is_a_variable(cell[0]):
                    labels.append(first_row[column])
                if column and (headings or line.count("|") > 2):
                    labels += [above[0], above[column - 1]]
                for start, end in _in_cell(cell[0], labels, find):
                    yield at + cell.start() + start, at + cell.start() + end
            if is_first and any(above) and _could_be_headings(line):
                first_row = above
        at += len(line) + 1


def _could_be_headings(line: str) -> bool:
    """Only words, and not a pipeline such as `env | grep token`."""
    if MASK in line or not re.fullmatch(r"(?:[^\W\d]|[\s|*`()-])++", line):
        return False
    cells = [cell.strip(" *`") for cell in line.split("|")]
    if any(map(is_odd, cells)):
        return False
    return not cells[0] or all(" " not in cell or not cell.islower() for cell in cells)


def _is_a_variable(cell: str) -> bool:
    return re.fullmatch(r"[A-Z\d]++(?:_[A-Z\d]++)++", cell.strip(" *`")) is not None


def _label(cell: str) -> str:
    """The cell as a variable's name, or nothing if it names no secret."""
    if cell.strip(" *`").lower() in PASSWORD_WORDS:
        return "password"
    if len(cell) > _LONGEST_LABEL or not is_telling(cell):
        return ""
    name = "_".join(re.findall(r"\w+", re.sub(r"\(.*\)", "", cell)))
    return name if names_a_secret(name) else ""


def _in_cell(cell: str, labels: list[str], find: Finder) -> Iterator[Span]:
    if not any(labels):
        return
    found = re.fullmatch(r"""\s*+[`*"']*+([^\s`]{1,4000}?)[`*"']{0,4}(?: \(.{0,80}\))?\s*+""", cell)
    if not found or not _looks_the_part(found[1]):
        return
    if any(list(find(f"{label}: {found[1]}")) for label in labels if label):
        yield found.span(1)
