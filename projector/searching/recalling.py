"""From a question to its answer, for `recall` and the Python API."""

from collections.abc import Sequence

from projector.base.budget import Budget
from projector.base.errors import ProjectorError
from projector.base.text import Progress
from projector.base.tokens import TokenCounter
from projector.projects.choose import located
from projector.projects.discover import synced
from projector.projects.names import short_ids
from projector.projects.project import Project
from projector.searching.answers import Recalled, written
from projector.searching.recall import Question, answer
from projector.store.store import Store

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
        project, session = located(Project(stores[0], counter), question.session, only_here)
        stores, question = [project.store], question._replace(session=session)
    projects = synced(stores, only_here, progress)
    found = answer(projects, question, progress)
    found = found._replace(absent=[*map(stores[0].gate.mask, found.absent)])
    ids = short_ids({session for each in projects for session in each.ids()})
    return written(found, ids, lambda text: Budget(budget).holds(text, counter))
