"""Which edit wrote a line, by the fingerprints in the notes."""

from collections.abc import Sequence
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
                row = (
                    number,
                    prompt.ts,
                    prompt.line,
                    step.ts,
                    edit.path,
                    opened.header.cwd,
                    step.fingerprints,
                )
                self.db.execute("INSERT INTO edits VALUES (?, ?, ?, ?, ?, ?, ?)", row)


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
        found = []
        for session, number in cache.numbers().items():
            rows = cache.db.execute("SELECT * FROM edits WHERE number = ?", [number])
            for _, ts, line, time, path, cwd, prints in rows if session in sessions else ():
                for name, file in zip(names, files, strict=True):
                    if path.endswith(name) and is_that_file(path, file, cwd):
                        found.append(
                            Written(
                                session,
                                ts,
                                line,
                                parse_time(time),
                                file,
                                frozenset(each_of(prints)),
                            )
                        )
        return found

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
        if prints.count(own) > 1:
            candidates = [edit for edit in candidates if edit.fingerprints & (set(near) - {own})]
    else:
        above = [each for each in prints[max(0, number - _NEAR) : number] if each][-1:]
        below = [each for each in prints[number : number + _NEAR] if each][:1]
        candidates = [
            edit for edit in earlier if edit.fingerprints.issuperset(above + below) and near
        ]
        candidates = candidates or [
            edit for edit in earlier if above and above[0] in edit.fingerprints
        ]
    if own and prints.count(own) == 1:
        return max(candidates, key=lambda edit: edit.time, default=None)
    return max(
        candidates,
        key=lambda edit: (len(edit.fingerprints.intersection(near)), edit.time),
        default=None,
    )


def writers_of(attribution: Attribution, commit: git.Commit, progress: Progress) -> list[Written]:
    """For each session that wrote much of what the commit added, its edit with the most of that."""
    added = {
        file: set(map(fingerprint, lines)) - {""}
        for file, lines in attribution.repository.added_by(commit.id).items()
    }
    edits = edits_with_lines(
        attribution, list(added)[:100], commit.authored - OLDEST, commit.committed, progress
    )
    shared = {
        edit: edit.fingerprints & added[edit.file]
        for edit in edits
        if edit.time <= commit.committed + _SKEW
    }
    by_session: dict[str, set[tuple[str, str]]] = {}
    for edit, prints in shared.items():
        by_session.setdefault(edit.session, set()).update((edit.file, each) for each in prints)
    least = max(1, _LEAST_SHARE * sum(map(len, added.values())))
    writers = [name for name in by_session if len(by_session[name]) >= least]
    writers.sort(key=lambda name: -len(by_session[name]))
    return [
        max((e for e in shared if e.session == name), key=lambda e: len(shared[e]))
        for name in writers
    ]


def origin_of(attribution: Attribution, edit: Written) -> Origin:
    session = attribution.session(edit.session)
    same = [turn for turn in session.turns if turn.prompt.ts == edit.prompt_time]
    turn = next(
        (each for each in same if each.prompt.line == edit.prompt_line), same[0] if same else None
    )
    return Origin(session, turn, How.LINES, has_the_file=True)
