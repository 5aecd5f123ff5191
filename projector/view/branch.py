"""One view of a branch: the state from its last session, and the story of them all."""

from collections.abc import Callable, Sequence

from projector.agents import title_in
from projector.bundle.paths import absolute, relative
from projector.notes.model import Message
from projector.text import joined, plural
from projector.view import state
from projector.view.facts import Facts, Part, Style
from projector.view.files import by_folder, changed_files
from projector.view.fit import WHOLE, Item, Rank, Section
from projector.view.render import closing_of, framed, state_sections
from projector.view.steps import steps_of
from projector.view.story import story

_FILES_FIRST = 25
_ONLY_OF_THE_LAST = (Rank.RECENT_WORDS, Rank.CONTEXT)


def render_branch(
    parts: Sequence[Part], facts: Facts, style: Style, fits: Callable[[str], bool]
) -> str:
    """`facts` are those of the last part, with the others' bundles as its earlier ones."""
    last = parts[-1]
    style = style._replace(session=last.name)
    sections = [
        _identity(parts, facts, style),
        *state_sections(facts, style, steps_of(last.bundle, last.notes), facts.earlier),
        _earlier_files(parts),
        *_stories(parts, style, closing_of(facts)),
    ]
    return framed(sections, facts, style, fits, facts.earlier)


def _identity(parts: Sequence[Part], facts: Facts, style: Style) -> Section:
    last = parts[-1]
    by_start = sorted(facts.earlier, key=lambda bundle: bundle.header.ts)
    first = [bundle for bundle in by_start if bundle.header.objective][:1]
    items = state.identity(last.bundle, first, style).items
    scope = "One session worked on this branch."
    if len(parts) > 1:
        since = min(part.bundle.header.ts for part in parts)[:10]
        scope = f"The story is of {len(parts)} sessions on this branch, from {since}."
        scope += f" The state is that of the last, {last.name}."
    if last.bundle.prompts[-1] is not last.whole.prompts[-1]:
        scope += " That session then went on with turns on another branch."
    items.insert(0, Item(scope, {Rank.IDENTITY: WHOLE}))
    linking = [part for part in parts if part.bundle.header.pr and not part.bundle.header.pr_branch]
    if linking and not last.bundle.header.pr:
        label = f"Last pull request (in session {linking[-1].name}):"
        items.append(Item(linking[-1].bundle.header.pr, {Rank.STATE: 400}, label))
    return Section("", items)


def _earlier_files(parts: Sequence[Part]) -> Section:
    last = parts[-1].bundle
    paths = []
    for part in parts[:-1]:
        cwd = part.bundle.header.cwd
        for path in changed_files(part.bundle):
            paths.append(relative(absolute(path, cwd), last.header.cwd))
    shown = set(changed_files(last))
    others = [path for path in dict.fromkeys(reversed(paths)) if path not in shown][::-1]
    items = by_folder(others[-_FILES_FIRST:], Rank.CONTEXT, noun="earlier file")
    items += by_folder(others[:-_FILES_FIRST], Rank.DETAIL, noun="earlier file")
    return Section("Other files changed, in the earlier sessions", items)


def _stories(parts: Sequence[Part], style: Style, closing: Message | None) -> list[Section]:
    sections: list[Section] = []
    later_prompts = 0
    for part in reversed(parts):
        is_last = part is parts[-1]
        steps = steps_of(part.bundle, part.notes)
        facts, own = Facts(part.bundle, notes=part.notes), style._replace(session=part.name)
        items = story(facts, own, steps, closing if is_last else None).items
        if not is_last:
            _set_back(items, later_prompts)
        later_prompts += len(part.bundle.prompts)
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


def _heading(part: Part) -> str:
    header = part.bundle.header
    days = " to ".join(dict.fromkeys(time[:10] for time in (header.ts, header.end) if time))
    kept, total = len(part.bundle.prompts), len(part.whole.prompts)
    share = f"{kept} of its {plural(total, 'prompt')}" if kept < total else ""
    return joined(", ", f"The story of session {part.name}", title_in(header), days, share)
