"""The reader for Claude Code's transcripts: one pass over the records, in file order, yielding events."""

from collections.abc import Callable, Iterable, Iterator

from projector.reading import background, tools
from projector.reading.diagnose import Signs
from projector.reading.events import Compacted, Event, Opened, Session, Typed, Withdrawn
from projector.reading.injected import injected_sessions
from projector.reading.parse import Record
from projector.reading.queued import Queue
from projector.reading.rewinds import Rewinds
from projector.reading.shapes import blocks_of, flag, mapping, string, texts, timestamp, to_seconds, whole
from projector.reading.typed import Words, words_in

# Known to hold nothing that we keep. Some repeat a prompt or a tool's input, and would be counted twice.
PASSED_OVER = frozenset({
    "progress", "summary", "last-prompt", "file-history-snapshot", "file-history-delta", "api-request",
    "api-request-blob", "api-request-route", "api-request-shape", "call-started", "declined-call",
    "session-owner", "mode", "bridge-session", "atis-latch", "tools-used", "cost-state", "agent-name",
    "agent-color", "agent-setting", "worktree-state", "relocated", "tag", "attribution-snapshot",
})  # fmt: skip
_WINDOW = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")
_MOST_LOADED = 20


def nobody_typed(record: Record) -> bool:
    origin = mapping(record.get("origin")).get("kind", "human")
    return origin != "human" or flag(record.get("isMeta")) or flag(record.get("isCompactSummary"))


class Reader:
    """Fills in `session` and `signs` as it goes."""

    def __init__(self, session: Session) -> None:
        self.session = session
        self.signs = Signs()
        self._queue = Queue()
        self._rewinds = Rewinds()
        self._seen: set[str] = set()  # records that gave words or a compaction: they may be appended again
        self._cwd = ""
        self._named = False  # by the person, which wins over a generated title
        self._time = ""
        self._line = 0

    def events(self, records: Iterable[tuple[int, Record]]) -> Iterator[Event]:
        handlers: dict[str, Callable[[int, Record], Iterable[Event]]] = {
            "user": self._user,
            "assistant": self._assistant,
            "attachment": self._attachment,
            "system": self._system,
            "queue-operation": self._queue_operation,
            **dict.fromkeys(("custom-title", "ai-title", "pr-link", "permission-mode"), self._setting),
        }
        for place, (self._line, record) in enumerate(records):
            kind = string(record.get("type"))
            if "isSidechain" in record and flag(record["isSidechain"]):
                self.signs.subagent = True
                continue
            if handler := handlers.get(kind):
                yield from handler(place, record)
            elif kind not in PASSED_OVER:
                self.session.unknown += 1
                self.signs.note_unknown(record)
                continue
            self.signs.known = True
            self._rewinds.recent.append(record.get("uuid"))
        self.session.unanswered.update(self._queue.places)

    def _envelope(self, record: Record) -> list[Event]:
        """Take what the conversation's records say about the session."""
        session = self.session
        if time := self._note_time(record):
            session.start = session.start or time
        if (owner := record.get("sessionId")) != session.id and string(owner):
            session.id = string(owner)  # the last one: records copied from another session come first
            self._rewinds.forget()
        session.branch = string(record.get("gitBranch")) or session.branch
        if "forkedFrom" in record:
            session.source = "fork"
        if not self._cwd and (cwd := string(record.get("cwd"))):
            self._cwd = cwd
            return [Opened(cwd)]
        return []

    def _note_time(self, record: Record) -> str:
        time = timestamp(record.get("timestamp"))
        if time:
            self._time = time
            self.session.end = max(self.session.end, time)
        return time

    def _is_replay(self, key: str) -> bool:
        if not key:
            return False
        replay = key in self._seen
        self._seen.add(key)
        return replay

    def _typed(self, place: int, text: str, via: str, question: str = "") -> Typed:
        self.session.unanswered.add(place)
        return Typed(place, self._line, to_seconds(self._time), text, via, question)

    def _note_loaded(self, blocks: Iterable[str]) -> None:
        for earlier in (found for text in blocks for found in injected_sessions(text)):
            others = [each for each in self.session.loaded if each != earlier]
            self.session.loaded = [*others, earlier][-_MOST_LOADED:]

    def _assistant(self, place: int, record: Record) -> list[Event]:
        events, blocks = self._envelope(record), blocks_of(record)
        message = mapping(record.get("message"))
        if blocks is None:
            self._misshapen()
        elif message.get("model") != "<synthetic>":
            self.signs.replies += 1
            self.session.unanswered.clear()
            usage = mapping(message.get("usage"))
            window = sum([whole(usage.get(name, 0)) for name in _WINDOW])
            self.session.window = max(self.session.window, window)
        for block in blocks or ():
            if block.get("type") == "tool_use" and string(block.get("name")):
                events.append(tools.read_call(block, string(record.get("cwd"))))
            elif block.get("type") in ("tool_use", None):
                self._misshapen()
        return events

    def _misshapen(self) -> None:
        self.session.damaged += 1
        self.signs.unread_conversation = True

    def _user(self, place: int, record: Record) -> list[Event]:
        events, blocks = self._envelope(record), blocks_of(record)
        if blocks is None:
            self._misshapen()
            return events
        results = [block for block in blocks if block.get("type") == "tool_result"]
        if results:
            return events + self._results(place, record, results, blocks)
        written = texts(blocks)
        if blocks and not any(written) and not any("source" in block for block in blocks):
            self._misshapen()
        self._note_loaded(written)
        events += background.notified(written)
        if flag(record.get("isCompactSummary")):
            self._note_opening_summary(record)
        elif not flag(record.get("isMeta")) and not self._is_replay(string(record.get("uuid"))):
            events += self._turn(place, record, None if nobody_typed(record) else words_in(written))
        return events

    def _note_opening_summary(self, record: Record) -> None:
        if not self.signs.typed and not self.signs.replies:
            self.signs.opens_with_summary = True
            # `--fork-session` copies from the last compaction on, and the copies name the process that wrote them.
            copied = record.get("session_id", self.session.id) != self.session.id
            self.session.source = "fork" if copied or "forkedFrom" in record else "compact"

    def _turn(self, place: int, record: Record, words: Words | None) -> list[Event]:
        repeated = self._queue.arrived_as_turn(words.text if words else "")
        events: list[Event] = [Withdrawn(earlier) for earlier in repeated]
        if not words:
            return events
        if words.text.split()[0] == "/clear" and not self.signs.replies:
            self.session.source = "clear"
        self.signs.typed = True
        if words.housekeeping:
            return events
        self.session.permission_mode = string(record.get("permissionMode")) or self.session.permission_mode
        # In 1.0.x, slash commands and `!` input share a parent without any rewind.
        if words.via in ("", "plan") or (words.via == "command" and "turnPosition" in record):
            events += self._rewinds.begin_turn(place, record, self.signs.replies)
        via = words.via or ("queued" if record.get("promptSource") == "queued" else "")
        return [*events, self._typed(place, words.text, via)]

    def _results(self, place: int, record: Record, results: list[Record], blocks: list[Record]) -> list[Event]:
        events: list[Event] = [*background.reported(mapping(record.get("toolUseResult")))]
        said: list[tuple[Words | None, str]] = []
        for block in results:
            outcome = tools.read_outcome(block, record)
            events.append(outcome)
            if outcome.status == "rejected":
                said.append((words_in([tools.rejection_words(block, record)]), "rejection"))
            elif (text := tools.result_text(block)).startswith("# "):
                self._note_loaded([text.partition("\n")[0]])
        if len(blocks) > len(results) and not nobody_typed(record):
            said.append((words_in(texts(blocks)), "comment"))
        answers = tools.answers(record)
        if (said or answers) and not self._is_replay(string(record.get("uuid"))):
            events += [self._typed(place, answer, "answer", question) for question, answer in answers]
            events += [self._typed(place, words.text, via) for words, via in said if words]
        return events

    def _attachment(self, place: int, record: Record) -> list[Event]:
        attachment = mapping(record.get("attachment"))
        if attachment.get("type") == "hook_additional_context":
            self._note_loaded(texts(attachment.get("content")))
        if attachment.get("type") != "queued_command":
            return []
        if attachment.get("commandMode", "prompt") != "prompt":
            return [*background.notified(texts(attachment.get("prompt")))]
        words = None if nobody_typed(attachment) else words_in(texts(attachment.get("prompt")))
        if self._is_replay(string(record.get("uuid"))):
            return []
        text = words.text if words else "\n".join(texts(attachment.get("prompt")))
        events = self._envelope(record) + [Withdrawn(n) for n in self._queue.arrived_mid_turn(text)]
        if words and not words.housekeeping:
            events.append(self._typed(place, words.text, words.via or "queued"))
        return events

    def _queue_operation(self, place: int, record: Record) -> list[Event]:
        operation, content = record.get("operation"), record.get("content")
        words = None if nobody_typed(record) else words_in(texts(content))
        text = None if content is None else words.text if words else ""
        if operation == "enqueue" and words and not words.housekeeping:
            if not self._is_replay(f"{record.get('timestamp', place)} {hash(words.text)}"):
                self._note_time(record)
                self._queue.enqueue(place, words.text)
                return [self._typed(place, words.text, words.via or "queued")]
        elif operation == "dequeue":
            self._queue.dequeue()
        elif operation == "remove":
            self._queue.remove(text)
        elif operation == "popAll":
            self._note_time(record)
            return [Withdrawn(earlier) for earlier in self._queue.take_back(text)]
        return [*background.notified(texts(content))]

    def _system(self, place: int, record: Record) -> list[Event]:
        subtype = record.get("subtype")
        if subtype == "compact_boundary" and not self._is_replay(string(record.get("uuid"))):
            self._rewinds.forget()
            return [*self._envelope(record), Compacted(self._line, to_seconds(self._time))]
        if subtype == "local_command":
            words = words_in(texts(record.get("content")))
            if words and words.via == "command" and not self._is_replay(string(record.get("uuid"))):
                # Filed here, it ran in the client. Without arguments it cannot have asked for work.
                words = words._replace(housekeeping=words.housekeeping or " " not in words.text)
                return self._envelope(record) + self._turn(place, record, words)
        return []

    def _setting(self, place: int, record: Record) -> list[Event]:
        session = self.session
        if title := string(record.get("customTitle")):
            session.title, self._named = title, True
        elif not self._named:
            session.title = string(record.get("aiTitle")) or session.title
        number = whole(record.get("prNumber"))
        session.pull_request = string(record.get("prUrl")) or (f"#{number}" if number else session.pull_request)
        session.permission_mode = string(record.get("permissionMode")) or session.permission_mode
        return []
