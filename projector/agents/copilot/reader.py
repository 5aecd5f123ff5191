"""Read Copilot CLI's events into ours."""

import re
from collections.abc import Callable, Iterable
from functools import cached_property

from projector.agents.copilot import calls, side_files
from projector.agents.copilot.places import ENVELOPE
from projector.agents.events import (
    SHELL_INPUT,
    About,
    Call,
    Compacted,
    Event,
    Exposed,
    Opened,
    Outcome,
    Role,
    TaskCall,
)
from projector.agents.intents import secrets_typed
from projector.agents.jsonl.fields import first_string, flag, mapping, mappings, string
from projector.agents.jsonl.lines import opening_lines
from projector.agents.jsonl.parse import Record
from projector.agents.places import Transcript
from projector.agents.reader import Made, Reader, attached, status_of_exit
from projector.agents.wrappers import without_wrappers
from projector.model.tools import Kind
from projector.shell.verdicts import Status

# Known to hold nothing that we keep. Hooks and the model's own events repeat what was said.
_PASSED_OVER = (
    "hook.", "model.", "system.", "assistant.", "session.", "subagent.", "permission.", "skill.",
    "human_response.", "tool.", "user_input.", "external_tool.", "tool_search.", "mcp.",
)  # fmt: skip
_ANSWER = r"(?s)User (?:responded|selected): ?(?! ?The user is not available)(.+)"  # in autopilot
_PLAN_FEEDBACK = r"(?s)Plan not approved\. User feedback:(.*?)(?:\n\nPlease update the plan.*)?\Z"
# What VS Code puts around the words.
_IN_AN_EDITOR = r"(?s)\A\s*<.*?<(userRequest|user_query)>(.*)</\1>"
_MOST_OPEN = 2000

_RECORD = rb'\s*\{\s*"type": ?"(?:session\.start|user\.message|assistant\.\w+|tool\.execution_\w+)"'


class CopilotReader(Reader):
    COMPACTION = b'"session.compaction_complete"'
    ENVELOPE = ENVELOPE

    def __init__(self, transcript: Transcript | None, with_passages: bool) -> None:
        super().__init__(transcript, with_passages)
        self._open: dict[str, Made] = {}  # the calls that have no result yet
        self._shells: dict[str, Made] = {}  # those that run on
        self._tasks: dict[str, str] = {}  # the session's call behind each subagent
        self._background: dict[str, Made] = {}  # those calls whose subagent works on
        self._reports: dict[str, str] = {}  # each subagent's last words
        self._polls: dict[str, str] = {}  # the shell that a call looks at
        self._handlers: dict[str, Callable[[Record], Iterable[Event]]] = {
            "session.start": self._start,
            "session.resume": self._start,
            "session.context_changed": lambda data: self._start({"context": data}),
            "session.info": self._info,
            "session.error": self._error,
            "session.usage_record": self._usage,
            "session.shutdown": self._usage,
            "session.compaction_complete": self._compacted,
            "session.task_complete": lambda data: self.reply(string(data.get("summary"))),
            "user.message": self._user_message,
            "assistant.message": lambda data: self.reply(string(data.get("content"))),
            "tool.user_requested": self._shell_input,
            "tool.execution_start": self._call,
            "tool.execution_complete": self._result,
            "permission.completed": self._permission,
            "system.notification": self._notification,
            "abort": self._abort,
        }

    @staticmethod
    def recognises(head: bytes) -> bool:
        lines = opening_lines(head)
        return b'"copilotVersion"' in lines[0] or any(re.match(_RECORD, line) for line in lines)

    def finish(self, is_empty: bool) -> About:
        if self.transcript:
            self.about.id = self.transcript.session or self.about.id
            self.about.title = side_files.title_of(self.transcript.place)
        self.about.has_only_first_branch = self.about.cuts_what_is_undone = True
        return self.about

    def read(self, record: Record) -> Iterable[Event]:
        kind, data = string(record.get("type")), mapping(record.get("data"))
        self.note_time(record.get("timestamp"))
        if (record.get("agentId") or data.get("parentToolCallId")) and not self.is_a_subagents:
            return self._of_a_subagent(kind, data, record)
        if kind in self._handlers:
            return self._handlers[kind](data)
        self.about.unknown += not kind.startswith(_PASSED_OVER)
        return ()

    def _of_a_subagent(self, kind: str, data: Record, record: Record) -> list[Event]:
        agent = string(record.get("agentId"))
        task = first_string(data, "parentToolCallId", "toolCallId")
        self.passage(Role.SUBAGENT, string(data.get("content")))
        if kind == "subagent.started":
            self._tasks[agent] = self._tasks.get(string(data.get("parentId")), task)
        elif kind == "assistant.message" and data.get("content"):
            self._reports[agent] = string(data["content"])
        elif kind in ("subagent.completed", "subagent.failed"):
            status = Status.FAILED if kind == "subagent.failed" else Status.OK
            status = Status.INTERRUPTED if flag(data.get("cancelled")) else status
            return _ended(self._background.pop(task, []), status, self._reports.pop(agent, ""))
        elif kind == "permission.completed":  # the person's own words
            return self.prompt(string(mapping(data.get("result")).get("feedback")), "rejection")
        task = self._tasks.get(agent) or string(data.get("parentToolCallId"))
        return self.delegated(task and f"{task} 0", record)

    def _start(self, data: Record) -> list[Event]:
        about, context = self.about, mapping(data.get("context"))
        about.id = about.id or string(data.get("sessionId"))
        about.branch = string(context.get("branch")) or about.branch
        about.cwd = string(context.get("cwd")) or about.cwd
        if name := string(context.get("repository")):
            host = string(context.get("repositoryHost")) or "github.com"
            about.remote = about.remote or f"{host}/{name}"
        about.head = about.head or string(context.get("headCommit"))
        return [Opened(about.cwd)]

    def _info(self, data: Record) -> list[Event]:
        if data.get("infoType") == "fork" and string(data.get("message")).startswith("Forked from"):
            self.about.source = "fork"
        return []

    def _error(self, data: Record) -> list[Event]:
        return self.passage(Role.NOTICE, string(data.get("message")))

    def _usage(self, data: Record) -> list[Event]:
        sizes = [data.get(name) for name in ("currentTokens", "preCompactionTokens")]
        sizes.append(mapping(data.get("usage")).get("inputTokens"))
        self.note_window(*sizes)
        return []

    def _compacted(self, data: Record) -> list[Event]:
        if data.get("success") is False:
            return []
        self._usage(data)
        self.passage(Role.SUMMARY, string(data.get("summaryContent")))
        return [Compacted(self.line, self.ts)]

    def _user_message(self, data: Record) -> list[Event]:
        text = without_wrappers(string(data.get("content")).strip())
        if data.get("source") or flag(data.get("isAutopilotContinuation")):
            return self.passage(Role.MACHINE, text)
        if request := re.match(_IN_AN_EDITOR, text):
            text = request[2].strip()
        names = [
            first_string(each, "displayName", "path", "type")
            for each in mappings(data.get("attachments"))
        ]
        if names and not text:
            return self.prompt(*attached(names)[:2])
        via = "command" if re.match(r"/[\w:-]+(?:\s|$)", text) else ""
        return self.prompt(text, "queued" if data.get("delivery") == "steering" else via)

    def _shell_input(self, data: Record) -> list[Event]:
        command = string(mapping(data.get("arguments")).get("command"))
        return self.prompt(f"!{command}", "shell") if command else []

    @cached_property
    def _todos(self) -> TaskCall | None:
        return side_files.todos_of(self.transcript.place) if self.transcript else None

    def _call(self, data: Record) -> list[Event]:
        call_id, name = string(data.get("toolCallId")), string(data.get("toolName"))
        given = mapping(data.get("arguments"))
        made = calls.calls_of(name, data.get("arguments"), self.about.cwd)
        if name == "sql" and "todos" in string(given.get("query")) and self._todos:
            made = [self._todos]
        elif name.startswith(("read_", "stop_")) and given.get("shellId"):
            self._polls[call_id] = string(given["shellId"])
        self._open[call_id] = self.calls(call_id, made)
        if name == "task" and given.get("mode") == "background":
            self._background[call_id] = self._open[call_id]
        if len(self._open) > _MOST_OPEN:
            del self._open[next(iter(self._open))]
        return [Exposed(secrets_typed(given)), *self._open[call_id]]

    def _result(self, data: Record) -> list[Event]:
        call_id, text = string(data.get("toolCallId")), calls.text_of(data)
        made = self._open.pop(call_id, [])
        self.result(made, text)
        if flag(data.get("isUserRequested")):
            return [
                Outcome(SHELL_INPUT, calls.status_of(data, True), output=calls.printed_in(text))
            ]
        events: list[Event] = []
        if (shell := self._polls.pop(call_id, "")) and flag(data.get("success")):
            status = calls.status_of(data, is_a_command=True)
            if status is not Status.UNKNOWN:
                events += _ended(self._shells.pop(shell, []), status, calls.printed_in(text))
        first = made[0] if made and isinstance(made[0], Call) else None
        is_a_command = first is not None and first.kind is Kind.COMMAND
        if is_a_command and (shell := calls.shell_that_runs_on(text)):
            self._shells[shell] = made
            return events
        if first and first.kind is Kind.AGENT and text.startswith("Agent started in background"):
            return events  # a receipt, and no report
        self._background.pop(call_id, None)
        if first and first.kind is Kind.PLAN and text.startswith("Plan not approved"):
            feedback = re.match(_PLAN_FEEDBACK, text)
            words = self.prompt(feedback[1], "rejection") if feedback else []
            return _ended(made, Status.REJECTED) + words
        has_run = flag(data.get("success"))
        events += _ended(made, calls.status_of(data, is_a_command), calls.printed_in(text), has_run)
        if first and first.tool == "AskUserQuestion" and (answer := re.match(_ANSWER, text)):
            events += self.prompt(answer[1], "answer", first.intent)
        return events

    def _permission(self, data: Record) -> list[Event]:
        """A call that is refused with Esc has no result."""
        result = mapping(data.get("result"))
        if result.get("kind") == "cancelled":
            return _ended(self._open.pop(string(data.get("toolCallId")), []), Status.REJECTED)
        return self.prompt(string(result.get("feedback")), "rejection")

    def _notification(self, data: Record) -> list[Event]:
        """Its output may still be read, so the shell is not forgotten."""
        about = mapping(data.get("kind"))
        made = self._shells.get(string(about.get("shellId")), [])
        return _ended(made, status_of_exit(about.get("exitCode")))

    def _abort(self, data: Record) -> list[Event]:
        cut_short = [call for made in self._open.values() for call in made]
        self._open.clear()
        self.passage(Role.INTERRUPTION, "The turn was interrupted.")
        return _ended(cut_short, Status.INTERRUPTED)


def _ended(made: Made, status: Status, output: str = "", has_run: bool = True) -> list[Event]:
    return [Outcome(call.id, status, output=output, has_run=has_run) for call in made]
