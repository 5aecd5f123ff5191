"""What a view says of the session's plans."""

import re

from projector.base.text import plural
from projector.model.bundle import Action, Bundle, Prompt, short_id
from projector.model.notes import Message, Notes, Speaker
from projector.model.tools import Kind, kind_of
from projector.shell.verdicts import Status
from projector.view.facts import Facts, Style
from projector.view.fit import WHOLE, Item, Rank, Section, labelled
from projector.view.sentences import plain

_LEAST_ITEM = 3  # characters, so a rule or a fence is none
_SHARES = {Rank.CONTEXT: 400, Rank.LONGER_WORDS: 1200, Rank.WHOLE_WORDS: 2500, Rank.DETAIL: WHOLE}


def ending_on_a_plan(bundle: Bundle) -> Action | None:
    """A client records an approval that clears the context as it does a refusal."""
    final = bundle.entries[-1] if bundle.entries else None
    if isinstance(final, Action) and kind_of(final.tool) is Kind.PLAN and final.status:
        return final
    return None


def closing_plan(facts: Facts) -> list[Item]:
    plan = ending_on_a_plan(facts.session.bundle)
    if plan is None:
        return []
    label = "It ends on this plan, which may have been taken up in a fresh session:"
    if facts.taken_up_by:
        label = f"It ends on this plan, which session {short_id(facts.taken_up_by)} took up:"
    return [Item(plan.target or "(no title)", {Rank.STATE: 200}, label)]


def last_plan(prompts: list[Prompt], notes: Notes) -> tuple[Message | None, int]:
    """The last that stands, and the line of one that was proposed after it with no approval."""
    later = 0
    for plan in reversed(notes.of(Speaker.PLAN)):
        turns = [prompt for prompt in prompts if prompt.line <= plan.line]
        if not plan.text or (turns and turns[-1].rewound):
            continue
        is_unanswered = plan.line > max([0, *(prompt.line for prompt in prompts)])
        if plan.status in (Status.OK, Status.UNFINISHED) or is_unanswered:
            return plan, later
        later = later or plan.line
    return None, later


def plan_text(facts: Facts, style: Style) -> Section:
    """Once the work has gone past a plan, the story says more than the plan does."""
    plan, later_plan = last_plan(facts.session.bundle.prompts, facts.session.notes or Notes())
    if plan is None:
        return Section("", [])
    later = sum(prompt.line > plan.line for prompt in facts.session.bundle.prompts)
    edits = sum(edit.step.line > plan.line for edit in facts.session.work.edits)
    commits = sum(commit.step.line > plan.line for commit in facts.session.work.standing)
    shares = _SHARES
    if commits or (edits and later > 2):
        shares = {Rank.WHOLE_WORDS: 500}
    items, length = [], 0
    for number, text in enumerate(_outline(plan.text)):
        if length >= max(shares.values()):
            break
        wants = {each: share - length + 200 for each, share in shares.items() if length < share}
        items.append(Item(text, wants, age=number))
        length += len(text)
    if later_plan:
        label = labelled("A later plan", style.pointer(later_plan))
        items.insert(0, Item("proposed, with no approval on record.", {Rank.STATE: WHOLE}, label))
    counts = [(later, "prompt"), (edits, "edit")]
    age = " and ".join(plural(*each) for each in counts if each[0])
    age = f"{age} ago, so perhaps carried out" if age else ""
    return Section(labelled("The plan's text", style.pointer(plan.line), age).rstrip(":"), items)


def _outline(plan: str) -> list[str]:
    """A line for each paragraph or item after the title. A heading joins what it heads."""
    lines, heading = [], ""
    body = re.sub(r"(?ms)^\s*```.*?^\s*```", "", plan.strip().partition("\n")[2])
    for line in body.split("\n"):
        text = plain(line.strip().lstrip("#-*| "))
        if line.startswith("#"):
            heading += f"{text.rstrip(':')}: "
        elif len(text.strip("-|: ")) >= _LEAST_ITEM:
            lines.append(heading + text)
            heading = ""
    return lines
