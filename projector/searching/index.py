"""The cache that makes a project searchable: its texts, and their words at four sizes."""

from collections import defaultdict
from collections.abc import Callable, Collection
from functools import cached_property, lru_cache
from typing import TypeVar

from projector import agents
from projector.agents.lookup import compactions_in, find_transcript
from projector.base.text import Progress, one_line
from projector.base.words import for_an_index
from projector.projects.cache import Cache, consult
from projector.projects.project import Project
from projector.searching.texts import Source, Text, passages_of, texts_of

_WORDS = """
    CREATE VIRTUAL TABLE IF NOT EXISTS {} USING fts5(
        {}, content='', tokenize="porter unicode61 remove_diacritics 1 categories 'L* N* Co M*'"
    );
"""
_TABLES = {
    "passages": "words",
    "messages": "words",
    "turns": "words",
    "wholes": "about, person, work, calls",
}
_COLUMNS = {Source.ABOUT: 0, Source.PERSON: 1, Source.AGENT: 2, Source.PLAN: 2, Source.TASK: 2}
# A row's id holds its session's number, then its text's or its turn's, and then its passage's.
A_TEXT = 1 << 12
A_SESSION = 1 << 32

Answer = TypeVar("Answer")


class Index(Cache):
    NAME = "search"
    SCHEMA = """
        CREATE TABLE IF NOT EXISTS texts (
            id INTEGER PRIMARY KEY, source TEXT, text TEXT, pointer INT, turn INT, ends_turn INT
        );
    """ + "".join(_WORDS.format(*each) for each in _TABLES.items())

    _has_lost_words = False

    @cached_property
    def _asking(self) -> dict[str, int]:
        return _asking()

    def revision(self, session: str) -> str:
        if session in self._asking:  # so its transcript is not read each time that it grows
            return f"asking, after {self._asking[session]} compactions"
        return super().revision(session)

    def fill(self, number: int, session: str | None) -> None:
        new = []
        if session:
            opened = self.project.open(session)
            new = texts_of(
                opened.before_its_last_compaction() if session in self._asking else opened
            )
        first = number * A_SESSION
        old = list(self.texts(first, first + A_SESSION).values())
        self._has_lost_words |= bool({each.text for each in old} - {each.text for each in new})
        if old:
            self._index("delete", first, old)
            self.db.execute(
                "DELETE FROM texts WHERE id >= ? AND id < ?", [first, first + A_SESSION]
            )
        if new:
            rows = [(first + place * A_TEXT, *text) for place, text in enumerate(new)]
            self.db.executemany("INSERT INTO texts VALUES (?, ?, ?, ?, ?, ?)", rows)
            self._index(None, first, new)

    def wipe(self) -> None:
        """Until it is rewritten, an index still has the words of what was taken out."""
        for table in _TABLES if self._has_lost_words else ():
            self.db.execute(f"INSERT INTO {table} ({table}) VALUES ('optimize')")
        self._has_lost_words = False

    def texts(self, start: int, end: int) -> dict[int, Text]:
        """By their ids."""
        rows = self.db.execute("SELECT * FROM texts WHERE id >= ? AND id < ?", [start, end])
        return {
            id: Text(Source(source), text, pointer, turn, bool(ends))
            for id, source, text, pointer, turn, ends in rows
        }

    def text_at(self, id: int) -> Text:
        """That has this passage."""
        start = id - id % A_TEXT
        return self.texts(start, start + 1)[start]

    def matching(
        self, table: str, query: str, most: int = -1, among: Collection[int] | None = None
    ) -> dict[int, float]:
        """The best rows of these sessions, each with its share of the best score."""
        weights = ", 4, 3, 1, 0.3" if table == "wholes" else ""
        only = "" if among is None else f"AND rowid / {A_SESSION} IN ({','.join(map(str, among))})"
        select = f"SELECT rowid, bm25({table}{weights}) FROM {table} WHERE {table} MATCH ? {only}"
        rows = self.db.execute(f"{select} ORDER BY 2 LIMIT ?", [query, most]).fetchall()
        return {id: score / rows[0][1] for id, score in rows}

    def sessions_with(self, query: str) -> set[int]:
        rows = self.db.execute("SELECT rowid FROM wholes WHERE wholes MATCH ?", [query])
        return {id // A_SESSION for (id,) in rows}

    def sessions_holding(self, pieces: list[str]) -> set[int]:
        """Those that have all of these in one text, also inside a word. It looks at every text."""
        tests = " AND ".join(["instr(lower(text), ?)"] * len(pieces[:8]))
        rows = self.db.execute(
            f"SELECT id FROM texts WHERE {tests}", [each.lower() for each in pieces[:8]]
        )
        return {id // A_SESSION for (id,) in rows}

    def _index(self, command: str | None, first: int, texts: list[Text]) -> None:
        rows: dict[str, dict[int, list[str]]] = {name: defaultdict(list) for name in _TABLES}
        for place, text in enumerate(texts):
            id = first + place * A_TEXT
            for number, passage in enumerate(passages_of(text.text)[:A_TEXT]):
                words = _words_in(passage)
                if text.source not in (Source.ABOUT, Source.READ):  # which answer no question
                    rows["passages"][id + number].append(words)
                if text.is_said:
                    rows["messages"][id].append(words)
                rows["turns"][first + text.turn].append(words)
                rows["wholes"][_COLUMNS.get(text.source, 3)].append(words)
        columns = [" ".join(rows["wholes"][column]) for column in range(4)]
        self.db.execute(
            f"INSERT INTO wholes (wholes, rowid, {_TABLES['wholes']}) VALUES (?, ?, ?, ?, ?, ?)",
            [command, first, *columns],
        )
        for table in ("passages", "messages", "turns"):
            values = [(command, id, " ".join(words)) for id, words in sorted(rows[table].items())]
            self.db.executemany(
                f"INSERT INTO {table} ({table}, rowid, words) VALUES (?, ?, ?)", values
            )


@lru_cache(16_384)
def _words_in(passage: str) -> str:
    return for_an_index(one_line(passage))


def _asking() -> dict[str, int]:
    """Each such session's compactions. It still has all since the last in its window."""
    return {each: compactions_in(find_transcript(each)) for each in agents.asking() - {""}}


def ask_index(project: Project, ask: Callable[[Index], Answer], progress: Progress) -> Answer:
    hidden = {session for session, count in _asking().items() if not count}
    return consult(project, Index, project.ids() - hidden, ask, progress)
