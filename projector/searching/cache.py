"""The private, per-user cache that makes a store searchable. Deleting it loses nothing.

It has two shelves: what the bundles say, and what only transcripts say. They are apart so that a
transcript's words can be wiped, bytes and all, without rewriting the far larger rest.
"""

import hashlib
import json
import re
import sqlite3
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import fields
from typing import NamedTuple

from projector import agents
from projector.agents.lookup import compactions_in, find_transcript
from projector.base.errors import ProjectorError
from projector.base.text import Progress
from projector.base.version import __version__
from projector.base.words import for_an_index
from projector.model.bundle import Header
from projector.model.session import Session
from projector.projects.names import label_of
from projector.projects.project import Project
from projector.searching.documents import Source, quoted_document, stored_document

STORED, QUOTED = "stored", "quoted"
# The columns of each shelf's index, in order, by what they take.
COLUMNS = (
    {Source.ABOUT},
    {Source.PERSON, Source.REMARK},
    {Source.AGENT, Source.TASK, Source.CHANGED, Source.PLAN},
    {Source.CALL, Source.READ, Source.REWOUND, Source.COMMAND, Source.REPORT, Source.EDIT},
)
_COLUMN_OF = {str(source): n for n, sources in enumerate(COLUMNS) for source in sources}
_SHELF = """
    CREATE TABLE IF NOT EXISTS {0} (id INTEGER PRIMARY KEY, document TEXT);
    CREATE VIRTUAL TABLE IF NOT EXISTS {0}_words USING fts5(
        about, person, work, calls, content='',
        tokenize="porter unicode61 remove_diacritics 1 categories 'L* N* Co M*'"
    );
"""
_SCHEMA = f"""
    PRAGMA secure_delete = ON;
    PRAGMA synchronous = NORMAL;
    PRAGMA temp_store = MEMORY;
    CREATE TABLE IF NOT EXISTS rules (rules TEXT);
    CREATE TABLE IF NOT EXISTS sessions (
        id INTEGER PRIMARY KEY, session TEXT UNIQUE, mark TEXT,
        transcript TEXT, start TEXT, end TEXT, branch TEXT, agent TEXT, label TEXT, header TEXT
    );
    {_SHELF.format(STORED)}
    {_SHELF.format(QUOTED)}
"""
_SECONDS_A_COMMIT = 2.0  # the most work that an interruption loses
_HEADER_FIELDS = [field.name for field in fields(Header)]


class Entry(NamedTuple):
    id: int
    session: str
    start: str
    end: str
    branch: str
    agent: str


class Cache:
    def __init__(self, project: Project, database: sqlite3.Connection) -> None:
        """Refuses one that was made by another release, or under other settings."""
        self.store = store = project.store
        self._project = project
        # The session that is asking still has all since its last compaction in its window.
        self._compactions = {
            session: compactions_in(find_transcript(session)) for session in agents.asking() - {""}
        }
        self._hidden = {session for session, count in self._compactions.items() if not count}
        self.db = database
        self.db.executescript(_SCHEMA)
        patterns = [pattern.pattern for pattern in store.gate.patterns]  # which may spell a secret
        made_under = (__version__, _SCHEMA, patterns, store.settings.replies)
        rules = hashlib.sha256(ascii(made_under).encode()).hexdigest()
        recorded = self.db.execute("SELECT rules FROM rules").fetchone()
        if recorded is None:
            with self.db:
                self.db.execute("INSERT INTO rules VALUES (?)", [rules])
        elif recorded[0] != rules:
            raise sqlite3.DatabaseError("made under other rules")

    def update(self, progress: Progress) -> None:
        sessions, hidden = self._project.ids(), self._hidden
        waiting, removed = sessions - hidden, []
        rows = self.db.execute("SELECT session, mark FROM sessions").fetchall()
        for session, mark in rows:
            if session not in sessions:
                removed.append(session)
            elif mark == self._mark(session):
                waiting.discard(session)
        with self.db:
            wiped = set().union(*map(self._remove, [*removed, *waiting]))
            # Until its index is rewritten, a shelf still has the words of what was removed.
            for shelf in wiped if removed else wiped - {STORED}:
                self.db.execute(f"INSERT INTO {shelf}_words({shelf}_words) VALUES ('optimize')")
        with self.db:
            committed = time.monotonic()
            for session in progress(sorted(waiting)):
                with suppress(ProjectorError):  # which `doctor` reports
                    self._add(self._project.open(session))
                if time.monotonic() - committed > _SECONDS_A_COMMIT:
                    self.db.commit()
                    committed = time.monotonic()

    def entries(self) -> list[Entry]:
        rows = self.db.execute("SELECT id, session, start, end, branch, agent FROM sessions")
        return [Entry._make(row) for row in rows if row[1] not in self._hidden]

    def about(self, entry: Entry) -> tuple[Header, str]:
        """The session's header, and its label."""
        query = "SELECT header, label FROM sessions WHERE id = ?"
        header, label = self.db.execute(query, [entry.id]).fetchone()
        return Header(**json.loads(header)), label

    def document(self, shelf: str, entry_id: int) -> str:
        row = self.db.execute(f"SELECT document FROM {shelf} WHERE id = ?", [entry_id]).fetchone()
        return str(row[0]) if row else ""

    def stored_documents(self, holding: str = "") -> Iterator[tuple[int, str]]:
        """At least those that hold this text in any case, which SQLite can tell only for ASCII."""
        longest = max(re.split(r"[^ -~]|[%_]", holding[:200]), key=len)
        query = f"SELECT id, document FROM {STORED} WHERE document LIKE ?"
        return iter(self.db.execute(query, [f"%{longest}%"]))

    def _mark(self, session: str) -> str:
        return f"{self._project.revision(session)} {self._compactions.get(session)}"

    def _add(self, session: Session) -> None:
        if session.id in self._compactions:
            session = session.before_its_last_compaction()
        header, bundle = session.header, session.bundle
        quoted = quoted_document(bundle, session.notes) if session.notes else ""
        listed = (header.ts, header.end or header.ts, header.branch, agents.name_in(header))
        known = {name: value for name in _HEADER_FIELDS if (value := getattr(header, name))}
        row = (
            header.session,
            self._mark(session.id),
            header.transcript,
            *listed,
            label_of(header, bundle.entries),
        )
        added = self.db.execute(
            "INSERT INTO sessions VALUES (NULL,?,?,?,?,?,?,?,?,?)", [*row, json.dumps(known)]
        )
        for shelf, document in ((STORED, stored_document(bundle)), (QUOTED, quoted)):
            if document:
                self.db.execute(f"INSERT INTO {shelf} VALUES (?, ?)", [added.lastrowid, document])
                self._index(shelf, None, added.lastrowid, document)

    def _remove(self, session: str) -> set[str]:
        """Returns the shelves that had it."""
        shelves = set()
        query = "SELECT id FROM sessions WHERE session = ?"
        for (entry_id,) in self.db.execute(query, [session]).fetchall():
            for shelf in (STORED, QUOTED):
                if document := self.document(shelf, entry_id):
                    self._index(shelf, "delete", entry_id, document)
                    self.db.execute(f"DELETE FROM {shelf} WHERE id = ?", [entry_id])
                    shelves.add(shelf)
            self.db.execute("DELETE FROM sessions WHERE id = ?", [entry_id])
        return shelves

    def _index(self, shelf: str, command: str | None, entry_id: int | None, document: str) -> None:
        texts: list[list[str]] = [[] for _ in COLUMNS]
        for row in document.split("\n"):
            if row[0] in _COLUMN_OF:
                texts[_COLUMN_OF[row[0]]].append(row.partition("\t")[2])
        columns = [for_an_index(" ".join(each)) for each in texts]
        self.db.execute(
            f"INSERT INTO {shelf}_words ({shelf}_words, rowid, about, person, work, calls) "
            "VALUES (?, ?, ?, ?, ?, ?)",
            [command, entry_id, *columns],
        )
