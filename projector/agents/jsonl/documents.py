"""Read values out of one JSON document, without holding it whole."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import ijson

from projector.agents.jsonl.lines import Lines, stream_of
from projector.base.errors import ProjectorError


def values_in(document: Path, prefix: str) -> Iterator[Any]:
    """Those at this place of the document, as ijson names it."""
    with open(document, "rb", buffering=0) as source:
        lines = (line for _, line in Lines(source) if isinstance(line, bytes))
        try:
            yield from ijson.items(stream_of(lines), prefix, use_float=True)
        except (ijson.JSONError, ValueError):
            raise ProjectorError("the JSON document is damaged or cut short") from None
