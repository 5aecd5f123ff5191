"""Read the lines that `records.py` makes of a session into events."""

import re
from collections.abc import Iterable

from projector.agents.events import (
    SHELL_INPUT,
    About,
    Compacted,
    Event,
    Exposed,
    Opened,
    Outcome,
    Rewound,
    Role,
)
from projector.agents.intents import secrets_typed
from projector.agents.jsonl.fields import flag, mapping, string
from projector.agents.jsonl.parse import Envelope, Record
from projector.agents.opencode import calls
from projector.agents.opencode.records import OPENING
from projector.agents.places import Transcript
from projector.agents.reader import Reader, status_of_exit
from projector.base.errors import SUBAGENT, NotASession
from projector.shell.verdicts import Status

# A command and a skill are stored as their expanded text, with no mark.
_OUR_COMMAND = r'(?m)^The person asked for: "(.*)"\r?$'
_SKILL = r"(?m)^Base directory for this skill: .*?([^/\\\s]+)[/\\]?\s*$"
_QUOTED_BY_RUN = r'(?s)"((?:[^"\\]|\\.)*+)"'
_UNTITLED = r"(?:New|Child) session - \d{4}-"
_REPORT_TAGS = r"(?m)^</?(?:task|task_result|subagent)\b[^>\n]*>$|^task_id: .*"
_EXPORT = rb'\s*\{\s*"info"\s*:\s*\{'


class OpenCodeReader(Reader):
    COMPACTION = b'{"type":"compaction"'
    ENVELOPE = Envelope(keys=("type", "message"))

    def __init__(self, transcript: Transcript | None, with_passages: bool) -> None:
        super().__init__(transcript, with_passages)
        self._is_subagent = False
        self._first_undone = 0  # the place of its prompt
        self._shells: dict[str, str] = {}  # each call that runs on, by its shell

    @staticmethod
    def recognises(head: bytes) -> bool:
        return (
            head.startswith(f'{{"type":"{OPENING}"'.encode()) or re.match(_EXPORT, head) is not None
        )

    def finish(self, is_empty: bool) -> About:
        if self._is_subagent:
            raise NotASession(SUBAGENT)
        self.about.has_only_first_branch = True  # none at all, so only git's words tell
        return self.about

    def read(self, record: Record) -> Iterable[Event]:
        self.note_time(record.get("time"))
        self.note_window(record.get("window"))
        events = [] if self._is_subagent else self._events(record)
        if flag(record.get("undone")):
            self._first_undone = self._first_undone or self.place
            events.append(Rewound(self._first_undone))
        return events

    def _events(self, record: Record) -> list[Event]:
        text = string(record.get("text"))
        match record.get("type"):
            case "prompt":
                return self._prompt(text.strip())
            case "reply":
                return self.reply(text)
            case "tool":
                return self._tool(record)
            case "shell":
                status, output = status_of_exit(record.get("exit")), string(record.get("output"))
                typed = self.prompt(f"!{string(record.get('command'))}", "shell")
                return [*typed, Outcome(SHELL_INPUT, status, output=output)]
            case "synthetic":
                self.passage(Role.MACHINE, text)
                call = self._shells.pop(string(record.get("shellID")), "")
                return [Outcome(call, status_of_exit(record.get("exit")))] if call else []
            case "compaction":
                return [Compacted(self.line, self.ts)]
            case "summary":
                return self.passage(Role.SUMMARY, text)
            case "error" if "abort" in string(record.get("name")).lower():
                return self.passage(Role.INTERRUPTION, "The turn was interrupted.")
            case "error":
                return self.passage(Role.NOTICE, text)
        return self._opening(record)

    def _opening(self, record: Record) -> list[Event]:
        about = self.about
        if record.get("type") != OPENING:
            about.unknown += 1
            return []
        about.id, about.cwd = string(record.get("id")), string(record.get("directory"))
        title = string(record.get("title"))
        about.title = "" if re.match(_UNTITLED, title) else title
        about.source = "fork" if re.search(r" \(fork #\d+\)$", title) else about.source
        self._is_subagent = bool(record.get("parentID"))
        return [Opened(about.cwd)]

    def _prompt(self, text: str) -> list[Event]:
        if "project-transcript" in text and (asked := re.search(_OUR_COMMAND, text)):
            self.note_loaded(text)
            return self.prompt(f"/loadbundle {asked[1]}", "command")
        if skill := re.search(_SKILL, text):
            return self.prompt(f"/{skill[1]}", "command")
        if quoted := re.fullmatch(_QUOTED_BY_RUN, text):
            text = quoted[1].replace('\\"', '"')
        return self.prompt(text)

    def _tool(self, record: Record) -> list[Event]:
        name = string(record.get("name"))
        given, about = mapping(record.get("input")), mapping(record.get("about"))
        if name == "write" and about.get("exists") is not False:
            given = given | {"content": ""}  # nothing tells which of its names are new
        made = self.calls(str(self.place), calls.calls_of(name, given, self.about.cwd))
        status, error = calls.status_of(record), string(record.get("error"))
        output = string(record.get("output")) or error
        self.result(made, output)
        if name in ("task", "subagent"):
            output = re.sub(_REPORT_TAGS, "", output)
        events: list[Event] = [Exposed(secrets_typed(given)), *made]
        if status is not Status.UNFINISHED:
            events += [Outcome(call.id, status, output=output, has_run=not error) for call in made]
        elif about.get("shellID") and made:
            self._shells[string(about["shellID"])] = made[0].id
        answers = about.get("answers") if name == "question" else None
        for question, answer in zip(calls.questions_in(given), answers or (), strict=False):
            chosen = ", ".join(map(string, answer)) if isinstance(answer, list) else string(answer)
            events += self.prompt(chosen, "answer", question)
        return events + self.prompt(error.partition("following feedback: ")[2], "rejection")
