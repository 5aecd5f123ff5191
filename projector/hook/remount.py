"""When a session starts, put the view of the work so far into the new context."""

import json

from projector import agents
from projector.agents.client import START, HookEvent
from projector.agents.lookup import find_transcript
from projector.base.budget import Budget
from projector.base.text import keep_start
from projector.base.tokens import TokenCounter
from projector.projects import terminals
from projector.projects.latest import last_of, was_cleared_here
from projector.projects.names import short_ids
from projector.projects.project import Project
from projector.store.store import Store
from projector.view.facts import Style
from projector.view.loading import Request, load_stored

_A_GUESS = "{} does not tell which session was cleared, so this is the project's last one."


def remount(event: HookEvent, store: Store, deadline: float) -> bytes:
    agent, counter = agents.called(event["agent"]), TokenCounter()
    project, limits = Project(store, counter, deadline), agent.client.remount
    if limits is None:
        return b""
    session, path, remarks = event["session"], event["transcript"], []
    if event["cause"] == "clear" and not limits.names_its_terminal:
        session, path = last_of(agent, project, session), ""
        remarks.append(_A_GUESS.format(agent.title))
    elif event["cause"] == "clear":
        cleared = terminals.hand_over(event["terminal"], session)
        if not cleared or not was_cleared_here(cleared, store):
            return b""
        session, path = cleared.session, cleared.transcript
    project.sync([find_transcript(session, path)], only={session})
    if session not in project.ids():
        return b""
    budget = Budget(chars=limits.chars, utf8_bytes=limits.utf8_bytes)
    header, view = load_stored(
        project,
        session,
        Request(budget=budget, style=Style(may_be_short=event["cause"] == "clear")),
        remarks,
    )
    name = short_ids(project.ids())[session]
    size = f"{'' if counter.is_exact else '~'}{counter.text(view):,} tokens"
    about = keep_start(project.label(header), 60)
    context = {"hookEventName": START, "additionalContext": view}
    message = f"Remounted session {name} ({size}): {about}"
    return json.dumps({"hookSpecificOutput": context, "systemMessage": message}).encode() + b"\n"
