"""The private, per-user cache that makes a store searchable. Deleting it loses nothing.

It has two shelves: what the bundles say, and what only transcripts say. They are apart so that a
transcript's words can be wiped, bytes and all, without rewriting the far larger rest.
"""

import hashlib
import json
import os
import re
import sqlite3
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import NamedTuple

from projector import agents
from projector.agents.lookup import transcripts
from projector.bundle.model import Header
from projector.errors import ProjectorError
from projector.search.documents import Source, lines_in, packed, quoted_lines, stored_lines
from projector.sessions.labels import label_of
from projector.sessions.reading import Reading, reading_of
from projector.store.store import Store
from projector.version import __version__
from projector.words import joined_words, unmarked, words_of

STORED, QUOTED = "stored", "quoted"
# The columns of each shelf's index, in order, by what they take.
COLUMNS = (
    {Source.ABOUT},
    {Source.PERSON, Source.REMARK},
    {Source.AGENT, Source.TASK, Source.CHANGED},
    {Source.CALL, Source.READ, Source.REWOUND, Source.COMMAND},
)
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
        id INTEGER PRIMARY KEY, session TEXT UNIQUE, bundle_mark TEXT, transcript_mark TEXT,
        transcript TEXT, start TEXT, end TEXT, branch TEXT, agent TEXT, label TEXT, header TEXT
    );
    {_SHELF.format(STORED)}
    {_SHELF.format(QUOTED)}
"""
_SESSIONS_A_COMMIT = 200

Progress = Callable[[list[str]], Iterable[str]]
Read = Callable[[str], Reading]  # of a session, by a caller that may have read it already


class Entry(NamedTuple):
    id: int
    session: str
    start: str
    end: str
    branch: str
    agent: str


class Cache:
    def __init__(self, store: Store, database: sqlite3.Connection, read: Read | None) -> None:
        """Refuses one that was made by another release, or under other settings."""
        self.store = store
        self._read = read or (lambda session: reading_of(store.read(session), store))
        self.db = database
        self._quotes = store.settings.replies
        self._kept = {session: _mark(file) for session, file in store.notes_files().items()}
        self._transcripts: dict[str, str] | None = None  # their revisions, by session
        self.db.executescript(_SCHEMA)
        patterns = [pattern.pattern for pattern in store.gate.patterns]  # which may spell a secret
        rules = hashlib.sha256(ascii((__version__, patterns, self._quotes)).encode()).hexdigest()
        recorded = self.db.execute("SELECT rules FROM rules").fetchone()
        if recorded is None:
            with self.db:
                self.db.execute("INSERT INTO rules VALUES (?)", [rules])
        elif recorded[0] != rules:
            raise sqlite3.DatabaseError("made under other rules")

    def update(self, progress: Progress) -> None:
        marks = {session: _mark(file) for session, file in self.store.files().items()}
        rows = self.db.execute(
            "SELECT session, bundle_mark, transcript_mark, agent, transcript FROM sessions"
        )
        waiting, removed = set(marks), []
        for session, bundle_mark, transcript_mark, agent, hint in rows.fetchall():
            if session not in marks:
                removed.append(session)
            elif (bundle_mark, transcript_mark) == (
                marks[session],
                self._revision(session, agent, hint),
            ):
                waiting.remove(session)
        with self.db:
            wiped = set().union(*map(self._remove, [*removed, *waiting]))
            # Until its index is rewritten, a shelf still has the words of what was removed.
            for shelf in wiped if removed else wiped - {STORED}:
                self.db.execute(f"INSERT INTO {shelf}_words({shelf}_words) VALUES ('optimize')")
        with self.db:
            for number, session in enumerate(progress(sorted(waiting)), 1):
                with suppress(ProjectorError):  # which `doctor` reports
                    self._add(session, marks[session])
                if number % _SESSIONS_A_COMMIT == 0:
                    self.db.commit()

    def entries(self) -> list[Entry]:
        rows = self.db.execute("SELECT id, session, start, end, branch, agent FROM sessions")
        return list(map(Entry._make, rows))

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

    def _revision(self, session: str, agent: str, hint: str) -> str:
        """Of the session's transcript and its kept notes. Empty if there is nothing to quote."""
        if not self._quotes:
            return ""
        return self._kept.get(session, "") + self._transcript_revision(session, agent, hint)

    def _transcript_revision(self, session: str, agent: str, hint: str) -> str:
        with suppress(OSError, ProjectorError):
            return agents.called(agent).places().transcript_at(Path(hint)).revision
        if self._transcripts is None:
            self._transcripts = {each.session: each.revision for each in transcripts()}
        return self._transcripts.get(session, "")

    def _add(self, session: str, bundle_mark: str) -> None:
        header = self.store.read(session, header_only=True).header
        transcript_mark = self._revision(session, agents.name_in(header), header.transcript)
        bundle, notes = self._read(session) if transcript_mark else (self.store.read(session), None)
        header, quoted = bundle.header, quoted_lines(bundle, notes) if notes else []
        marks = (session, bundle_mark, transcript_mark, header.transcript)
        listed = (header.ts, header.end or header.ts, header.branch, agents.name_in(header))
        fields = {name: value for name, value in asdict(header).items() if value}
        row = (*marks, *listed, label_of(header, bundle.entries), json.dumps(fields))
        added = self.db.execute("INSERT INTO sessions VALUES (NULL,?,?,?,?,?,?,?,?,?,?)", row)
        for shelf, lines in ((STORED, stored_lines(bundle)), (QUOTED, quoted)):
            if lines:
                document = packed(lines)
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
        lines = lines_in(document)
        texts = [
            unmarked("\n".join(each.text for each in lines if each.source in own))
            for own in COLUMNS
        ]
        columns = [" ".join([*words_of(text), *joined_words(text)]) for text in texts]
        self.db.execute(
            f"INSERT INTO {shelf}_words ({shelf}_words, rowid, about, person, work, calls) "
            "VALUES (?, ?, ?, ?, ?, ?)",
            [command, entry_id, *columns],
        )


def _mark(file: os.stat_result) -> str:
    return f"{file.st_mtime_ns} {file.st_size}"
