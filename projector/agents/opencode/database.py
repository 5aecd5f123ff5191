"""OpenCode's database, opened in place and read-only.

It also holds logins, so nothing is selected but from the session tables, and it is never copied.
"""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from projector.agents.jsonl.fields import mapping, mappings, string, unpacked, whole
from projector.agents.jsonl.parse import Record
from projector.base.errors import ProjectorError

_TABLES = {1: "session", 2: "session_v2"}
_LAST_MESSAGE = {
    1: """SELECT id, time_updated,
            (SELECT count(*) || ' ' || max(time_updated) FROM part WHERE message_id = message.id)
          FROM message WHERE session_id = ? ORDER BY time_created DESC, id DESC LIMIT 1""",
    2: """SELECT id, time_updated, seq
          FROM session_message WHERE session_id = ? ORDER BY seq DESC LIMIT 1""",
}
_PATIENCE_SECONDS = 1


class SessionRow(NamedTuple):
    id: str
    directory: str
    updated: int  # milliseconds
    version: int


class Database:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._ask = connection.execute
        names = {name for (name,) in self._ask("SELECT name FROM sqlite_master")}
        self._versions = [version for version, table in _TABLES.items() if table in names]
        if not self._versions:
            raise sqlite3.DatabaseError("it has no table of sessions that we know")

    def sessions(self, only: str = "") -> list[SessionRow]:
        """A subagent's only by its id. Of one in both versions' tables, the copy that went on."""
        found: dict[str, SessionRow] = {}
        for version in self._versions:
            query = f"SELECT id, directory, time_updated FROM {_TABLES[version]}"
            query += " WHERE id = ?" if only else " WHERE parent_id IS NULL"
            for session, directory, updated in self._ask(query, [only] if only else []):
                row = SessionRow(string(session), string(directory), whole(updated), version)
                if row.id not in found or row.updated >= found[row.id].updated:
                    found[row.id] = row
        return list(found.values())

    def info(self, row: SessionRow) -> Record:
        """As an export has it."""
        found = self._ask(f"SELECT * FROM {_TABLES[row.version]} WHERE id = ?", [row.id])
        names = [column[0] for column in found.description]  # which differ between releases
        known = dict(zip(names, found.fetchone() or (), strict=False))
        return {
            "id": row.id,
            "directory": row.directory,
            "title": known.get("title"),
            "parentID": known.get("parent_id"),
            "permission": mappings(known.get("permission")),
            "revert": {"messageID": mapping(unpacked(known.get("revert"))).get("messageID")},
        }

    def last_change(self, row: SessionRow) -> tuple[int, str]:
        """Its time, and a mark of it. Rows change in place, but only while they are the last."""
        ids = [row.id, *self._children[row.version].get(row.id, ())]
        last = [self._ask(_LAST_MESSAGE[row.version], [id]).fetchone() or ("", 0) for id in ids]
        return max(row.updated, whole(last[0][1])), ascii((row, last, self.info(row)))

    @cached_property
    def _children(self) -> dict[int, dict[str, list[str]]]:
        """Each session's subagents, in each version's table."""
        children: dict[int, dict[str, list[str]]] = {version: {} for version in self._versions}
        for version, own in children.items():
            for parent, child in self._ask(f"SELECT parent_id, id FROM {_TABLES[version]}"):
                own.setdefault(parent, []).append(child)
        return children

    def is_mid_turn(self, row: SessionRow) -> bool:
        query = "SELECT data FROM message WHERE session_id = ? ORDER BY time_created DESC, id DESC"
        last = self._ask(f"{query} LIMIT 1", [row.id]).fetchone() if row.version == 1 else None
        return last is not None and "completed" not in mapping(_data(last).get("time"))

    def messages(self, row: SessionRow) -> Iterator[Record]:
        """As an export has them."""
        if row.version == 2:
            query = "SELECT data, id, type FROM session_message WHERE session_id = ? ORDER BY seq"
            for each in self._ask(query, [row.id]):
                yield _data(each) | {"id": each[1], "type": each[2]}
            return
        query = "SELECT data, id FROM message WHERE session_id = ? ORDER BY time_created, id"
        for each in self._ask(query, [row.id]):
            parts = self._ask("SELECT data FROM part WHERE message_id = ? ORDER BY id", [each[1]])
            yield {"info": _data(each) | {"id": each[1]}, "parts": [*map(_data, parts)]}


def _data(row: tuple[object, ...]) -> Record:
    return mapping(unpacked(row[0]))


@contextmanager
def reading(path: Path) -> Iterator[Database]:
    """All that is read within is of one moment."""
    try:
        address = f"{path.absolute().as_uri()}?mode=ro"
        # SQLite can't make the log's files in a sandbox. With no log, nothing is being written.
        if not os.access(path.parent, os.W_OK) and not os.path.exists(f"{path}-wal"):
            address += "&immutable=1"
        with closing(sqlite3.connect(address, timeout=_PATIENCE_SECONDS, uri=True)) as connection:
            connection.text_factory = lambda data: data.decode("utf-8", "replace")
            connection.execute("BEGIN")
            yield Database(connection)
    except sqlite3.Error as error:
        raise ProjectorError(f"OpenCode's database {path} can't be read: {error}") from None
