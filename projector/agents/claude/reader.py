"""Read Claude Code's records, in file order, into events."""

from collections.abc import Callable, Iterable
from pathlib import Path

from projector.agents.claude import passages, pending, results
from projector.agents.claude.calls import read_call
from projector.agents.claude.messages import blocks_of, is_notice, texts
from projector.agents.claude.prompts import Words, is_task_note, typed_in, words_in
from projector.agents.claude.queue import Queue
from projector.agents.claude.rewinds import Rewinds
from projector.agents.claude.signs import Signs
from projector.agents.events import (
    Call,
    Compacted,
    Event,
    Exposed,
    OnBranch,
    Opened,
    Role,
    Session,
    Typed,
    Withdrawn,
)
from projector.agents.files import is_uuid, stem
from projector.agents.injected import injected_sessions, is_load
from projector.agents.intents import secrets_typed
from projector.agents.jsonl.fields import (
    flag,
    mapping,
    mappings,
    string,
    timestamp,
    to_seconds,
    whole,
)
from projector.agents.jsonl.parse import Record
from projector.agents.protocol import Tell, Transcript
from projector.base.errors import SUBAGENT, NotASession
from projector.masking import exposed
from projector.model.tools import Kind

# Known to hold nothing that we keep. Some repeat a prompt or an input, and would count twice.
_PASSED_OVER = frozenset({
    "progress", "summary", "last-prompt", "file-history-snapshot", "file-history-delta",
    "api-request", "api-request-blob", "api-request-route", "api-request-shape", "call-started",
    "declined-call", "session-owner", "mode", "bridge-session", "atis-latch", "tools-used",
    "cost-state", "agent-name", "agent-color", "agent-setting", "worktree-state", "relocated",
    "tag", "attribution-snapshot", "frame-link", "continued-in", "history-suppression",
    "content-replacement", "fork-context-ref", "observer-ref", "isolation-latch", "memory-mode",
    "ended-by-model", "artifact-comment-monitor", "artifact-autoreact-ledger",
})  # fmt: skip
_LISTINGS = ("TaskList", "TaskGet")
_WINDOW = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")


class ClaudeReader:
    def __init__(self, transcript: Transcript | None, tell: Tell) -> None:
        self._path = transcript.place if transcript else None
        self._tell = tell
        self._session = Session()
        self._signs = Signs()
        self._queue = Queue()
        self._rewinds = Rewinds()
        self._pending: dict[str, tuple[Call, list[str]]] = {}  # by id, each with its questions
        self._last_reply = ""  # which a lone value may answer
        self._seen: set[str] = set()  # records that gave words or a compaction may come again
        self._unanswered: set[int] = set()
        self._has_asked = False
        self._is_named = False  # by the person, which wins over a generated title
        self._time = ""
        self._line = 0
        self._place = 0
        self._handlers: dict[str, Callable[[Record], Iterable[Event]]] = {
            "user": self._user,
            "assistant": self._assistant,
            "attachment": self._attachment,
            "system": self._system,
            "queue-operation": self._queue_operation,
            "custom-title": self._setting,
            "ai-title": self._setting,
            "pr-link": self._setting,
            "permission-mode": self._setting,
        }

    def earlier_files(self) -> list[Path]:
        return []

    def read(self, line: int, record: Record) -> Iterable[Event]:
        self._line = line
        self._place += 1
        if flag(record.get("isSidechain")):
            self._signs.subagent = True
            self._tell(passages.of_a_subagent(record))
            return ()
        record_type = string(record.get("type"))
        handler = self._handlers.get(record_type)
        if handler is None and record_type not in _PASSED_OVER:
            self._session.unknown += 1
            self._signs.note_unknown(record)
            return ()
        events = handler(record) if handler else ()
        self._signs.known = True
        self._rewinds.recent.append(record.get("uuid"))
        return events

    def finish(self, is_empty: bool) -> Session:
        session = self._session
        session.unanswered = self._unanswered | set(self._queue.places)
        if is_empty:
            self._signs.explain_emptiness(session)
        elif self._path:
            name = stem(self._path)
            in_subagents = self._path.parent.name == "subagents"
            if name.startswith("agent-") and name != session.id and in_subagents:
                raise NotASession(SUBAGENT)  # its records carry the parent's id
            if is_uuid(name) or not session.id:
                session.id = name
        return session

    def _envelope(self, record: Record) -> list[Event]:
        """Take what the conversation's records say about the session."""
        session = self._session
        time = self._note_time(record)
        session.start = session.start or time
        owner = string(record.get("sessionId"))
        if owner and owner != session.id:
            session.id = owner  # the last one: records copied from another session come first
            self._rewinds.forget()
        events: list[Event] = []
        branch = string(record.get("gitBranch"))
        if branch and branch != session.branch:
            session.branch = branch
            events.append(OnBranch(branch))
        if session.pull_request:  # the records before its link may not have the new branch yet
            session.pull_request_branch = session.pull_request_branch or session.branch
        if "forkedFrom" in record:
            session.source = "fork"
        is_opened = bool(session.cwd)
        session.cwd = string(record.get("cwd")) or session.cwd
        if session.cwd and not is_opened:
            events.append(Opened(session.cwd))
        return events

    def _note_time(self, record: Record) -> str:
        time = timestamp(record.get("timestamp"))
        if time:
            self._time = time
            self._session.end = max(self._session.end, time)
        return time

    def _is_replay(self, key: object) -> bool:
        key = string(key)
        if key in self._seen:
            return True
        if key:
            self._seen.add(key)
        return False

    def _typed(self, words: Words, usual_via: str = "", question: str = "") -> Typed:
        self._unanswered.add(self._place)
        time, via = to_seconds(self._time), words.via or usual_via
        secrets = exposed.given_in_answer(question or self._last_reply, words.text)
        return Typed(self._place, self._line, time, words.text, via, question, words.kind, secrets)

    def _dismiss(self, record: Record) -> None:
        time = timestamp(record.get("timestamp")) or self._time
        self._session.dismissed.add((self._line, to_seconds(time)))

    def _machine_text(self, marks: Record, written: list[str]) -> list[Event]:
        """Withdraw the entry of the queue that this text was."""
        unmarked = words_in(written)
        text = unmarked.text if unmarked else "\n".join(written)
        if "scheduledTaskId" in marks:
            self._queue.note_scheduled(text)
        is_delivered = "origin" in marks or marks.get("promptSource") == "system"
        places = self._queue.arrived_as_machine_text(text, is_delivered or not unmarked)
        return [Withdrawn(place) for place in places]

    def _note_loaded(self, written: Iterable[str], by_hook: bool = False) -> None:
        for text in written:
            for earlier in injected_sessions(text):
                self._session.note_loaded(earlier, by_hook)

    def _note_misshapen(self) -> None:
        self._session.misshapen += 1
        self._signs.unread_conversation = True

    def _assistant(self, record: Record) -> list[Event]:
        events, blocks = self._envelope(record), blocks_of(record)
        if blocks is None:
            self._note_misshapen()
            return events
        self._tell(passages.reply(blocks, Role.NOTICE if is_notice(record) else Role.AGENT))
        if not is_notice(record):
            self._signs.replies += 1
            self._unanswered.clear()
            self._session.window = max(self._session.window, _window(record))
        for block in blocks:
            if block.get("type") == "tool_use" and string(block.get("name")):
                events += self._call(block, record)
            elif block.get("type") == "text":
                self._last_reply = string(block.get("text"))
                if secrets := exposed.in_reply(self._last_reply):
                    events.append(Exposed(secrets))
            elif block.get("type") in ("tool_use", None):
                self._note_misshapen()
        return events

    def _call(self, block: Record, record: Record) -> list[Event]:
        call = read_call(block, string(record.get("cwd")), to_seconds(self._time))
        self._tell(passages.call(call, block))
        if not isinstance(call, Call):
            return [call]
        questions = pending.questions_of(call, block)
        if (
            questions
            or call.tool in _LISTINGS
            or (call.kind is Kind.COMMAND and is_load(call.intent))
        ):
            self._pending[call.id] = call, questions
        given = mapping(block.get("input"))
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
        words = typed_in(record, written)
        if not words or words.kind is not Kind.PROMPT:
            self._dismiss(record)
        if flag(record.get("isCompactSummary")):
            self._note_opening_summary(record)
            self._tell(passages.summary(written))
            return events
        self._tell(passages.written(words, written))
        # A skill's output or a paste is a load. A notice that quotes a view is not.
        origin = mapping(record.get("origin")).get("kind", "human")
        if words or (origin == "human" and not "".join(written[:1]).startswith("<")):
            self._note_loaded(written)
        if not words:
            events += self._machine_text(record, written)
        is_a_turn = words or not flag(record.get("isMeta"))
        if is_a_turn and not self._is_replay(record.get("uuid")):
            events += self._turn(record, words)
        return events

    def _note_opening_summary(self, record: Record) -> None:
        if self._signs.typed or self._signs.replies:
            return
        self._signs.opens_with_summary = True
        # `--fork-session` copies from the last compaction on. The copies name their first writer.
        is_copy = record.get("session_id", self._session.id) != self._session.id
        self._session.source = "fork" if is_copy or "forkedFrom" in record else "compact"

    def _turn(self, record: Record, words: Words | None) -> list[Event]:
        repeated = self._queue.arrived_as_turn(words.text if words else "")
        events: list[Event] = [Withdrawn(earlier) for earlier in repeated]
        if not words:
            return events
        if words.text.split()[0] == "/clear" and not self._signs.replies:
            self._session.source = "clear"
        self._signs.typed = True
        if words.kind is Kind.PROMPT:
            self._note_permission_mode(record)
            self._note_who_asked(record)
            # In 1.0.x, slash commands and `!` input share a parent without any rewind.
            if words.via in ("", "plan") or (words.via == "command" and "turnPosition" in record):
                events += self._rewinds.begin_turn(self._place, record, self._signs.replies)
        was_queued = record.get("promptSource") == "queued"
        events.append(self._typed(words, "queued" if was_queued else ""))
        return events

    def _note_who_asked(self, record: Record) -> None:
        """People also type in hosts that are built on the SDK, but a script seldom asks twice."""
        is_marked_human = "origin" in record or any(
            "<system_instruction>" in text for text in texts(blocks_of(record))
        )
        by_sdk = string(record.get("entrypoint")).startswith("sdk")
        self._session.is_scripted = by_sdk and not is_marked_human and not self._has_asked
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
            if questions and not answers and not outcome.status:
                answers = pending.answers_in(outcome.output, questions)
            elif call and call.kind is Kind.COMMAND:
                self._note_loaded([outcome.output])
            elif call and call.tool in _LISTINGS and not outcome.status:
                events.append(pending.tasks_listed(outcome.id, outcome.output, record))
            words = None
            if outcome.status == "rejected":
                words = words_in([results.rejection_words(block, record)])
            if words:
                typed.append((Words(words.text, "rejection"), ""))
            self._tell(passages.result(outcome.output, block, words))
        typed[:0] = [(Words(answer, "answer"), asked) for asked, answer in answers]
        if len(blocks) > len(result_blocks):
            comment = typed_in(record, texts(blocks))
            self._tell(passages.written(comment, texts(blocks)))
            if comment:
                typed.append((Words(comment.text, "comment"), ""))
        if typed and not self._is_replay(record.get("uuid")):
            events += [self._typed(words, question=asked) for words, asked in typed]
        return events

    def _attachment(self, record: Record) -> Iterable[Event]:
        attachment = mapping(record.get("attachment"))
        if attachment.get("type") == "hook_additional_context":
            self._note_loaded(texts(attachment.get("content")), by_hook=True)
        if attachment.get("type") != "queued_command":
            return ()
        written = texts(attachment.get("prompt"))
        if attachment.get("commandMode", "prompt") != "prompt":
            self._tell(passages.written(None, written))
            return results.jobs_notified(written)
        if self._is_replay(record.get("uuid")):
            return ()
        words = typed_in(attachment, written)
        self._tell(passages.written(words, written))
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
            self._note_time(record)
            take = self._queue.take_back if operation == "popAll" else self._queue.take_back_one
            return [Withdrawn(earlier) for earlier in take(text)]
        return results.jobs_notified(written)

    def _enqueue(self, record: Record, words: Words | None, written: list[str]) -> list[Event]:
        self._note_time(record)
        if words and (is_task_note(words.text) or self._queue.is_scheduled(words.text)):
            words = None
        self._tell(passages.aside(words, written))
        if not words or words.kind is not Kind.PROMPT:
            self._dismiss(record)
            return []
        if self._is_replay(f"{record.get('timestamp', self._place)} {hash(words.text)}"):
            return []
        repeated = self._queue.enqueue(self._place, words.text)
        return [*map(Withdrawn, repeated), self._typed(words, "queued")]

    def _system(self, record: Record) -> list[Event]:
        subtype = record.get("subtype")
        if subtype == "compact_boundary" and not self._is_replay(record.get("uuid")):
            self._rewinds.forget()
            return [*self._envelope(record), Compacted(self._line, to_seconds(self._time))]
        if subtype == "away_summary":
            self._tell(passages.recap(record))
            return []
        written = texts(record.get("content"))
        words = words_in(written) if subtype == "local_command" else None
        if words and words.via != "command":
            words = None
        self._tell(passages.aside(words, written))
        if not words or self._is_replay(record.get("uuid")):
            return []
        # Filed here, it ran in the client. Without arguments it cannot have asked for work.
        if " " not in words.text:
            words = words._replace(kind=Kind.HOUSEKEEPING)
        if words.kind is not Kind.PROMPT:
            self._dismiss(record)
        return self._envelope(record) + self._turn(record, words)

    def _setting(self, record: Record) -> list[Event]:
        session = self._session
        if title := string(record.get("customTitle")):
            session.title, self._is_named = title, True
        elif not self._is_named:
            session.title = string(record.get("aiTitle")) or session.title
        number = whole(record.get("prNumber"))
        linked = string(record.get("prUrl")) or (f"#{number}" if number else "")
        if linked and linked != session.pull_request:
            session.pull_request, session.pull_request_branch = linked, ""
        self._note_permission_mode(record)
        return []

    def _note_permission_mode(self, record: Record) -> None:
        if mode := string(record.get("permissionMode")):
            self._session.permission_mode = mode


def _window(record: Record) -> int:
    usage = mapping(mapping(record.get("message")).get("usage"))
    # With several iterations, the usage is their sum. An advisor's is another model's window.
    steps = [each for each in mappings(usage.get("iterations")) if each.get("type") == "message"]
    return max(sum([whole(step.get(name, 0)) for name in _WINDOW]) for step in steps or [usage])
