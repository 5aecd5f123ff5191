"""Read the lines that `records.py` makes of a session into events."""

import re
from collections.abc import Iterable
from pathlib import Path

from projector.agents.events import (
    SHELL_INPUT,
    Compacted,
    Event,
    Exposed,
    Opened,
    Outcome,
    Rewound,
    Role,
    Session,
)
from projector.agents.injected import injected_sessions
from projector.agents.intents import secrets_typed
from projector.agents.jsonl.fields import flag, mapping, string, whole
from projector.agents.jsonl.parse import Record
from projector.agents.opencode import calls
from projector.agents.opencode.format import OPENING
from projector.agents.plain import Teller, status_of_exit
from projector.agents.protocol import Tell
from projector.base.errors import SUBAGENT, NotASession

# A command and a skill are stored as their expanded text, with no mark.
_OUR_COMMAND = r'(?m)^The person asked for: "(.*)"\r?$'
_SKILL = r"(?m)^Base directory for this skill: .*?([^/\\\s]+)[/\\]?\s*$"
_QUOTED_BY_RUN = r'(?s)"((?:[^"\\]|\\.)*+)"'
_UNTITLED = r"(?:New|Child) session - \d{4}-"
_REPORT_TAGS = r"(?m)^</?(?:task|task_result|subagent)\b[^>\n]*>$|^task_id: .*"


class OpenCodeReader:
    def __init__(self, tell: Tell) -> None:
        self._teller = Teller(tell)
        self._session = self._teller.session
        self._is_subagent = False
        self._first_undone = 0  # the place of its prompt
        self._shells: dict[str, str] = {}  # each call that runs on, by its shell

    def earlier_files(self) -> list[Path]:
        return []

    def finish(self, is_empty: bool) -> Session:
        if self._is_subagent:
            raise NotASession(SUBAGENT)
        self._session.has_only_first_branch = True  # none at all, so only git's words tell
        return self._session

    def read(self, line: int, record: Record) -> Iterable[Event]:
        self._teller.begin(line, record.get("time"))
        self._session.window = max(self._session.window, whole(record.get("window")))
        events = [] if self._is_subagent else self._events(record)
        if flag(record.get("undone")):
            self._first_undone = self._first_undone or self._teller.place
            events.append(Rewound(self._first_undone))
        return events

    def _events(self, record: Record) -> list[Event]:
        teller, text = self._teller, string(record.get("text"))
        match record.get("type"):
            case "prompt":
                return self._prompt(text.strip())
            case "reply":
                return teller.reply(text)
            case "tool":
                return self._tool(record)
            case "shell":
                status, output = status_of_exit(record.get("exit")), string(record.get("output"))
                typed = teller.typed(f"!{string(record.get('command'))}", "shell")
                return [*typed, Outcome(SHELL_INPUT, status, output=output)]
            case "synthetic":
                teller.passage(Role.MACHINE, text)
                call = self._shells.pop(string(record.get("shellID")), "")
                return [Outcome(call, status_of_exit(record.get("exit")))] if call else []
            case "compaction":
                return [Compacted(teller.line, teller.ts)]
            case "summary":
                return teller.passage(Role.SUMMARY, text)
            case "error" if "abort" in string(record.get("name")).lower():
                return teller.passage(Role.INTERRUPTION, "The turn was interrupted.")
            case "error":
                return teller.passage(Role.NOTICE, text)
        return self._opening(record)

    def _opening(self, record: Record) -> list[Event]:
        session = self._session
        if record.get("type") != OPENING:
            session.unknown += 1
            return []
        session.id, session.cwd = string(record.get("id")), string(record.get("directory"))
        title = string(record.get("title"))
        session.title = "" if re.match(_UNTITLED, title) else title
        session.source = "fork" if re.search(r" \(fork #\d+\)$", title) else session.source
        self._is_subagent = bool(record.get("parentID"))
        return [Opened(session.cwd)]

    def _prompt(self, text: str) -> list[Event]:
        if "project-transcript" in text and (asked := re.search(_OUR_COMMAND, text)):
            for earlier in injected_sessions(text):
                self._session.note_loaded(earlier)
            return self._teller.typed(f"/loadbundle {asked[1]}", "command")
        if skill := re.search(_SKILL, text):
            return self._teller.typed(f"/{skill[1]}", "command")
        if quoted := re.fullmatch(_QUOTED_BY_RUN, text):
            text = quoted[1].replace('\\"', '"')
        return self._teller.typed(text)

    def _tool(self, record: Record) -> list[Event]:
        teller, name = self._teller, string(record.get("name"))
        given, about = mapping(record.get("input")), mapping(record.get("about"))
        if name == "write" and about.get("exists") is not False:
            given = given | {"content": ""}  # nothing tells which of its names are new
        made = teller.calls(str(teller.place), calls.calls_of(name, given, self._session.cwd))
        status, error = calls.status_of(record), string(record.get("error"))
        output = string(record.get("output")) or error
        teller.result(made, output)
        if name in ("task", "subagent"):
            output = re.sub(_REPORT_TAGS, "", output)
        events: list[Event] = [Exposed(secrets_typed(given)), *made]
        if status != "unfinished":
            events += [Outcome(call.id, status, output=output, has_run=not error) for call in made]
        elif about.get("shellID") and made:
            self._shells[string(about["shellID"])] = made[0].id
        answers = about.get("answers") if name == "question" else None
        for question, answer in zip(calls.questions_in(given), answers or (), strict=False):
            chosen = ", ".join(map(string, answer)) if isinstance(answer, list) else string(answer)
            events += teller.typed(chosen, "answer", question)
        return events + teller.typed(error.partition("following feedback: ")[2], "rejection")
