"""The story: each turn's words from the person, then what came of them."""

import re
import sys
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from projector.base.text import joined, keep_ends, keep_start, split_preamble, title_of
from projector.base.words import terms_of
from projector.model.bundle import ANSWER_SIGN, Prompt
from projector.model.notes import Message, Notes, Speaker
from projector.model.session import Session
from projector.view.facts import Style
from projector.view.fit import WHOLE, Item, Rank, Section
from projector.view.milestones import milestones
from projector.view.plans import last_plan
from projector.view.retractions import Retractions
from projector.view.salience import Quote, in_order_of_need, quotes_of

_SHORT_PROMPT = 100
_RECENT_PROMPTS = 8
_MOST_QUESTIONS = 3
_MOST_ANSWERS = 40
_SHORT_REMARK = 80  # characters
_REMARK_IF_FINISHED = 400
_BARE_ANSWER_WORDS = 5
# The characters of quotes that each rank may take.
_SHARES = {Rank.KEY_FINDINGS: 2500, Rank.FINDINGS: 5000, Rank.MORE_FINDINGS: 5000}
_FOCUS_SHARE = 6000
_CHOICE = r"(?i)(?:^|\b(?:do|option|with|for|think|and) |, )#?(\d|[a-d](?=\W*$|[).,]))(?!\d)"
HOW_SAID = {
    "queued": "mid-turn",
    "rejection": "rejecting a call",
    "comment": "approving a call",
    "answer": "answering",
    "plan": "handing over a plan",
}
_SPEAKERS = {
    Speaker.AGENT: "Agent",
    Speaker.SUBAGENT: "Subagent",
    Speaker.SUMMARY: "Compaction summary",
    Speaker.TASK: "Task from another session",
}

Placed = tuple[int, Item]  # with the line that it stands at


def story(session: Session, style: Style, closing: Message | None) -> Section:
    """`closing` is the end of the agent's last message, which the view has shown already."""
    placed = list(_prompts(session, style))
    placed += milestones(session, style)
    if session.notes:
        placed += _quotes(session, _messages(session, session.notes, closing), closing, style)
    placed.sort(key=lambda each: each[0])
    heading = "The story, in order"
    if session.notes:
        heading += " (the agent's words are its claims; later ones win)"
    return Section(heading, [item for _, item in placed])


def describe(prompt: Prompt, style: Style) -> str:
    how = HOW_SAID.get(prompt.via, "")
    return joined(", ", style.pointer(prompt.line), how, "rewound" if prompt.rewound else "")


def shorten(text: str, width: int) -> str:
    """An answer gets the room before its question does, and words before a tagged block."""
    if len(text) <= width:
        return text
    question, sign, answer = text.partition(ANSWER_SIGN)
    if sign and len(question) < 200 and question.rstrip().endswith(("?", "？", "…", ":", ".", ")")):
        return keep_start(question, max(40, width - len(answer))) + sign + keep_start(answer, width)
    preamble, words = split_preamble(text)
    opening = f"{keep_start(preamble, max(24, width - len(words)))} " if preamble else ""
    return opening + (keep_ends(words, width) if width >= 160 else keep_start(words, width))


def _prompts(session: Session, style: Style) -> Iterator[Placed]:
    prompts, notes = session.bundle.prompts, session.notes or Notes()
    focus = terms_of(style.focus)
    plan, _ = last_plan(prompts, notes)
    typed = notes.of(Speaker.PERSON)
    # Where a line holds several prompts, the bundle's own texts tell them apart.
    counts = Counter(message.line for message in typed)
    whole = {message.line: message.text for message in typed if counts[message.line] == 1}
    first_request = next((each for each in prompts if len(each.prompt) > _SHORT_PROMPT), None)
    for number, turn in enumerate(session.turns):
        prompt = turn.prompt
        age, text = len(prompts) - number, prompt.prompt
        if prompt.via != "answer":
            text = whole.get(prompt.line, text)
        if prompt.via == "plan" and plan and plan.line == prompt.line:
            text = title_of(text)  # it has a section of its own
        wants = {Rank.EVERY_PROMPT: 56, Rank.LONGER_WORDS: 200, Rank.WHOLE_WORDS: 500}
        wants[Rank.BACKGROUND] = 1500
        if prompt.rewound:
            wants = {Rank.EVERY_PROMPT: 56, Rank.DETAIL: 200}
        elif age <= 2:
            wants |= {Rank.RECENT_WORDS: 400, Rank.WHOLE_WORDS: 1200}
        elif age <= _RECENT_PROMPTS:
            wants[Rank.CONTEXT] = 160
        if prompt is first_request and number < 3 and not prompt.rewound:
            wants |= {Rank.CONTEXT: 400, Rank.WHOLE_WORDS: 2000, Rank.DETAIL: WHOLE}
        if focus and not focus.isdisjoint(terms_of(text)):
            wants[Rank.FOCUS] = 500
        label = joined(" ", "Person", describe(prompt, style)) + ":"
        yield turn.position, Item(text, wants, label, shorten, "prompt", age=age)


def _messages(session: Session, notes: Notes, closing: Message | None) -> list[Message]:
    """Those of turns that still stand. A summary stands in only for turns that we lack."""
    summaries = notes.of(Speaker.SUMMARY)
    replies = notes.of(Speaker.AGENT)
    has_the_start = notes.first_line <= 1 and all(turn.prompt.line for turn in session.turns)
    needed = summaries[-1:]
    if has_the_start:
        needed = [each for each in summaries[:1] if not replies or each.line < replies[0].line]
    kept = []
    for message in notes.of(*_SPEAKERS):
        turn = session.turn_at(message.line)
        if (turn and turn.prompt.rewound) or (message in summaries and message not in needed):
            continue
        if closing and message.line == closing.line:
            message = replace(message, text=message.text.removesuffix(closing.text))
        kept.append(message)
    return kept


def _filler(session: Session, quotes: list[Quote], style: Style) -> set[int]:
    """The lines of the remarks that a closing message sums up, and of surveys already acted on."""
    filler = set()
    told: Counter[int] = Counter()  # by each message's line, without what it only announces
    for quote in quotes:
        told[quote.message.line] += len(quote.text) if quote.promise else 0
    least = 0 if style.is_short else _SHORT_REMARK
    longest = _REMARK_IF_FINISHED if style.is_short else _SHORT_REMARK
    for turn in session.turns:
        ends = [each.line for each in turn.messages if each.ends_turn and len(each.text) >= least]
        commits = [step.line for step in turn.steps if step.commit and not step.by_subagent]
        for message in turn.messages:
            is_a_remark = message.speaker is Speaker.AGENT and not message.ends_turn
            is_overtaken = any(line > message.line for line in ends + commits)
            if is_a_remark and ends and told[message.line] < longest:
                filler.add(message.line)
            if message.speaker is Speaker.SUBAGENT and is_overtaken:
                filler.add(message.line)
    return filler


def _quotes(
    session: Session, messages: list[Message], closing: Message | None, style: Style
) -> Iterator[Placed]:
    prompts, quotes = session.bundle.prompts, quotes_of(messages, terms_of(style.focus))
    filler = _filler(session, quotes, style)
    wanted: dict[Quote, tuple[Rank, int]] = {}
    for age, context in enumerate(reversed(_questions(prompts, quotes))):
        rank = Rank.CONTEXT if age < _MOST_QUESTIONS else Rank.LONGER_WORDS
        wanted |= dict.fromkeys(context, (rank, age))
    shown = [closing.text if closing else "", *(p.prompt for p in prompts[-_MOST_ANSWERS:])]
    retractions = Retractions(quotes)

    def want(quote: Quote, need: tuple[Rank, int]) -> None:
        """With what it needs, and at the same need, so that all are shown or none."""
        if quote in wanted and wanted[quote] <= need:
            return
        wanted[quote] = need
        if quote.lead and quote.needs_lead:
            want(quote.lead, need)
        for retraction in retractions.of(quote):
            want(retraction, need)

    needed = in_order_of_need(quotes, shown, lambda quote: quote.message.line in filler)
    for order, (quote, rank) in enumerate(_ranked(needed, style)):
        want(quote, (rank, order))
    for quote in quotes:
        if quote in wanted:
            line, (rank, order) = quote.message.line, wanted[quote]
            label = joined(" ", _SPEAKERS[quote.message.speaker], style.pointer(line)) + ":"
            item = Item(quote.text, {rank: WHOLE}, label, group=str(line), age=order)
            item.place, item.block = quote.place, quote.block
            item.is_nested = quote.message.speaker in (Speaker.AGENT, Speaker.SUBAGENT)
            yield line, item


def _ranked(ordered: Iterator[Quote], style: Style) -> Iterator[tuple[Quote, Rank]]:
    room = {Rank.FOCUS: _FOCUS_SHARE, **_SHARES}
    room[Rank.BACKGROUND] = style.most_quoted - Style().most_quoted  # only for a larger budget
    for quote in ordered:
        ranks = [rank for rank in room if room[rank] > 0]
        if not quote.is_focused and Rank.FOCUS in ranks:
            ranks.remove(Rank.FOCUS)
        if not ranks:
            return
        room[ranks[0]] -= len(quote.text)
        yield quote, ranks[0]


def _questions(prompts: list[Prompt], quotes: list[Quote]) -> list[list[Quote]]:
    """What the latest short prompts answered: the agent's question, and the option chosen."""
    said: dict[int, list[Quote]] = {}  # by the line of their message
    for quote in quotes:
        if quote.message.speaker is Speaker.AGENT:
            said.setdefault(quote.message.line, []).append(quote)
    found: list[list[Quote]] = []
    recent = [Prompt(line=-sys.maxsize), *prompts][-_MOST_ANSWERS:]
    for before, prompt in pairwise(recent):
        between = [said[line] for line in said if before.line < line < prompt.line]
        if prompt.via or prompt.rewound or len(prompt.prompt) > _SHORT_PROMPT or not between:
            continue
        last = [quote for quote in between[-1] if quote.message is between[-1][-1].message]
        context = [quote for quote in last[-4:] if re.search("[?？]", quote.text)][-2:]
        choices = re.findall(_CHOICE, prompt.prompt)
        for choice in choices:
            option = rf"(?i)(?:option )?\(?{choice}[.):]"
            context += [quote for quote in last if re.match(option, quote.text)][-1:]
        refers_back = choices or len(prompt.prompt.split()) <= _BARE_ANSWER_WORDS
        if refers_back or (context and prompt in recent[-_MOST_QUESTIONS:]):
            found.append(context or last[-1:])
    return found
