"""The title and the todos, which Copilot CLI keeps beside a session's events."""

import re
from contextlib import closing, suppress
from pathlib import Path

from projector.agents.copilot.places import EVENTS, TODOS, WORKSPACE
from projector.agents.events import TaskCall, TaskChange
from projector.agents.jsonl.fields import string
from projector.base.files import read_if_plain

_MOST_TODOS = 500


def title_of(events: Path) -> str:
    """One of several lines is only the first prompt again."""
    text = read_if_plain(events.with_name(WORKSPACE)) if events.name == EVENTS else b""
    named = re.search(r"(?m)^name: *([^|>\s].*?)\s*$", text.decode("utf-8", "replace"))
    title = named[1] if named else ""
    if quoted := re.fullmatch(r"""(["'])(.*)\1""", title):
        return quoted[2].replace("''", "'") if quoted[1] == "'" else quoted[2].replace('\\"', '"')
    return title


def todos_of(events: Path) -> TaskCall | None:
    """As they stand now. The agent's queries are a model's text, and are never run."""
    import sqlite3

    database = events.absolute().with_name(TODOS)
    if events.name != EVENTS or not database.is_file():
        return None
    with (
        suppress(sqlite3.Error),
        closing(sqlite3.connect(f"{database.as_uri()}?mode=ro", timeout=1, uri=True)) as opened,
    ):
        rows = opened.execute("SELECT title, status FROM todos LIMIT ?", [_MOST_TODOS])
        changes = (
            TaskChange(
                f"todo {n}", string(title), "completed" if status == "done" else string(status)
            )
            for n, (title, status) in enumerate(rows)
        )
        return TaskCall("", tuple(changes), replaces=True)
    return None
