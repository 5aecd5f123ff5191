"""`search`: sessions, found by words, by a commit or by a file."""

import re
import shlex
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import islice, takewhile
from pathlib import Path
from typing import NamedTuple

from projector import agents
from projector.base import git
from projector.base.checkouts import is_same_folder
from projector.base.errors import ProjectorError
from projector.base.text import ELLIPSIS, Progress, keep_start, one_line
from projector.base.times import EARLIEST
from projector.base.words import folded
from projector.history.origins import Attribution, How
from projector.history.why import origins_of
from projector.model.bundle import Header
from projector.projects.listing import as_fields
from projector.projects.project import Project
from projector.projects.selection import Selection
from projector.searching.files import FileQuery, prompts_behind, story_of
from projector.searching.index import A_SESSION, Index, ask_index
from projector.searching.ranking import Query, admitted
from projector.searching.texts import Source, Text

_COMMIT_ID = r"\^?([0-9a-f]{7,64})"  # `git blame` marks a first commit with ^
_SNIPPET_CHARS = 100
_SURE = 1000.0


class Search(NamedTuple):
    words: str = ""
    file: str = ""
    near: bool = True  # whether a session may lack a word
    selection: Selection = Selection()
    most_lines: int = 3


class Hit(NamedTuple):
    project: Project
    header: Header
    score: float
    is_near: bool  # a word is missing, or was guessed
    lines: list[Text]
    stems: Sequence[str] = ()  # of the words, the rarest first. With none, the lines tell a story

    @property
    def label(self) -> str:
        return self.project.label(self.header)


def find(projects: Sequence[Project], search: Search, progress: Progress = iter) -> list[Hit]:
    """The best first, and of equals the latest."""
    hits: dict[str, Hit] = {}
    for project in projects:
        for hit in _hits_in(project, search, progress):
            if search.near or not hit.is_near:
                hits.setdefault(hit.header.session, hit)
    ordered = sorted(hits.values(), key=lambda hit: (hit.score, hit.header.ended), reverse=True)
    return ordered[: search.selection.most]


def _hits_in(project: Project, search: Search, progress: Progress) -> list[Hit]:
    def by_words(asked: Search) -> list[Hit]:
        return ask_index(project, partial(_by_words, search=asked), progress)

    if not search.file:
        return [*_by_commit(project, search), *by_words(search)] if search.words else []
    among = project.ids() - agents.asking()
    if search.words:
        exactly = search._replace(near=False, selection=search.selection._replace(most=None))
        among = {hit.header.session for hit in by_words(exactly)}
    return list(islice(_by_file(project, search, among), search.selection.most))


def _by_words(index: Index, search: Search) -> list[Hit]:
    among = admitted(index, search.selection)
    query, names = Query(index, search.words, among), {n: id for id, n in index.numbers().items()}
    scores, exact = query.sessions(), query.exact_sessions()
    stems = [term.stem for term in sorted(query.terms, key=lambda term: len(term.sessions))]
    if not exact:  # the index knows only whole words
        holding = index.sessions_holding(search.words.split())
        exact = holding if among is None else holding.intersection(among)
        scores |= {number: scores.get(number, 0) + _SURE / 10 for number in exact}
        stems = [*folded(search.words).split(), *stems] if exact else stems
    ends = {span.id: span.end for span in index.project.spans()}
    # Rounded, so that the latest wins among sessions that differ only by a hair.
    ranked = [
        (float(f"{scores[n]:.2g}"), ends.get(names[n], EARLIEST), n)
        for n in scores
        if search.near or n in exact
    ]
    hits = []
    for score, _, number in sorted(ranked, reverse=True)[: search.selection.most]:
        if header := index.project.header(names[number]):
            texts = index.texts(number * A_SESSION, (number + 1) * A_SESSION).values()
            lines = _best_lines(texts, stems, search.most_lines)
            hits.append(Hit(index.project, header, score, number not in exact, lines, stems))
    return hits


def _best_lines(texts: Iterable[Text], stems: Sequence[str], most: int) -> list[Text]:
    def worth(text: Text) -> float:
        lowered = folded(text.text)
        held = sum(1 + 1 / place for place, stem in enumerate(stems, 1) if stem in lowered)
        return held * (1 if text.source is Source.PERSON else 0.6 + text.weight / 6)

    weighed = sorted(((worth(text), text) for text in texts), key=lambda each: -each[0])
    distinct: dict[str, Text] = {}  # the objective repeats a prompt
    for value, text in weighed:
        if value:
            distinct.setdefault(text.text[:40], text)
    return list(distinct.values())[:most]


def _by_commit(project: Project, search: Search) -> Iterator[Hit]:
    """As `why` tells it. Without git, only an id that a session printed is known."""
    wanted = re.fullmatch(_COMMIT_ID, search.words.lower())
    if not wanted:
        return
    store = project.store
    repository = git.Repository(store.project or store.folder, store.gate.mask)
    attribution = Attribution(project, repository)
    commit = repository.commit_at(wanted[1]) if store.project else None
    origins = origins_of(attribution, commit) if commit else attribution.of_an_id(wanted[1])
    for place, origin in enumerate(origins):
        if search.selection.admits_header(origin.session.header):
            lines = [Text(Source.COMMIT, wanted[1]), *prompts_behind(origin.session, origin.turn)]
            yield Hit(project, origin.session.header, _SURE - place, origin.how is How.FILES, lines)


def _by_file(project: Project, search: Search, among: set[str]) -> Iterator[Hit]:
    """Those that changed it, the latest first, and then those that only read it."""
    query, readers = FileQuery(search.file), []
    for header in project.headers(search.selection._replace(most=None)):
        if header.session in among and project.mentions(header.session, query.needle):
            with suppress(ProjectorError):
                lines = story_of(project.stored(header.session), query, project.store.project)
                if lines and lines[0].source is Source.READ:
                    readers.append(Hit(project, header, 0, False, lines))
                elif lines:
                    yield Hit(project, header, 1, False, lines)
    yield from readers


def fields_of(hit: Hit) -> dict[str, object]:
    """For `--json` and the Python API."""
    first = hit.lines[0] if hit.lines else Text(Source.ABOUT, hit.label)
    match, story = snippet(first.text, hit.stems, _SNIPPET_CHARS), []
    if not hit.stems:
        match = f"{first.source} {first.text}"
        story = list(takewhile(lambda each: each.source is not Source.CHANGED, hit.lines[1:]))
    prompts = [line for line in story if line.source is Source.PERSON]
    commits = [line.text for line in (first, *story) if line.source is Source.COMMIT]
    return as_fields(hit.header, hit.project.store_of(hit.header.session)) | {
        "match": match,
        "line": (prompts or [first])[-1].pointer or None,
        "near": hit.is_near,
        "prompt": prompts[-1].text if prompts else None,
        "request": prompts[0].text if prompts[1:] else None,
        "commit": commits[0] if commits else None,
        "resume": resume_line(hit) or None,
    }


def resume_line(hit: Hit) -> str:
    way = hit.project.way_to_resume(hit.header)
    if way is None:
        return ""
    command, folder = shlex.join(way[0]), way[1]
    if is_same_folder(folder, Path.cwd()):
        return command
    return hit.project.store.gate.mask(f"cd {shlex.quote(str(folder))} && {command}")


def snippet(text: str, stems: Sequence[str], width: int) -> str:
    """The part of `text` around its rarest match."""
    text = unicodedata.normalize("NFC", one_line(text))
    lowered = folded(text)  # about as long
    at = next((lowered.find(stem) for stem in stems if stem in lowered), 0)
    start = max(0, min(at - width // 4, len(text) - width + 1))
    return keep_start(ELLIPSIS + text[start:] if start else text, width)
