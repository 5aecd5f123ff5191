"""Read Claude Code's records, in file order, into events."""

from collections.abc import Callable, Iterable, Iterator

from projector.agents.claude import calls, passages, results
from projector.agents.claude.calls import read_call
from projector.agents.claude.emptiness import SeenSoFar
from projector.agents.claude.messages import ENVELOPE, blocks_of, is_notice, texts
from projector.agents.claude.places import subagent_files
from projector.agents.claude.prompts import attachments_in, is_task_note, typed_in, words_in
from projector.agents.claude.queue import Queue
from projector.agents.claude.rewinds import Rewinds
from projector.agents.events import (
    About,
    Call,
    Compacted,
    Event,
    Exposed,
    OnBranch,
    Opened,
    Role,
    Typed,
    Withdrawn,
)
from projector.agents.intents import secrets_typed
from projector.agents.jsonl.fields import (
    first_string,
    flag,
    mapping,
    mappings,
    string,
    timestamp,
    to_seconds,
    whole,
)
from projector.agents.jsonl.parse import Record
from projector.agents.places import Transcript, in_file, is_uuid, stem
from projector.agents.reader import Reader, Subagent, Words, runs_load
from projector.base.errors import SUBAGENT, NotASession
from projector.model.tools import Kind
from projector.shell.verdicts import Status

# Known to hold nothing that we keep. Some repeat a prompt or an input, and would count twice.
_PASSED_OVER = frozenset({
    "summary", "last-prompt", "file-history-snapshot", "file-history-delta",
    "api-request", "api-request-blob", "api-request-route", "api-request-shape", "call-started",
    "declined-call", "session-owner", "mode", "bridge-session", "atis-latch", "tools-used",
    "cost-state", "agent-name", "agent-color", "agent-setting", "worktree-state", "relocated",
    "tag", "attribution-snapshot", "frame-link", "continued-in", "history-suppression",
    "content-replacement", "fork-context-ref", "observer-ref", "isolation-latch", "memory-mode",
    "ended-by-model", "artifact-comment-monitor", "artifact-autoreact-ledger",
})  # fmt: skip
_LISTINGS = ("TaskList", "TaskGet")
_WINDOW = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")


class ClaudeReader(Reader):
    COMPACTION = b'"compact_boundary"'
    ENVELOPE = ENVELOPE

    def __init__(self, transcript: Transcript | None, with_passages: bool) -> None:
        super().__init__(transcript, with_passages)
        self._seen_so_far = SeenSoFar()
        self._queue = Queue()
        self._rewinds = Rewinds()
        self._pending: dict[str, tuple[Call, list[str]]] = {}  # by id, each with its questions
        self._seen: set[str] = set()  # records that gave words or a compaction may come again
        self._unanswered: set[int] = set()
        self._delegating: dict[str, str] = {}  # the time of each call that may, by its id
        self._delegated_by: dict[str, list[str]] = {}  # those ids, by the subagent or the workflow
        self._has_asked = False
        self._is_named = False  # by the person, which wins over a generated title
        self._handlers: dict[str, Callable[[Record], Iterable[Event]]] = {
            "user": self._user,
            "assistant": self._assistant,
            "attachment": self._attachment,
            "system": self._system,
            "progress": self._progress,
            "queue-operation": self._queue_operation,
            "custom-title": self._setting,
            "ai-title": self._setting,
            "pr-link": self._setting,
            "permission-mode": self._setting,
        }

    @staticmethod
    def recognises(head: bytes) -> bool:
        """Its transcripts have no fixed opening."""
        return True

    def read(self, record: Record) -> Iterable[Event]:
        if flag(record.get("isSidechain")) and not self.is_a_subagents:
            self._seen_so_far.subagent = True
            self.note_passages(passages.of_a_subagent(record))
            return self.delegated(next(reversed(self._delegating), ""), record)
        record_type = string(record.get("type"))
        handler = self._handlers.get(record_type)
        if handler is None and record_type not in _PASSED_OVER:
            self.about.unknown += 1
            self._seen_so_far.note_unknown(record)
            return ()
        events = handler(record) if handler else ()
        self._seen_so_far.known = True
        self._rewinds.recent.append(record.get("uuid"))
        return events

    def subagents(self) -> Iterator[Subagent]:
        """Nested ones lie beside the others, so the session's reader finds them all."""
        if not self.transcript or self.is_a_subagents:
            return
        for file, names in subagent_files(self.transcript.place, self._delegated_by):
            ids = [each for name in names for each in self._delegated_by.get(name, [name])]
            calls = [(self._delegating[each], each) for each in ids if each in self._delegating]
            if calls and file.is_file():
                yield Subagent(in_file(self.transcript.places, "", file), calls)

    def finish(self, is_empty: bool) -> About:
        about = self.about
        about.unanswered = self._unanswered | set(self._queue.places)
        if is_empty:
            self._seen_so_far.explain_emptiness(about)
        elif self.transcript:
            name = stem(self.transcript.place)
            in_subagents = self.transcript.place.parent.name == "subagents"
            if name.startswith("agent-") and name != about.id and in_subagents:
                raise NotASession(SUBAGENT)  # its records carry the parent's id
            if is_uuid(name) or not about.id:
                about.id = name
        return about

    def _envelope(self, record: Record) -> list[Event]:
        """Take what the conversation's records say about the session."""
        about = self.about
        self.note_time(record.get("timestamp"))
        owner = string(record.get("sessionId"))
        if owner and owner != about.id:
            about.id = owner  # the last one: records copied from another session come first
            self._rewinds.forget()
        events: list[Event] = []
        branch = string(record.get("gitBranch"))
        if branch and branch != about.branch:
            about.branch = branch
            events.append(OnBranch(branch))
        if about.pull_request:  # the records before its link may not have the new branch yet
            about.pull_request_branch = about.pull_request_branch or about.branch
        if "forkedFrom" in record:
            about.source = "fork"
        is_opened = bool(about.cwd)
        about.cwd = string(record.get("cwd")) or about.cwd
        if about.cwd and not is_opened:
            events.append(Opened(about.cwd))
        return events

    def _is_replay(self, key: object) -> bool:
        key = string(key)
        if key in self._seen:
            return True
        if key:
            self._seen.add(key)
        return False

    def _typed(self, words: Words, usual_via: str = "", question: str = "") -> Typed:
        self._unanswered.add(self.place)
        return self.typed(words._replace(via=words.via or usual_via, question=question))

    def _dismiss(self, record: Record) -> None:
        time = timestamp(record.get("timestamp")) or self.time
        self.about.dismissed.add((self.line, to_seconds(time)))

    def _machine_text(self, marks: Record, written: list[str]) -> list[Event]:
        """Withdraw the entry of the queue that this text was."""
        unmarked = words_in(written)
        text = unmarked.text if unmarked else "\n".join(written)
        if "scheduledTaskId" in marks:
            self._queue.note_scheduled(text)
        is_delivered = "origin" in marks or marks.get("promptSource") == "system"
        places = self._queue.arrived_as_machine_text(text, is_delivered or not unmarked)
        return [Withdrawn(place) for place in places]

    def _note_misshapen(self) -> None:
        self.about.misshapen += 1
        self._seen_so_far.unread_conversation = True

    def _assistant(self, record: Record) -> list[Event]:
        events, blocks = self._envelope(record), blocks_of(record)
        if blocks is None:
            self._note_misshapen()
            return events
        self.note_passages(passages.reply(blocks, Role.NOTICE if is_notice(record) else Role.AGENT))
        if not is_notice(record):
            self._seen_so_far.replies += 1
            self._unanswered.clear()
            self.note_window(_window(record))
        for block in blocks:
            if block.get("type") == "tool_use" and string(block.get("name")):
                events += self._call(block, record)
            elif block.get("type") == "text":
                events.append(self.secrets_in_reply(string(block.get("text"))))
            elif block.get("type") in ("tool_use", None):
                self._note_misshapen()
        return events

    def _call(self, block: Record, record: Record) -> list[Event]:
        call = read_call(block, string(record.get("cwd")), self.ts)
        self.note_passages(passages.call(call, block))
        if not isinstance(call, Call):
            return [call]
        questions = calls.questions_of(call, block)
        if questions or call.tool in _LISTINGS or runs_load([call]):
            self._pending[call.id] = call, questions
        given = mapping(block.get("input"))
        if call.kind is Kind.AGENT or call.tool in ("Workflow", "Skill", "SendMessage"):
            self._delegating[call.id] = call.ts
        if call.tool == "SendMessage":
            self._delegated_by.setdefault(string(given.get("to")), []).append(call.id)
        if call.tool in ("CronCreate", "ScheduleWakeup"):
            self._queue.note_scheduled(string(given.get("prompt")))
        elif call.tool.startswith("mcp__") and (secrets := secrets_typed(given)):
            return [Exposed(secrets), call]
        return [call]

    def _user(self, record: Record) -> list[Event]:
        events, blocks = self._envelope(record), blocks_of(record)
        if blocks is None:
            self._note_misshapen()
            return events
        result_blocks = [block for block in blocks if block.get("type") == "tool_result"]
        if result_blocks:
            return events + self._results(record, result_blocks, blocks)
        written = texts(blocks)
        if blocks and not any(written) and not any("source" in block for block in blocks):
            self._note_misshapen()
        events += results.jobs_notified(written) + results.shell_output(written)
        words = typed_in(record, written) or attachments_in(record, blocks)
        self.note_passages(passages.handed_back(record))
        if not words or words.kind is not Kind.PROMPT:
            self._dismiss(record)
        if flag(record.get("isCompactSummary")):
            self._note_opening_summary(record)
            self.note_passages(passages.summary(written))
            return events
        self.note_passages(passages.written(words, written))
        # A skill's output or a paste is a load. A notice that quotes a view is not.
        origin = mapping(record.get("origin")).get("kind", "human")
        if words or (origin == "human" and not "".join(written[:1]).startswith("<")):
            self.note_loaded("\n".join(written))
        if not words:
            events += self._machine_text(record, written)
        is_a_turn = words or not flag(record.get("isMeta"))
        if is_a_turn and not self._is_replay(record.get("uuid")):
            events += self._turn(record, words)
        return events

    def _note_opening_summary(self, record: Record) -> None:
        if self._seen_so_far.typed or self._seen_so_far.replies:
            return
        self.about.opens_with_summary = True
        # `--fork-session` copies from the last compaction on. The copies name their first writer.
        is_copy = record.get("session_id", self.about.id) != self.about.id
        self.about.source = "fork" if is_copy or "forkedFrom" in record else "compact"

    def _turn(self, record: Record, words: Words | None) -> list[Event]:
        repeated = self._queue.arrived_as_turn(words.text if words else "")
        events: list[Event] = [Withdrawn(earlier) for earlier in repeated]
        if not words:
            return events
        if words.text.split()[0] == "/clear" and not self._seen_so_far.replies:
            self.about.source = "clear"
        self._seen_so_far.typed = True
        if words.kind is Kind.PROMPT:
            self._note_permission_mode(record)
            self._note_who_asked(record)
            # In 1.0.x, slash commands and `!` input share a parent without any rewind.
            if words.via in ("", "plan", "attachment") or (
                words.via == "command" and "turnPosition" in record
            ):
                events += self._rewinds.begin_turn(self.place, record, self._seen_so_far.replies)
        was_queued = record.get("promptSource") == "queued"
        events.append(self._typed(words, "queued" if was_queued else ""))
        return events

    def _note_who_asked(self, record: Record) -> None:
        """People also type in hosts that are built on the SDK, but a script seldom asks twice."""
        is_marked_human = "origin" in record or any(
            "<system_instruction>" in text for text in texts(blocks_of(record))
        )
        by_sdk = string(record.get("entrypoint")).startswith("sdk")
        self.about.is_scripted = by_sdk and not is_marked_human and not self._has_asked
        self._has_asked = True

    def _results(
        self, record: Record, result_blocks: list[Record], blocks: list[Record]
    ) -> list[Event]:
        events: list[Event] = [*results.jobs_reported(record, result_blocks[0])]
        answers = results.answers(record)
        typed = []
        for block in result_blocks:
            outcome = results.read_outcome(block, record)
            call, questions = self._pending.pop(outcome.id, (None, []))
            events.append(outcome)
            if child := first_string(mapping(record.get("toolUseResult")), "agentId", "runId"):
                self._delegated_by.setdefault(child, []).append(outcome.id)
            if questions and not answers and not outcome.status:
                answers = calls.answers_in(outcome.output, questions)
            elif call and call.kind is Kind.COMMAND:
                self.note_loaded(outcome.output)
            elif call and call.tool in _LISTINGS and not outcome.status:
                events.append(calls.tasks_listed(outcome.id, outcome.output, record))
            words = None
            if outcome.status is Status.REJECTED:
                words = words_in([results.rejection_words(block, record)])
            if words:
                typed.append((Words(words.text, "rejection"), ""))
            self.note_passages(passages.result(outcome.output, block, words))
        typed[:0] = [(Words(answer, "answer"), asked) for asked, answer in answers]
        if len(blocks) > len(result_blocks):
            comment = typed_in(record, texts(blocks))
            self.note_passages(passages.written(comment, texts(blocks)))
            if comment:
                typed.append((Words(comment.text, "comment"), ""))
        if typed and not self._is_replay(record.get("uuid")):
            events += [self._typed(words, question=asked) for words, asked in typed]
        return events

    def _progress(self, record: Record) -> list[Event]:
        """Some versions copy a subagent's records into these."""
        data = mapping(record.get("data"))
        if data.get("type") != "agent_progress":
            return []
        copied = mapping(data.get("message")) | {"cwd": record.get("cwd")}
        return self.delegated(string(record.get("parentToolUseID")), copied)

    def _attachment(self, record: Record) -> Iterable[Event]:
        attachment = mapping(record.get("attachment"))
        if attachment.get("type") == "hook_additional_context":
            self.note_loaded("\n".join(texts(attachment.get("content"))), by_hook=True)
        if attachment.get("type") != "queued_command":
            return ()
        written = texts(attachment.get("prompt"))
        self.note_passages(passages.handed_back(attachment))
        if attachment.get("commandMode", "prompt") != "prompt":
            self.note_passages(passages.written(None, written))
            return results.jobs_notified(written)
        if self._is_replay(record.get("uuid")):
            return ()
        words = typed_in(attachment, written)
        self.note_passages(passages.written(words, written))
        events = self._envelope(record)
        if not words or words.kind is not Kind.PROMPT:
            self._dismiss(record)
        if not words:
            return events + self._machine_text(attachment, written)
        events += [Withdrawn(earlier) for earlier in self._queue.arrived_mid_turn(words.text)]
        return [*events, self._typed(words, "queued")]

    def _queue_operation(self, record: Record) -> Iterable[Event]:
        operation, written = record.get("operation"), texts(record.get("content"))
        words = typed_in(record, written)
        text: str | None = words.text if words else ""
        if record.get("content") is None:
            text = None
        if operation == "enqueue":
            return self._enqueue(record, words, written) or results.jobs_notified(written)
        if operation == "dequeue":
            self._queue.dequeue()
        elif operation == "remove":
            self._queue.remove(text)
        elif operation in ("popAll", "popOne"):
            self.note_time(record.get("timestamp"), may_be_the_start=False)
            take = self._queue.take_back if operation == "popAll" else self._queue.take_back_one
            return [Withdrawn(earlier) for earlier in take(text)]
        return results.jobs_notified(written)

    def _enqueue(self, record: Record, words: Words | None, written: list[str]) -> list[Event]:
        self.note_time(record.get("timestamp"), may_be_the_start=False)
        if words and (is_task_note(words.text) or self._queue.is_scheduled(words.text)):
            words = None
        self.note_passages(passages.aside(words, written))
        if not words or words.kind is not Kind.PROMPT:
            self._dismiss(record)
            return []
        if self._is_replay(f"{record.get('timestamp', self.place)} {hash(words.text)}"):
            return []
        repeated = self._queue.enqueue(self.place, words.text)
        return [*map(Withdrawn, repeated), self._typed(words, "queued")]

    def _system(self, record: Record) -> list[Event]:
        subtype = record.get("subtype")
        if subtype == "compact_boundary" and not self._is_replay(record.get("uuid")):
            self._rewinds.forget()
            return [*self._envelope(record), Compacted(self.line, self.ts)]
        if subtype == "away_summary":
            self.note_passages(passages.recap(record))
            return []
        written = texts(record.get("content"))
        words = words_in(written) if subtype == "local_command" else None
        if words and words.via != "command":
            words = None
        self.note_passages(passages.aside(words, written))
        if not words or self._is_replay(record.get("uuid")):
            return []
        # Filed here, it ran in the client. Without arguments it cannot have asked for work.
        if " " not in words.text:
            words = words._replace(kind=Kind.HOUSEKEEPING)
        if words.kind is not Kind.PROMPT:
            self._dismiss(record)
        return self._envelope(record) + self._turn(record, words)

    def _setting(self, record: Record) -> list[Event]:
        about = self.about
        if title := string(record.get("customTitle")):
            about.title, self._is_named = title, True
        elif not self._is_named:
            about.title = string(record.get("aiTitle")) or about.title
        number = whole(record.get("prNumber"))
        linked = string(record.get("prUrl")) or (f"#{number}" if number else "")
        if linked and linked != about.pull_request:
            about.pull_request, about.pull_request_branch = linked, ""
        self._note_permission_mode(record)
        return []

    def _note_permission_mode(self, record: Record) -> None:
        if mode := string(record.get("permissionMode")):
            self.about.permission_mode = mode


def _window(record: Record) -> int:
    usage = mapping(mapping(record.get("message")).get("usage"))
    # With several iterations, the usage is their sum. An advisor's is another model's window.
    steps = [each for each in mappings(usage.get("iterations")) if each.get("type") == "message"]
    return max(sum([whole(step.get(name, 0)) for name in _WINDOW]) for step in steps or [usage])
