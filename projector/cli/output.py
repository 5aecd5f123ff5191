"""Printing. Text is never read as markup, and styles are only for a terminal."""

import shutil
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress

from projector import agents
from projector.base.errors import ProjectorError
from projector.base.settings import load_settings
from projector.base.text import ELLIPSIS, inert, keep_start
from projector.masking.gate import Gate
from projector.model.bundle_codec import to_json
from projector.projects.location import terminal_project

Styled = str | tuple[str, str]  # text, or text and a rich style


def say(*parts: Styled) -> None:
    if not sys.stdout.isatty():
        print(inert("".join(part if isinstance(part, str) else part[0] for part in parts)))
        return
    from rich.console import Console
    from rich.text import Text

    Console(highlight=False, soft_wrap=True).print(Text.assemble(*map(_styled, parts)))


def say_json(value: object) -> None:
    print(to_json(value))


def complain(message: str) -> None:
    """A message may name a file, and a file's name may hold anything."""
    gate = Gate()
    with suppress(ProjectorError, OSError):
        gate = Gate(load_settings(terminal_project()).patterns)
    print(f"project-transcript: {gate.mask(message)}", file=sys.stderr)


def complain_of_agents() -> None:
    for agent in agents.AGENTS:
        for problem in agent.places.problems():
            complain(problem)


def table(
    headings: Sequence[str], rows: Iterable[Sequence[Styled]], numeric: Sequence[str] = ()
) -> None:
    """A narrow terminal cuts the last column. rich's tables take a second for 2,000 rows."""
    from rich.cells import cell_len

    cells = [
        [(heading, "dim") for heading in headings],
        *([_styled(cell) for cell in row] for row in rows),
    ]
    widths = [
        max(cell_len(row[n][0]) for row in cells if n < len(row)) for n in range(len(headings))
    ]
    if sys.stdout.isatty():
        room = shutil.get_terminal_size().columns - sum(widths[:-1]) - 2 * len(widths[:-1])
        for row in cells:
            if len(row) == len(headings):
                row[-1] = fitted(row[-1][0], room), row[-1][1]
    lines = []
    for row in cells:
        line = []
        for (text, style), heading, width in zip(row, headings, widths, strict=False):
            padding = " " * (width - cell_len(text))
            line.append(
                (f"{padding}{text}  " if heading in numeric else f"{text}{padding}  ", style)
            )
        lines.append(line)
    if not sys.stdout.isatty():
        print("\n".join("".join(text for text, _ in line).rstrip() for line in lines))
        return
    from rich.console import Console
    from rich.segment import Segment, SegmentLines
    from rich.style import Style

    segments = ([Segment(text, Style.parse(style)) for text, style in line] for line in lines)
    Console().print(SegmentLines(segments, new_lines=True))


def fitted(text: str, width: int) -> str:
    """Within so many of a terminal's cells, of which a wide letter takes two."""
    width = max(width, 2)
    if text.isascii():
        return keep_start(text, width)
    from rich.cells import cell_len, set_cell_size

    return text if cell_len(text) <= width else set_cell_size(text, width - 1).rstrip() + ELLIPSIS


@contextmanager
def progress_bar(title: str, total: int) -> Iterator[Callable[[], None]]:
    if total < 2 or not sys.stderr.isatty():
        yield lambda: None
        return
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    with Progress(*columns, console=Console(stderr=True), transient=True) as progress:
        task = progress.add_task(title, total=total)
        yield lambda: progress.advance(task)


def with_progress(title: str) -> Callable[[list[str]], Iterator[str]]:
    def each_of(items: list[str]) -> Iterator[str]:
        with progress_bar(title, len(items)) as advance:
            for item in items:
                yield item
                advance()

    return each_of


def _styled(part: Styled) -> tuple[str, str]:
    return (inert(part), "") if isinstance(part, str) else (inert(part[0]), part[1])


def tokens(count: int, exact: bool) -> str:
    return f"{'' if exact else '~'}{count:,}"


def ratio(window: int, count: int, exact: bool) -> str:
    if not window or not count:
        return ""
    decimals = 0 if window >= 10 * count else 1
    sign = "" if exact else "~"
    return f"{sign}{window / count:.{decimals}f}:1"
