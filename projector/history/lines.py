"""Which edit wrote a line, by the fingerprints in the notes."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from itertools import islice
from typing import NamedTuple

from projector.base import git
from projector.base.text import Progress
from projector.base.times import parse_time
from projector.history.origins import OLDEST, Attribution, How, Origin, is_that_file
from projector.model.bundle import Prompt
from projector.model.edits import Fate
from projector.model.fingerprints import each_of, fingerprint
from projector.projects.cache import Cache, consult

_NEAR = 8  # lines, on each side
_SKEW = timedelta(seconds=120)
_MOST_SESSIONS = 200
_MOST_FILES = 100
_LEAST_SHARE = 0.3  # of a commit's lines, for one session to have written it


class Written(NamedTuple):
    """The lines of one edit."""

    session: str
    prompt_time: str  # of its turn
    prompt_line: int
    time: datetime
    file: str  # from the top of the checkout
    fingerprints: frozenset[str]


class _EditCache(Cache):
    NAME = "edits"
    SCHEMA = """
        CREATE TABLE IF NOT EXISTS edits (
            number INTEGER, prompt_time TEXT, prompt_line INTEGER, time TEXT, path TEXT, cwd TEXT,
            fingerprints TEXT
        );
        CREATE INDEX IF NOT EXISTS by_number ON edits (number);
    """

    def fill(self, number: int, session: str | None) -> None:
        self.db.execute("DELETE FROM edits WHERE number = ?", [number])
        if session is None:
            return
        opened = self.project.with_fingerprints(session)
        for edit in opened.work.edits:
            step, turn = edit.step, opened.turn_at(edit.step.line)
            if step.fingerprints and edit.fate is not Fate.UNDONE:
                prompt = turn.prompt if turn else Prompt()
                times, place = (prompt.ts, prompt.line, step.ts), (edit.path, opened.header.cwd)
                row = (number, *times, *place, step.fingerprints)
                self.db.execute("INSERT INTO edits VALUES (?, ?, ?, ?, ?, ?, ?)", row)

    def edits_of(self, session: str, files: Sequence[str]) -> Iterator[Written]:
        number = "SELECT number FROM sessions WHERE id = ?"
        rows = self.db.execute(f"SELECT * FROM edits WHERE number = ({number})", [session])
        for _, asked, line, time, path, cwd, fingerprints in rows:
            for file in files:
                if path.endswith(file.rpartition("/")[2]) and is_that_file(path, file, cwd):
                    prints = frozenset(each_of(fingerprints))
                    yield Written(session, asked, line, parse_time(time), file, prints)


def edits_with_lines(
    attribution: Attribution,
    files: Sequence[str],
    since: datetime,
    until: datetime,
    progress: Progress,
) -> list[Written]:
    """Those of these files, between these times."""
    files = list(dict.fromkeys(files))
    names = [file.rpartition("/")[2] for file in files]
    sessions = set(islice(attribution.mentioning(names, since, until), _MOST_SESSIONS))

    def ask(cache: _EditCache) -> list[Written]:
        return [edit for session in sorted(sessions) for edit in cache.edits_of(session, files)]

    return consult(attribution.project, _EditCache, sessions, ask, progress)


def writer_of(
    number: int, prints: list[str], edits: list[Written], until: datetime
) -> Written | None:
    """`prints` are those of all the file's lines, and `number` counts from 0.

    A line that could be anyone's goes by the nearest lines around it that tell.
    """
    near = [each for each in prints[max(0, number - _NEAR) : number + _NEAR + 1] if each]
    own = prints[number]
    earlier = [edit for edit in edits if edit.time <= until + _SKEW]
    if own:
        candidates = [edit for edit in earlier if own in edit.fingerprints]
        if prints.count(own) == 1:
            return max(candidates, key=lambda edit: edit.time, default=None)
        candidates = [edit for edit in candidates if edit.fingerprints & (set(near) - {own})]
    else:
        above = [each for each in prints[max(0, number - _NEAR) : number] if each][-1:]
        below = [each for each in prints[number : number + _NEAR] if each][:1]
        candidates = _having(above + below, earlier) or _having(above, earlier)

    def fit(edit: Written) -> tuple[int, datetime]:
        return len(edit.fingerprints.intersection(near)), edit.time

    return max(candidates, key=fit, default=None)


def _having(prints: list[str], edits: list[Written]) -> list[Written]:
    return [edit for edit in edits if prints and edit.fingerprints.issuperset(prints)]


def writers_of(attribution: Attribution, commit: git.Commit, progress: Progress) -> list[Written]:
    """For each session that wrote much of what the commit added, its edit with the most of that."""
    added: dict[str, set[str]] = {}
    for file, lines in attribution.repository.added_by(commit.id).items():
        added[file] = set(map(fingerprint, lines)) - {""}
    files, since = list(added)[:_MOST_FILES], commit.authored - OLDEST
    edits = edits_with_lines(attribution, files, since, commit.committed, progress)
    edits = [edit for edit in edits if edit.time <= commit.committed + _SKEW]
    edits.sort(key=lambda edit: -len(edit.fingerprints & added[edit.file]))
    best: dict[str, Written] = {}
    written: dict[str, set[tuple[str, str]]] = defaultdict(set)
    for edit in edits:
        best.setdefault(edit.session, edit)
        written[edit.session] |= {(edit.file, own) for own in edit.fingerprints & added[edit.file]}
    least = max(1, _LEAST_SHARE * sum(map(len, added.values())))
    writers = [edit for edit in best.values() if len(written[edit.session]) >= least]
    return sorted(writers, key=lambda edit: -len(written[edit.session]))


def origin_of(attribution: Attribution, edit: Written) -> Origin:
    session = attribution.session(edit.session)
    same = [turn for turn in session.turns if turn.prompt.ts == edit.prompt_time]
    same = [turn for turn in same if turn.prompt.line == edit.prompt_line] or same
    return Origin(session, same[0] if same else None, How.LINES, has_the_file=True)
