"""Printing. Text is never read as markup, and rich is loaded only for a terminal."""

import os
import sys
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from projector.bundle.codec import to_json
from projector.errors import ProjectorError
from projector.masking.gate import Gate, inert
from projector.masking.settings import load_gate
from projector.store.location import terminal_project

Styled = str | tuple[str, str]  # text, or text and a rich style


def say(*parts: Styled) -> None:
    if not sys.stdout.isatty():
        print(inert("".join(part if isinstance(part, str) else part[0] for part in parts)))
        return
    from rich.console import Console
    from rich.text import Text

    styled = [(inert(part), "") if isinstance(part, str) else (inert(part[0]), part[1]) for part in parts]
    Console(highlight=False, soft_wrap=True).print(Text.assemble(*styled))


def say_json(value: object) -> None:
    print(to_json(value))


def complain(message: str) -> None:
    """A message may name a file, and a file's name may hold anything."""
    gate = Gate()
    with suppress(ProjectorError, OSError):
        gate = load_gate(terminal_project())
    print(f"project-transcript: {gate.mask(message)}", file=sys.stderr)


def table(headings: Sequence[str], rows: Iterable[Sequence[Styled]], numeric: Sequence[str] = ()) -> None:
    """The last column gives way when the terminal is narrow."""
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    console = Console(highlight=False, width=None if sys.stdout.isatty() else 200)
    grid = Table(box=None, pad_edge=False, header_style="dim", expand=sys.stdout.isatty())
    for heading in headings:
        last = heading is headings[-1]
        grid.add_column(
            heading, justify="right" if heading in numeric else "left", no_wrap=True, ratio=int(last) or None
        )
    for row in rows:
        grid.add_row(*(Text(inert(c)) if isinstance(c, str) else Text(inert(c[0]), c[1]) for c in row))
    if sys.stdout.isatty():
        console.print(grid)
        return
    with console.capture() as captured:
        console.print(grid)
    print("\n".join(map(str.rstrip, captured.get().splitlines())))


def tokens(count: int, exact: bool) -> str:
    return f"{'' if exact else '~'}{count:,}"


def ratio(window: int, count: int, exact: bool) -> str:
    if not window or not count:
        return ""
    return f"{'' if exact else '~'}{window / count:.{0 if window >= 10 * count else 1}f}:1"


def shown(path: Path) -> str:
    """Relative to the current folder, if it lies inside."""
    path = Path(os.path.abspath(path))
    return str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) and path != Path.cwd() else path)
