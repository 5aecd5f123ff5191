"""One view of a branch: the state from its last session, and the story of them all."""

from collections.abc import Callable, Mapping, Sequence

from projector.agents import title_in
from projector.base.paths import absolute, relative
from projector.base.text import joined, plural
from projector.base.times import day_of
from projector.model.edits import Fate
from projector.model.notes import Message
from projector.view import state
from projector.view.checks import checks_section
from projector.view.facts import Facts, OnABranch, Style
from projector.view.files import by_folder, changed_files, fates_of
from projector.view.fit import WHOLE, Item, Rank, Section
from projector.view.milestones import state_of_the_work
from projector.view.render import closing_of, framed, state_sections
from projector.view.story import story

_FILES_FIRST = 25
_LATEST_PROMPTS = 40
_ONLY_OF_THE_LAST = (Rank.RECENT_WORDS, Rank.CONTEXT)


def render_branch(
    parts: Sequence[OnABranch], facts: Facts, style: Style, fits: Callable[[str], bool]
) -> str:
    """`facts` are those of the last part, with the others' bundles as its earlier ones."""
    last = parts[-1]
    style = style._replace(session=last.name)
    # An edit that was made here may have been committed in a turn on another branch.
    fates = fates_of(last.whole, facts.worktree)
    fates = {path: fates[path] for path in last.session.work.last_edits if path in fates}
    sections = [_identity(parts, facts, style, fates)]
    if style.standalone:  # it reads as the description of a pull request
        sections += [_commits(parts), checks_section(last.session, style)]
        sections += [state.open_tasks(last.session.bundle, facts.earlier)]
        sections += _stories(parts, style, None)
    else:
        sections += state_sections(facts, style, facts.earlier, fates)
        sections += [_earlier_files(parts), *_stories(parts, style, closing_of(facts))]
    return framed(sections, facts, style, fits, facts.earlier)


def _commits(parts: Sequence[OnABranch]) -> Section:
    commits = [c for part in parts for c in part.session.work.standing if not c.folder]
    texts = dict.fromkeys(joined(" ", commit.id, commit.subject) for commit in commits)
    items = [Item(text, {Rank.WORK: WHOLE}, noun="commit") for text in texts if text]
    return Section("Commits", items)


def _identity(
    parts: Sequence[OnABranch], facts: Facts, style: Style, fates: Mapping[str, Fate]
) -> Section:
    last = parts[-1]
    by_start = sorted((part.session.bundle for part in parts), key=lambda bundle: bundle.header.ts)
    first = next((bundle for bundle in by_start if bundle.header.objective), last.session.bundle)
    earlier = [] if first is last.session.bundle else [first]
    work = state_of_the_work(last.session, fates, facts.worktree)
    items = state.identity(facts, earlier, style, work).items
    scope = f"only {last.name} on this branch."
    if len(parts) > 1:
        scope = f"{len(parts)} on this branch, from {day_of(by_start[0].header.started)}."
        scope += f" The state is that of the last, {last.name}."
    if last.session.bundle.prompts[-1] is not last.whole.bundle.prompts[-1]:
        scope += " That session then went on with turns on another branch."
    items.append(Item(scope, {Rank.IDENTITY: WHOLE}, "Sessions:"))
    linking = [part for part in parts if part.session.header.pr]
    linking = [part for part in linking if not part.session.header.pr_branch]
    if linking and not last.session.header.pr:
        label = f"Last pull request (in session {linking[-1].name}):"
        items.append(Item(linking[-1].session.header.pr, {Rank.STATE: 400}, label))
    return Section("", items)


def _earlier_files(parts: Sequence[OnABranch]) -> Section:
    last = parts[-1].session.bundle
    paths = []
    for part in parts[:-1]:
        cwd = part.session.header.cwd
        for path in changed_files(part.session.bundle):
            paths.append(relative(absolute(path, cwd), last.header.cwd))
    shown = set(changed_files(last))
    others = [path for path in dict.fromkeys(reversed(paths)) if path not in shown][::-1]
    items = by_folder(others[-_FILES_FIRST:], Rank.CONTEXT, noun="earlier file")
    items += by_folder(others[:-_FILES_FIRST], Rank.DETAIL, noun="earlier file")
    return Section("Other files changed, in the earlier sessions", items)


def _stories(parts: Sequence[OnABranch], style: Style, closing: Message | None) -> list[Section]:
    sections: list[Section] = []
    later_prompts = 0
    for part in reversed(parts):
        is_last = part is parts[-1]
        own = style._replace(session=part.name)
        items = story(part.session, own, closing if is_last else None).items
        if style.standalone:
            items = [item for item in items if item.noun != "commit"]
        for item in items:
            if item.noun == "commit":  # which a reviewer needs as much as the findings
                item.wants[Rank.KEY_FINDINGS] = WHOLE
        if not is_last:
            _set_back(items, later_prompts)
            _thin_out(items)
        later_prompts += len(part.session.bundle.prompts)
        sections.insert(0, Section(_heading(part), items))
    return sections


def _set_back(items: list[Item], later_prompts: int) -> None:
    """An earlier session's last words are not the branch's."""
    for item in items:
        if item.noun == "prompt":
            item.age += later_prompts
        if item.noun == "prompt" or item.place is not None:
            for rank in _ONLY_OF_THE_LAST:
                if width := item.wants.pop(rank, 0):
                    longer = item.wants.get(Rank.LONGER_WORDS, 0)
                    item.wants[Rank.LONGER_WORDS] = max(width, longer)


def _thin_out(items: list[Item]) -> None:
    """On a long branch, old prompts would leave no room for findings. A session's first stays."""
    first, *prompts = [item for item in items if item.noun == "prompt"]
    if first.age > _LATEST_PROMPTS:
        for item in items:
            if Rank.CONTEXT in item.wants:
                item.wants[Rank.FINDINGS] = item.wants.pop(Rank.CONTEXT)
    first.age = min(first.age, _LATEST_PROMPTS)
    old = [item for item in prompts if item.age > _LATEST_PROMPTS]
    for item in old:
        item.wants[Rank.FINDINGS] = item.wants.pop(Rank.EVERY_PROMPT)
        item.wants.pop(Rank.LONGER_WORDS, None)
    if old:  # what is nested would seem to answer the last prompt that is shown
        for item in items:
            item.is_nested = False


def _heading(part: OnABranch) -> str:
    header = part.session.header
    kept, total = len(part.session.bundle.prompts), len(part.whole.bundle.prompts)
    share = f"{kept} of its {plural(total, 'prompt')}" if kept < total else ""
    return joined(
        ", ", f"The story of session {part.name}", title_in(header), state.time_span(header), share
    )
