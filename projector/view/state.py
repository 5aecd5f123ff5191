"""The parts of a view that say which session this is, where it stopped, and what is open."""

import re
from collections.abc import Sequence
from dataclasses import replace

from projector.bundle.model import DONE_ELSEWHERE, Action, Bundle, Compaction, Prompt, short_id
from projector.notes.model import Message, Notes, Speaker
from projector.text import joined, keep_end, keep_start, plural
from projector.view.facts import Facts, Style
from projector.view.fit import WHOLE, Item, Rank, Section
from projector.view.sentences import plain
from projector.view.story import describe, last_plan, shorten

_BOLD = r"(?<!\*)\*\*(?!\*)"
_MOST_DONE = 5
_LEAST_CLOSING = 250
_MOST_CLOSING = 600
_SENTENCE_START = r"\n+|(?<=[^\d\s][.!?]) +|(?<=[。！？])"


def identity(bundle: Bundle, earlier: Sequence[Bundle], style: Style) -> Section:
    header = bundle.header
    objective = header.objective or next((prompt.prompt[:120] for prompt in bundle.prompts), "")
    gaps = []
    if header.partial:
        gaps.append("only part of the transcript was read")
    if header.damaged:
        gaps.append(f"{plural(header.damaged, 'damaged record')} could not be read")
    plan = header.plan
    if header.plan_file and not style.standalone:
        plan += f" ({header.plan_file})"
    planned = style.pointer(_turn_of_plan(bundle))
    rows = [
        ("Original objective:", earlier[0].header.objective if earlier else "", Rank.IDENTITY),
        ("Objective:", objective, Rank.IDENTITY),
        ("Title:", header.title, Rank.STATE),
        ("Folder:", header.cwd, Rank.STATE),
        ("Branch:", "none (detached)" if header.branch == "HEAD" else header.branch, Rank.IDENTITY),
        ("Dates:", _dates(bundle), Rank.IDENTITY),
        (f"Last approved plan (after {planned}):" if planned else "Plan:", plan, Rank.STATE),
        ("Pull request:", header.pr, Rank.STATE),
        ("Incomplete:", "; ".join(gaps), Rank.STATE),
    ]
    return Section("", [Item(text, {rank: 400}, label) for label, text, rank in rows if text])


def _dates(bundle: Bundle) -> str:
    start, end = (time[:16].replace("T", " ") for time in (bundle.header.ts, bundle.header.end))
    if not start:
        return ""
    dates = joined(" to ", start, end.removeprefix(start[:11])) + " UTC"
    compactions = sum(isinstance(entry, Compaction) for entry in bundle.entries)
    return f"{dates}, {plural(compactions, 'compaction')}" if compactions else dates


def _turn_of_plan(bundle: Bundle) -> int:
    """In a long session the plan may be far behind the work."""
    line, planned = 0, 0
    for entry in bundle.entries:
        if isinstance(entry, Prompt):
            line = entry.line
        elif isinstance(entry, Action) and entry.target and entry.target == bundle.header.plan:
            planned = line
    return planned


def closing_words(notes: Notes | None) -> Message | None:
    """The last sentences of the agent's last message, as written."""
    last = notes.last(Speaker.AGENT) if notes else None
    if last is None or len(last.text) <= _MOST_CLOSING // 2:
        return last
    starts = [0, *(found.end() for found in re.finditer(_SENTENCE_START, last.text))]
    lengths = [len(last.text) - start for start in starts]
    fitting = [length for length in lengths if 0 < length <= _MOST_CLOSING] or [lengths[-1]]
    enough = [length for length in fitting if length >= _LEAST_CLOSING]
    return replace(last, text=last.text[-(enough[-1] if enough else fitting[0]) :])


def stopping_point(facts: Facts, style: Style, closing: Message | None) -> Section:
    bundle, notes = facts.bundle, facts.notes or Notes()
    last = next((prompt for prompt in reversed(bundle.prompts) if not prompt.rewound), None)
    asked, answered = last.line if last else 0, closing.line if closing else 0
    items = []
    if last:
        label = _labelled("The person's last words", describe(last, style))
        items.append(Item(last.prompt, {Rank.STATE: 159}, label, shorten))  # the story has more
    if closing:
        when = "before those words" if asked > answered else ""
        turns = [prompt for prompt in bundle.prompts if prompt.line < answered]
        if turns and turns[-1].rewound:
            when = "in a turn that the person then rewound"
        label = _labelled("The end of the agent's last message", style.pointer(answered), when)
        text = re.sub(_BOLD, "", closing.text)
        items.append(
            Item(text, {Rank.STATE: 200, Rank.RECENT_WORDS: _MOST_CLOSING}, label, keep_end)
        )
    if closing and notes.late_calls:
        label = f"After that message it made {plural(notes.late_calls, 'call')}, the last:"
        items.append(Item(notes.last_call, {Rank.STATE: 100}, label))
    final = bundle.entries[-1] if bundle.entries else None
    interruption, notice = notes.last(Speaker.INTERRUPTION), notes.last(Speaker.NOTICE)
    if interruption and interruption.line > max(asked, answered):
        items.append(Item("The person interrupted the agent after that.", {Rank.STATE: WHOLE}))
    elif notice and notice.line > max(asked, answered):
        label = _labelled("Then, from the client", style.pointer(notice.line))
        items.append(Item(notice.text, {Rank.STATE: 200}, label))
    elif facts.notes and final is last and asked > answered:
        items.append(Item("Nothing is recorded after those words.", {Rank.STATE: WHOLE}))
    if isinstance(final, Action) and final.status not in ("", "unknown"):
        label = f"The last call ({final.status}):"
        items.append(Item(f"{final.tool} {final.target}", {Rank.STATE: 160}, label))
    if recap := notes.last(Speaker.RECAP):
        items.append(_recap(recap, bundle, style))
    return Section("Where it stopped", items)


def _recap(recap: Message, bundle: Bundle, style: Style) -> Item:
    later = sum(prompt.line > recap.line for prompt in bundle.prompts)
    when = f"before the last {plural(later, 'prompt')}, so perhaps outdated" if later else ""
    label = _labelled("The client's recap", style.pointer(recap.line), when)
    return Item(recap.text, {Rank.WHOLE_WORDS if later else Rank.CONTEXT: 600}, label)


def _labelled(label: str, *details: str) -> str:
    return f"{label} ({joined(', ', *details)}):" if any(details) else f"{label}:"


def open_tasks(bundle: Bundle, earlier: Sequence[Bundle]) -> Section:
    """A session that kept no list of its own inherits the last one."""
    source = next((each for each in (bundle, *reversed(earlier)) if each.tasks), bundle)
    waiting = [task for task in source.tasks if task.status not in ("completed", DONE_ELSEWHERE)]
    wants = {Rank.STATE: 80, Rank.CONTEXT: WHOLE}
    items = [
        Item(task.task, wants, f"[{task.status}]", noun="task", age=age)
        for age, task in enumerate(waiting, 1)
    ]
    done = [task for task in bundle.tasks if task.status == "completed"][-_MOST_DONE:]
    items += [Item(task.task, {Rank.DETAIL: 80}, group="Completed last:") for task in done]
    for task in source.tasks:
        if task.status == DONE_ELSEWHERE:
            group = "Closed by a subagent or another session:"
            items.append(Item(task.task, {Rank.EVERY_PROMPT: 56}, group=group))
    if source is not bundle:
        return Section(f"Open tasks, as session {short_id(source.header.session)} left them", items)
    return Section(f"Open tasks ({len(waiting)} of {len(source.tasks)})", items)


def plan_text(facts: Facts, style: Style) -> Section:
    plan, later_plan = last_plan(facts.bundle.prompts, facts.notes or Notes())
    if plan is None:
        return Section("", [])
    body = plan.text.strip().partition("\n")[2]
    text = plain(re.sub(r"(?m)^#+ *(.*?):?$", r"\1:", body))
    wants = {Rank.CONTEXT: 400, Rank.LONGER_WORDS: 1200, Rank.WHOLE_WORDS: 2500, Rank.DETAIL: WHOLE}
    later = sum(prompt.line > plan.line for prompt in facts.bundle.prompts)
    if later > 10:  # by now the story says more than the plan does
        wants = {Rank.LONGER_WORDS: 400, Rank.WHOLE_WORDS: 1000, Rank.BACKGROUND: WHOLE}
    items = [Item(text, wants, cut=keep_start)] if text.strip() else []
    age = f"{plural(later, 'prompt')} ago, so perhaps carried out" if later > 2 else ""
    if later_plan:
        label = _labelled("A later plan", style.pointer(later_plan))
        items.insert(0, Item("proposed, and not approved.", {Rank.STATE: WHOLE}, label))
    heading = _labelled("The plan's text", style.pointer(plan.line), age)
    return Section(heading.removesuffix(":"), items)
