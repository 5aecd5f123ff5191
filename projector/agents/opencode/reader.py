"""Read the lines that `records.py` makes of a session into events."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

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
from projector.agents.jsonl.fields import first_string, flag, mapping, mappings, string
from projector.agents.jsonl.parse import Envelope, Record
from projector.agents.opencode import calls
from projector.agents.opencode.places import split
from projector.agents.opencode.records import OPENING
from projector.agents.places import Transcript
from projector.agents.reader import Reader, Subagent, status_of_exit
from projector.agents.wrappers import without_wrappers
from projector.base.errors import SUBAGENT, NotASession
from projector.shell.verdicts import Status

# A command and a skill are stored as their expanded text, with no mark.
_OUR_COMMAND = r'(?m)^The person asked for: "(.*)"\r?$'
_SKILL = r"(?m)^Base directory for this skill: .*?([^/\\\s]+)[/\\]?[ \r]*$(?:\nRelative paths.*)?"
_OF_A_PLUGIN = r"\A\[SYSTEM (?:DIRECTIVE|REMINDER)\b|<!-- \w+_INTERNAL_\w+ -->\Z"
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
        self._children: dict[str, list[tuple[str, str]]] = {}  # as `Subagent.calls`, by session
        self._prompts = 0
        self._shells: dict[str, str] = {}  # each call that runs on, by its shell

    @staticmethod
    def recognises(head: bytes) -> bool:
        return (
            head.startswith(f'{{"type":"{OPENING}"'.encode()) or re.match(_EXPORT, head) is not None
        )

    def subagents(self) -> Iterator[Subagent]:
        """An export leaves them out."""
        if self.transcript and (place := split(self.transcript.place))[1]:
            for child, delegating in self._children.items():
                own = place[0].with_name(f"{place[0].name}#{child}")
                yield Subagent(replace(self.transcript, session=child, place=own), delegating)

    def finish(self, is_empty: bool) -> About:
        if self._is_subagent:
            raise NotASession(SUBAGENT)
        self.about.has_only_first_branch = True  # none at all, so only git's words tell
        self.about.cuts_what_is_undone = True
        self.about.is_scripted &= self._prompts < 2
        return self.about

    def read(self, record: Record) -> Iterable[Event]:
        self.note_time(record.get("time"))
        self.note_window(record.get("window"))
        events = [] if self._is_subagent and not self.is_a_subagents else self._events(record)
        if flag(record.get("undone")):
            self._first_undone = self._first_undone or self.place
            events.append(Rewound(self._first_undone))
        return events

    def _events(self, record: Record) -> list[Event]:
        text = string(record.get("text"))
        match record.get("type"):
            case "prompt":
                return self._prompt(text.strip())
            case "command" | "attachment":
                return self.prompt(text, record["type"])
            case "comment":
                return self.prompt(text, "comment", string(record.get("path")))
            case "synthetic" if delegating := self._children.get(string(record.get("childID"))):
                status = Status.OK if record.get("state") == "completed" else Status.FAILED
                return [Outcome(delegating[-1][1], status, output=re.sub(_REPORT_TAGS, "", text))]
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
        # `opencode run` has nobody to ask.
        denied = [
            rule for rule in mappings(record.get("permission")) if rule.get("action") == "deny"
        ]
        about.is_scripted = {"question", "plan_enter"} <= {
            string(r.get("permission")) for r in denied
        }
        self._is_subagent = bool(record.get("parentID"))
        return [Opened(about.cwd)]

    def _prompt(self, text: str) -> list[Event]:
        if re.search(_OF_A_PLUGIN, text) or not (text := without_wrappers(text)):
            return self.passage(Role.MACHINE, text)
        self._prompts += 1
        if "project-transcript" in text and (asked := re.search(_OUR_COMMAND, text)):
            self.note_loaded(text)
            return self.prompt(f"/loadbundle {asked[1]}", "command")
        if skill := re.search(_SKILL, text):
            return self.prompt(f"/{skill[1]} {text[skill.end() :].strip()}", "command")
        if quoted := re.fullmatch(_QUOTED_BY_RUN, text):
            text = quoted[1].replace('\\"', '"')
        return self.prompt(text)

    def _tool(self, record: Record) -> list[Event]:
        name = string(record.get("name"))
        given, about = mapping(record.get("input")), mapping(record.get("about"))
        made = self.calls(str(self.place), calls.calls_of(name, given, self.about.cwd))
        status, error = calls.status_of(record), string(record.get("error"))
        output = string(record.get("output")) or error
        self.result(made, output)
        if name in ("task", "subagent"):
            output = re.sub(_REPORT_TAGS, "", output)
            child = first_string(about, "sessionId", "sessionID")
            if child.replace("_", "").isalnum():
                self._children.setdefault(child, []).append((self.ts, made[0].id))
            if about.get("status") == "running":  # its text is a receipt
                status = Status.UNFINISHED
        rewrote = None
        if name == "write" and about.get("exists") is not False:  # nothing tells what was there
            rewrote = string(given.get("content")), string(given.get("content"))
        events: list[Event] = [Exposed(secrets_typed(given)), *made]
        if status is not Status.UNFINISHED:
            events += [
                Outcome(call.id, status, output=output, has_run=not error, rewrote=rewrote)
                for call in made
            ]
        elif about.get("shellID") and made:
            self._shells[string(about["shellID"])] = made[0].id
        answers = about.get("answers") if name == "question" else None
        for question, answer in zip(calls.questions_in(given), answers or (), strict=False):
            chosen = ", ".join(map(string, answer)) if isinstance(answer, list) else string(answer)
            events += self.prompt(chosen, "answer", question)
        return events + self.prompt(error.partition("following feedback: ")[2], "rejection")
