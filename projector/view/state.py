"""The parts of a view that say which session this is, where it stopped, and what is open."""

import re
from collections.abc import Sequence
from dataclasses import replace

from projector.base.text import (
    joined,
    keep_end,
    keep_start,
    one_line,
    plural,
    split_preamble,
    title_of,
)
from projector.base.times import local
from projector.extract.objective import states_work
from projector.model.bundle import (
    DONE_ELSEWHERE,
    Action,
    Bundle,
    Compaction,
    Header,
    Prompt,
    short_id,
)
from projector.model.notes import Message, Notes, Speaker
from projector.model.session import Session
from projector.projects.names import is_telling
from projector.shell.verdicts import Status
from projector.view.facts import Facts, Style
from projector.view.fit import WHOLE, Item, Rank, Section, labelled
from projector.view.plans import closing_plan
from projector.view.sentences import plain
from projector.view.story import describe, shorten

_BOLD = r"(?<!\*)\*\*(?!\*)"
_CUT_SHORT = (Status.REJECTED, Status.INTERRUPTED, Status.UNFINISHED)
_NO_BRANCH = "none on record at the end (detached, or outside git)"
_REQUEST_CHARS = 90
_REQUEST_HEADING = r"(?i)Primary Request(?: and Intent)?\W*"
_LEAST_CLOSING = 250
_MOST_CLOSING = 600
_SENTENCE_START = r"\n+|(?<=[^\d\s][.!?]) +|(?<=[。！？])"


def identity(facts: Facts, earlier: Sequence[Bundle], style: Style, state: str) -> Section:
    """`earlier` are the sessions whose work this one carries on."""
    bundle, worktree = facts.session.bundle, facts.worktree
    header = bundle.header
    first, latest = _first_request(facts.session), _latest_request(facts.session)
    if earlier and earlier[0].header.objective:
        first, latest = earlier[0].header.objective, latest or first
    plan = header.plan
    if header.plan_file and not style.standalone:
        plan += f" ({header.plan_file})"
    planned = style.pointer(_turn_of_plan(bundle))
    absent = "gone, or on another machine" if worktree and not worktree.exists else ""
    rows = [
        ("First request:", first, Rank.IDENTITY),
        ("Latest request:", latest if latest != first else "", Rank.IDENTITY),
        ("State:", state, Rank.STATE),
        ("Title:", header.title, Rank.LONGER_WORDS),
        (labelled("Folder", absent), header.cwd, Rank.STATE),
        ("Branch:", _NO_BRANCH if header.branch == "HEAD" else header.branch, Rank.IDENTITY),
        ("Dates:", _dates(bundle), Rank.IDENTITY),
        (f"Last plan (after {planned}):" if planned else "Plan:", plan, Rank.STATE),
        ("Incomplete:", unread_in(header), Rank.STATE),
    ]
    return Section("", [Item(text, {rank: 400}, label) for label, text, rank in rows if text])


def unread_in(header: Header) -> str:
    partial = "only part of the transcript was read" if header.partial else ""
    damaged = f"{plural(header.damaged, 'damaged record')} could not be read"
    return joined("; ", partial, damaged if header.damaged else "")


def _first_request(session: Session) -> str:
    """Work may also have come from a compaction's summary, or from another session."""
    for message in session.turns_with_opening[0].messages:
        if message.speaker is Speaker.TASK:
            return f"(from another session) {plain(message.text)}"
        if message.speaker is Speaker.SUMMARY and not session.header.objective:
            request = re.split(_REQUEST_HEADING, message.text, maxsplit=1)[-1]
            return f"(from the summary that it opens with) {plain(request)}"
    return session.header.objective


def _latest_request(session: Session) -> str:
    """The last that stated new work. The very last words have a line of their own."""
    prompts = [turn.prompt for turn in session.turns if not turn.prompt.rewound]
    requests = [each for each in prompts if states_work(each) and each.via != "queued"]
    orders = [each for each in requests if not each.prompt.endswith("?")]
    telling = [each for each in orders if is_telling(each.prompt, least=4)]
    is_the_first = bool(session.header.objective) and telling[-1:] == requests[:1]
    if not telling or is_the_first or telling[-1] is prompts[-1]:
        return ""
    text = title_of(telling[-1].prompt) if telling[-1].via == "plan" else telling[-1].prompt
    return keep_start(one_line(split_preamble(text)[1]), _REQUEST_CHARS)


def time_span(header: Header) -> str:
    if not header.ts:
        return ""
    start, end = local(header.started), local(header.ended)
    until = f"{end:%H:%M}" if start.date() == end.date() else f"{end:%Y-%m-%d %H:%M}"
    return f"{start:%Y-%m-%d %H:%M} to {until} {end:%Z}"


def _dates(bundle: Bundle) -> str:
    dates = time_span(bundle.header)
    if not dates:
        return ""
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
    bundle, notes = facts.session.bundle, facts.session.notes or Notes()
    last = next((prompt for prompt in reversed(bundle.prompts) if not prompt.rewound), None)
    asked, answered = last.line if last else 0, closing.line if closing else 0
    items = []
    if last:
        label = labelled("The person's last words", describe(last, style))
        items.append(Item(last.prompt, {Rank.STATE: 159}, label, shorten))  # the story has more
    if closing:
        when = "before those words" if asked > answered else ""
        turns = [prompt for prompt in bundle.prompts if prompt.line < answered]
        if turns and turns[-1].rewound:
            when = "in a turn that the person then rewound"
        label = labelled("The end of the agent's last message", style.pointer(answered), when)
        text = re.sub(_BOLD, "", closing.text)
        wants = {Rank.STATE: 200, Rank.RECENT_WORDS: _MOST_CLOSING}
        items.append(Item(text, wants, label, keep_end))
    final = bundle.entries[-1] if bundle.entries else None
    is_told_below = isinstance(final, Action) and final.status in _CUT_SHORT
    if closing and notes.last_call and not is_told_below:
        label = "After that message it went on, last with:"
        items.append(Item(notes.last_call, {Rank.STATE: 100}, label))
    items += closing_plan(facts) or _ending(facts, style, max(asked, answered))
    if recap := notes.last(Speaker.RECAP):
        items.append(_recap(recap, bundle, style))
    return Section("Where it stopped", items)


def _ending(facts: Facts, style: Style, last_spoken: int) -> list[Item]:
    items = []
    final = facts.session.bundle.entries[-1] if facts.session.bundle.entries else None
    if isinstance(final, Action) and final.status in _CUT_SHORT:
        outcome = "no end on record" if final.status is Status.UNFINISHED else final.status
        label = f"The last call ({outcome}):"
        items.append(Item(f"{final.tool} {final.target}", {Rank.STATE: 160}, label))
    notices = (facts.session.notes or Notes()).of(Speaker.INTERRUPTION, Speaker.NOTICE)
    if notices and notices[-1].line > last_spoken:
        label = labelled("Then, from the client", style.pointer(notices[-1].line))
        items.append(Item(notices[-1].text, {Rank.STATE: 200}, label))
    elif facts.session.notes and isinstance(final, Prompt) and final.line == last_spoken:
        items.append(Item("No reply to those words is on record.", {Rank.STATE: WHOLE}))
    return items


def _recap(recap: Message, bundle: Bundle, style: Style) -> Item:
    later = sum(prompt.line > recap.line for prompt in bundle.prompts)
    when = f"before the last {plural(later, 'prompt')}, so perhaps outdated" if later else ""
    label = labelled("The client's recap", style.pointer(recap.line), when)
    return Item(recap.text, {Rank.BACKGROUND if later else Rank.CONTEXT: 600}, label)


def open_tasks(bundle: Bundle, earlier: Sequence[Bundle]) -> Section:
    """A session that kept no list of its own inherits the last one."""
    source = next((each for each in (bundle, *reversed(earlier)) if each.tasks), bundle)
    waiting = source.open_tasks
    wants = {Rank.STATE: 80, Rank.CONTEXT: WHOLE}
    items = [
        Item(task.task, wants, f"[{task.status}]", noun="task", age=age)
        for age, task in enumerate(waiting, 1)
    ]
    for task in source.tasks:
        if task.status == DONE_ELSEWHERE:
            group = "Shown as completed, by no call of this session:"
            items.append(Item(task.task, {Rank.EVERY_PROMPT: 56}, group=group))
    if source is not bundle:
        return Section(f"Open tasks, as session {short_id(source.header.session)} left them", items)
    age = "as last updated"
    if bundle.header.tasks_ts:
        later = sum(prompt.ts > bundle.header.tasks_ts for prompt in bundle.prompts)
        outdated = f"{plural(later, 'prompt')} ago, so perhaps outdated"
        age += f" {outdated}" if later else " in the last turn"
    return Section(f"Open tasks ({len(waiting)} of {len(source.tasks)}, {age})", items)
