"""From a question to its answer, for `recall` and the Python API."""

from collections.abc import Sequence

from projector.base.errors import ProjectorError
from projector.base.tokens import TokenCounter
from projector.project.catalog import short_ids
from projector.project.choose import located
from projector.project.project import Project
from projector.project.shelves import Progress, shelves_of
from projector.search.answers import Recalled, written
from projector.search.recall import Question, answer
from projector.store.store import Store
from projector.view.gather import Room

BUDGET = 1000


def recall(
    stores: Sequence[Store],
    question: Question,
    budget: int = BUDGET,
    only_here: bool = False,  # neither other stores nor the agents' folders are looked in
    progress: Progress = iter,
) -> Recalled:
    if not question.words.strip():
        raise ProjectorError("the question is empty")
    counter = TokenCounter()
    if question.session:
        fresh, session = located(Project(stores[0], counter), question.session, only_here)
        stores, question = [fresh.store], question._replace(session=session)
    shelves = shelves_of(stores, not only_here, progress)
    found = answer(shelves, question, progress)
    found = found._replace(absent=[*map(stores[0].gate.mask, found.absent)])
    ids = short_ids({session for each in shelves for session in each.sessions()})
    return written(found, ids, lambda text: Room(budget).holds(text, counter))
