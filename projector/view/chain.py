"""The earlier sessions that led to this one."""

from collections.abc import Sequence
from itertools import pairwise

from projector.base.paths import absolute, relative
from projector.base.text import joined
from projector.base.times import day_of
from projector.base.words import terms_of
from projector.extract.objective import states_work
from projector.model.bundle import Bundle, short_id
from projector.view.facts import Style
from projector.view.files import by_folder, changed_files, files_in_play
from projector.view.fit import WHOLE, Item, Rank, Section
from projector.view.story import describe, shorten

# Words that ask for more of the same, or for what ends any piece of work.
_CARRYING_ON = """
    ahead carry continue done finish go going keep last left next off ok okay open pick plan please
    proceed remaining rest resume start status step stopped task work working yes
    again earlier good great let now previous session sounds thanks
    changes check commit lint merge pr push run tests
    mach weiter bitte continua continuer sigue продолжай 继续 繼續 続けて 계속
"""


def carried_on(bundle: Bundle, earlier: Sequence[Bundle]) -> Sequence[Bundle]:
    """The last of `earlier` whose work went on, session after session, into `bundle`."""
    start = 0
    for position, (before, after) in enumerate(pairwise([*earlier, bundle]), 1):
        if not _goes_on_with(after, before):
            start = position
    return earlier[start:]


def _goes_on_with(later: Bundle, before: Bundle) -> bool:
    if before.header.session not in later.header.remounted:
        return True  # the person loaded it
    requests = [prompt.prompt for prompt in later.prompts if states_work(prompt)]
    earlier_words = terms_of(" ".join([before.header.objective, *(t.task for t in before.tasks)]))
    new_words = terms_of(" ".join(requests)) - terms_of(_CARRYING_ON) - earlier_words
    if all(word.isdigit() for word in new_words):
        return True
    changed = {absolute(path, before.header.cwd) for path in changed_files(before)}
    # Other work may well read the same files, so reading counts only where nothing was changed.
    touched = changed_files(later) or files_in_play(later)
    if any(absolute(path, later.header.cwd) in changed for path in touched):
        return True
    tasks = {task.task.lower() for task in before.tasks}
    if tasks.intersection(task.task.lower() for task in later.tasks):
        return True
    return any(task in request.lower() for task in tasks for request in requests)


def set_aside(earlier: Sequence[Bundle], carried: Sequence[Bundle]) -> Section:
    """One line for the session that came just before the work began."""
    others = earlier[: len(earlier) - len(carried)]
    items = []
    for other in others[-1:]:
        label = f"Before this, on other work: session {short_id(other.header.session)},"
        items.append(Item(other.header.objective, {Rank.CONTEXT: 80}, label))
    return Section("Earlier sessions", items)


def earlier_sections(bundle: Bundle, carried: Sequence[Bundle], style: Style) -> list[Section]:
    """The sessions themselves, their files, and the person's words in them."""
    sessions, paths, words = [], [], []
    for age, each in zip(range(len(carried), 0, -1), carried, strict=True):
        about, name = each.header, short_id(each.header.session)
        plan = f"plan: {about.plan} {about.plan_file}" if about.plan else ""
        text = joined("; ", about.objective, plan, about.pr)
        label = f"{name}, {day_of(about.started)}:"
        sessions.append(Item(text, {Rank.WORK: 300}, label, noun="earlier session", age=age))
        for path in changed_files(each):
            paths.append(relative(absolute(path, about.cwd), bundle.header.cwd))
        for prompt in each.prompts:
            is_after_the_fork = bundle.header.source == "fork" and prompt.ts > bundle.header.ts
            if not prompt.rewound and not is_after_the_fork:
                label = joined(" ", name, describe(prompt, style)) + ":"
                wants = {Rank.WHOLE_WORDS: 160, Rank.DETAIL: WHOLE}
                words.append(Item(prompt.prompt, wants, label, shorten, "earlier prompt", age=age))
    files = by_folder(list(dict.fromkeys(paths)), Rank.CONTEXT, noun="earlier file")
    return [
        Section("Earlier sessions that this one carried on from", sessions),
        Section("Files changed in the earlier sessions", files),
        Section("What the person said in the earlier sessions", words),
    ]
