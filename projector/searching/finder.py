"""Run one search over some stores."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from projector.base import git
from projector.base.checkouts import root_of
from projector.base.text import Progress, one_line
from projector.base.times import parse_time
from projector.base.words import folded, unmarked
from projector.history.origins import BY_FILES, Record
from projector.model.bundle import Header
from projector.projects.names import label_of
from projector.projects.project import Project
from projector.projects.selection import Selection
from projector.searching import stories
from projector.searching.cache import QUOTED, STORED, Cache, Entry
from projector.searching.cachefile import consult
from projector.searching.documents import Line, Source
from projector.searching.matches import Needle, best_lines, stem_of
from projector.searching.ranking import Ranking, Score
from projector.store.store import Store

_SURE = Score(float("inf"), is_near=False)
_FOUND_INSIDE_A_WORD = Score(0, is_near=False)


class Search(NamedTuple):
    words: str = ""
    file: str = ""
    near: bool = True  # whether a session may lack a word
    selection: Selection = Selection()
    most_lines: int = 3


class Hit(NamedTuple):
    store: Store
    header: Header
    label: str
    score: Score
    lines: list[Line]
    needles: Sequence[Needle]
    is_story: bool  # the lines lead from a file or a commit to its prompt


class _Candidate(NamedTuple):
    score: Score
    entry: Entry
    story: list[Line] | None = None


def find(stores: Sequence[Project], search: Search, progress: Progress = iter) -> list[Hit]:
    """The best first, and of equals the latest."""
    hits = []
    for project in stores:
        found = consult(project, lambda cache: _hits(cache, search), progress)
        made = [] if search.file else _by_commit(project, search)
        sessions = {hit.header.session for hit in made}
        hits += [*made, *(hit for hit in found if hit.header.session not in sessions)]
    hits.sort(key=lambda hit: (hit.score.value, hit.header.end or hit.header.ts), reverse=True)
    return hits[: search.selection.most]


def _by_commit(project: Project, search: Search) -> list[Hit]:
    store, wanted = project.store, stories.commit_in(search.words)
    root = root_of(store.project) if store.project and wanted else None
    repository = git.Repository(root or Path(), store.gate.mask)
    commit = repository.commit_at(wanted) if root else None
    hits = []
    for origin in Record(project, repository).of_commit(commit) if commit else ():
        header, prompt, is_a_guess = origin.bundle.header, origin.prompt, origin.how == BY_FILES
        if search.selection.admits_header(header) and (search.near or not is_a_guess):
            lines = [Line(Source.COMMIT, 0, wanted)]
            lines += [Line(Source.PERSON, prompt.line, one_line(prompt.prompt))] if prompt else []
            label, score = (
                label_of(header, origin.bundle.entries),
                _SURE._replace(is_near=is_a_guess),
            )
            hits.append(Hit(store, header, label, score, lines, (), is_story=True))
    return hits


def _hits(cache: Cache, search: Search) -> list[Hit]:
    admits = search.selection.admits
    entries = {
        e.id: e
        for e in cache.entries()
        if admits(parse_time(e.start), parse_time(e.end), e.branch, e.agent)
    }
    needles: list[Needle] = []
    candidates = []
    if search.words:
        ranking = Ranking(cache, unmarked(search.words))
        needles = [Needle(stem_of(term.text), term.rarity) for term in ranking.terms]
        if not needles:
            needles += [Needle(word, 2) for word in folded(search.words).split()]
        candidates = _by_words(cache, search, entries, ranking.scores())
    if search.file:
        if search.words:
            entries = {each.entry.id: each.entry for each in candidates if not each.score.is_near}
        candidates = _by_file(cache, stories.FileQuery(search.file), entries)
    candidates = [each for each in candidates if search.near or not each.score.is_near]
    candidates.sort(key=lambda each: (each.score.value, each.entry.end), reverse=True)
    hits = []
    for score, entry, story in candidates[: search.selection.most]:
        lines = story or best_lines(_document(cache, entry), needles, search.most_lines)
        hits.append(Hit(cache.store, *cache.about(entry), score, lines, needles, bool(story)))
    return hits


def _by_words(
    cache: Cache, search: Search, entries: dict[int, Entry], scores: dict[int, Score]
) -> list[_Candidate]:
    commit, words = stories.commit_in(search.words), folded(search.words).split()
    found = {n: _Candidate(score, entries[n]) for n, score in scores.items() if n in entries}
    # The index knows whole words. Only a look at every text finds a part of one, or a commit.
    if commit or all(each.score.is_near for each in found.values()):
        for number, document in cache.stored_documents(
            commit[:7] or max(search.words.split(), key=len)
        ):
            if number not in entries:
                continue
            story = stories.story_of_commit(document, commit) if commit else []
            if story:
                found[number] = _Candidate(_SURE, entries[number], story)
            elif words and _has_all(document, words):
                score = scores.get(number, _FOUND_INSIDE_A_WORD)._replace(is_near=False)
                found[number] = _Candidate(score, entries[number])
    return list(found.values())


def _has_all(document: str, words: list[str]) -> bool:
    lowered = document.lower()
    return all(word in lowered or word in folded(document) for word in words)


def _by_file(cache: Cache, query: stories.FileQuery, entries: dict[int, Entry]) -> list[_Candidate]:
    found = []
    for number, document in cache.stored_documents(query.needle):
        if number in entries:
            header, _ = cache.about(entries[number])
            story = stories.story_of_file(document, query, header.cwd)
            if not story and cache.store.project and not os.path.isdir(header.cwd):  # renamed
                story = stories.story_of_file(document, query, str(cache.store.project))
            if story:
                score = Score(0 if story[0].source is Source.READ else 1, is_near=False)
                found.append(_Candidate(score, entries[number], story))
    return found


def _document(cache: Cache, entry: Entry) -> str:
    quoted = cache.document(QUOTED, entry.id)
    return f"{cache.document(STORED, entry.id)}\n{quoted}"
