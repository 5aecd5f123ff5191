"""Read Codex's records into events, in its bare, legacy and paginated generations."""

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from projector.agents.codex import calls, passages, places, prompts
from projector.agents.codex.items import (
    ENVELOPE,
    cwd_in,
    findings_in,
    is_started_by_a_program,
    is_subagents,
    payload_of,
    text_of,
)
from projector.agents.codex.ledger import Ledger
from projector.agents.codex.scripts import secrets_in_script
from projector.agents.events import (
    About,
    Call,
    Compacted,
    Event,
    Exposed,
    Inherited,
    OnBranch,
    Opened,
    Outcome,
    Rewound,
)
from projector.agents.intents import secrets_typed
from projector.agents.jsonl.fields import first_string, mapping, mappings, string, unpacked, whole
from projector.agents.jsonl.lines import opening_lines
from projector.agents.jsonl.parse import Record
from projector.agents.places import Transcript, in_file, stem
from projector.agents.reader import Reader, Subagent, Words, attached, runs_load
from projector.base.errors import SUBAGENT, UNREAD, NeedsConverting, NotASession, ProjectorError
from projector.base.text import joined, title_of

_ENVELOPES = ("response_item", "event_msg")
_SPAWNED = "You are the newly spawned agent"
_FIRST_PAGINATED = [0, 147]
# Known to hold nothing that we keep.
_PASSED_OVER = frozenset({
    "world_state", "token_usage_record", "retained_context", "inter_agent_communication_metadata",
    "inter_agent_communication", "reasoning", "realtime_item", "security_risk_score",
    "dynamic_tools_updated",
})  # fmt: skip
_SINGLE_JSON = rb'\s*\{\s*"session"\s*:\s*\{'
_RECORD_TYPE = rb'"type": ?"(?:session_meta|response_item|event_msg|turn_context)"'
_BARE = (b'"instructions"', b'"id"', b'"timestamp"')  # the first generation's first line


class CodexReader(Reader):
    COMPACTION = b'"compacted"'
    ENVELOPE = ENVELOPE

    def __init__(self, transcript: Transcript | None, with_passages: bool) -> None:
        super().__init__(transcript, with_passages)
        self._ledger = Ledger()
        self._is_bare = False
        self._is_paginated = False
        self._is_reviewing = False
        self._is_subagent = False
        self._copy_ends: int | str = 0  # at an ordinal, or at a text
        self._children: dict[str, list[tuple[str, str]]] = {}  # as `Subagent.calls`, by thread
        self._has_replies = False
        self._turns: list[tuple[int, int]] = []  # each standing prompt's place and ordinal
        self._seen: set[tuple[str, int]] = set()
        self._questions: dict[str, dict[str, str]] = {}
        self._goal = ""
        self._review_title = ""
        self._review_id = ""
        self._ordinal = 0
        self._handlers: dict[str, Callable[[Record], Iterable[Event]]] = {
            "message": self._message,
            "web_search_call": self._web_search,
            "token_count": self._token_count,
            "thread_rolled_back": self._rolled_back,
            "thread_goal_updated": self._goal_updated,
            "thread_name_updated": self._named,
            "Plan": self._plan,
            **dict.fromkeys(("sub_agent_activity", "SubAgentActivity"), self._activity),
            **dict.fromkeys(calls.CALLS, self._call),
            **dict.fromkeys(("function_call_output", "custom_tool_call_output"), self._output),
            **dict.fromkeys(("user_message", "UserMessage"), self._user_message),
            **dict.fromkeys(("exec_command_end", "CommandExecution"), self._ended),
            **dict.fromkeys(("patch_apply_end", "FileChange"), self._ended),
            **dict.fromkeys(("mcp_tool_call_end", "McpToolCall"), self._ledger.tool_event),
            **dict.fromkeys(("entered_review_mode", "EnteredReviewMode"), self._review),
            **dict.fromkeys(("exited_review_mode", "ExitedReviewMode"), self._review),
        }

    @staticmethod
    def recognises(head: bytes) -> bool:
        """Raises for the one form of its files that we don't read."""
        if re.match(_SINGLE_JSON, head):
            raise NeedsConverting(
                "a Codex session in the single JSON file of early 2025; convert it with: "
                "jq -c '.session, .items[]' FILE > session.jsonl"
            )
        lines = opening_lines(head)
        if b'"parentUuid"' in lines[0]:
            return False
        if all(key in lines[0] for key in _BARE) and b'"type"' not in lines[0]:
            return True
        return any(b'"payload"' in line and re.search(_RECORD_TYPE, line) for line in lines)

    def earlier_files(self) -> list[Path]:
        """A rewind's file copies nothing, so the turns before it are read from where they are."""
        return places.earlier_files(self.transcript.place) if self.transcript else []

    def subagents(self) -> Iterator[Subagent]:
        for thread, delegating in self._children.items():
            with suppress(OSError):
                if self.transcript and (file := places.rollout_of(thread, self.transcript.place)):
                    yield Subagent(in_file(self.transcript.places, thread, file), delegating)

    def _is_in_the_copy(self, payload: Record) -> bool:
        """A subagent that was forked starts with all that its parent had done."""
        if isinstance(self._copy_ends, int):
            return self._ordinal < self._copy_ends
        if text_of(payload.get("output")).startswith(self._copy_ends):
            self._copy_ends = 0
        return True

    def _activity(self, event: Record) -> list[Event]:
        self._note_child(
            string(event.get("agent_thread_id")), first_string(event, "event_id", "id")
        )
        return []

    def _note_child(self, thread: str, call_id: str) -> None:
        for call in self._ledger.made_by(call_id):
            if thread and isinstance(call, Call):
                self._children.setdefault(thread, []).append((call.ts, call.id))

    def finish(self, is_empty: bool) -> About:
        about = self.about
        if self._is_subagent:
            raise NotASession(SUBAGENT)
        if not self._turns:  # a review on the way is not what the session is about
            about.title = about.title or self._review_title
        about.has_only_first_branch = True
        if is_empty and self._has_replies and not self._seen and not about.title:
            raise ProjectorError(UNREAD)
        if self.transcript and not about.id:
            about.id = self.transcript.session or stem(self.transcript.place)
        about.title = places.title_of(about.id) or about.title
        about.is_scripted = about.is_scripted and len(self._turns) < 2
        return about

    def read(self, record: Record) -> Iterable[Event]:
        self._ordinal = whole(record.get("ordinal"))
        about, payload = self.about, payload_of(record)
        self.note_time(record.get("timestamp"))
        self._ledger.ts = self.ts
        record_type = string(record.get("type"))
        if self._is_subagent and (not self.is_a_subagents or self._is_in_the_copy(payload)):
            return ()
        if record_type == "session_meta" or (not record_type and "instructions" in record):
            self._is_bare = not record_type
            return self._meta(payload)
        if record_type == "turn_context":
            about.permission_mode = string(payload.get("approval_policy"))
            return self._moved(string(payload.get("cwd")))
        if record_type == "compacted":
            self.note_passages(passages.summary(payload))
            return [Compacted(self.line, self.ts)]
        handler = self._handlers.get(string(payload.get("type")))
        if handler and (self._is_bare or record_type in _ENVELOPES):
            return handler(payload)
        if record_type not in (*_ENVELOPES, *_PASSED_OVER) and "record_type" not in record:
            about.unknown += 1
        self.note_passages(passages.of_no_event(payload, is_an_item=record_type != "event_msg"))
        return ()

    def _meta(self, meta: Record) -> list[Event]:
        about, base = self.about, mapping(meta.get("history_base"))
        if about.id:
            # A file that a rewind began says how much stands. Any other repeat means nothing.
            is_rewind = meta.get("id") == about.id and self.line <= 1 and self._is_paginated
            kept = whole(base.get("end_ordinal_exclusive"))
            undone = sum(ordinal >= kept for _, ordinal in self._turns) if is_rewind else 0
            return self._rewind(undone)
        self._is_subagent = is_subagents(meta)
        if self._is_subagent and meta.get("forked_from_id"):
            self._copy_ends = whole(meta.get("subagent_history_start_ordinal")) or _SPAWNED
        self._is_paginated = meta.get("history_mode") == "paginated"
        # Migrating an older file makes it paginated, and gives it no events.
        version = [int(each) for each in re.findall(r"\d{1,9}", string(meta.get("cli_version")))]
        self._ledger.has_events = self._is_paginated and not [0] < version < _FIRST_PAGINATED
        about.id = string(meta.get("id"))
        about.branch = string(mapping(meta.get("git")).get("branch"))
        about.remote = string(mapping(meta.get("git")).get("repository_url"))
        about.head = string(mapping(meta.get("git")).get("commit_hash"))
        about.is_scripted = is_started_by_a_program(meta)
        events = self._moved(string(meta.get("cwd")))
        if about.branch:
            events.append(OnBranch(about.branch, is_only_first=True))
        if parent := string(meta.get("forked_from_id")):
            about.source = "fork"
            if base:  # it copies nothing, so its history is its parent's bundle
                about.note_loaded(parent)
            if base and parent < about.id:  # ids start with a time, so this can't go in a circle
                events += [
                    Inherited(each) for each in places.CodexPlaces().transcripts(session=parent)
                ]
        return events

    def _moved(self, cwd: str) -> list[Event]:
        if not cwd:
            return []
        self.about.cwd = self._ledger.cwd = cwd
        if self._ledger.home:
            return []
        self._ledger.home = cwd
        return [Opened(cwd)]

    def _typed(self, found: list[Words]) -> list[Event]:
        events: list[Event] = []
        for words in found:
            key = (self.time, hash(words))
            if key in self._seen and not self._is_bare:
                continue  # an old record, appended again
            self._seen.add(key)
            events.append(self.typed(words))
        return events

    def _user_message(self, event: Record) -> list[Event]:
        text = text_of(event.get("message") or event.get("content"))
        found = self._words(text) if event.get("kind", "plain") == "plain" else []
        if not text.strip() and (images := prompts.images_in(event)):
            found = [attached(images)]
        if not self._is_bare:
            self.note_passages(passages.echo(found, text))
        if self._is_reviewing or event.get("kind", "plain") != "plain":
            return []
        self.note_loaded(text)
        self._turns.append((self.place, self._ordinal))
        return self._typed(found)

    def _words(self, message: str) -> list[Words]:
        """The prompts of a review are generated."""
        return [] if self._is_reviewing else prompts.words_in(message)

    def _message(self, item: Record) -> list[Event]:
        """Prompts are taken from their events, since the client also writes as the user."""
        text, role = text_of(item.get("content")), item.get("role")
        if role == "assistant":
            self._has_replies = True
            self.note_passages(passages.reply(text))
            return [self.secrets_in_reply(text)]
        if role == "developer":
            self.note_loaded(text, by_hook=True)
            self.note_passages(passages.written([], text))
            return []
        shell_input = prompts.shell_input(text)
        self.note_passages(passages.written(shell_input or self._words(text), text))
        events = self._typed(shell_input)
        if events:
            events.append(prompts.shell_outcome(text))
        if self._is_bare:
            events += self._moved(cwd_in(item)) + self._user_message(item)
        return events

    def _call(self, item: Record) -> list[Event]:
        given = calls.arguments_of(item)
        if item.get("name") == "request_user_input":
            asked = mappings(given.get("questions"))
            questions = {string(each.get("id")): string(each.get("question")) for each in asked}
            self._questions[string(item.get("call_id"))] = questions
        elif item.get("name") == "create_goal":  # the agent's own, which is no prompt
            self._goal = string(given.get("objective"))
        secrets = secrets_typed(given) + secrets_in_script(string(item.get("input")))
        made = self._ledger.call(item)
        self.note_passages(passages.call(item, made))
        return [Exposed(secrets), *made]

    def _output(self, item: Record) -> list[Event]:
        call_id, text = string(item.get("call_id")), text_of(item.get("output"))
        if runs_load(self._ledger.made_by(call_id)):
            self.note_loaded(text.replace("\\n", "\n").replace('"output":"', "\n"))
        if '"agent_id"' in text[:200]:
            self._note_child(string(mapping(unpacked(text)).get("agent_id")), call_id)
        events = self._ledger.output(call_id, text)
        self.note_passages(passages.result(text))
        if call_id in self._questions:
            events += self._typed(prompts.answers_in(text, self._questions.pop(call_id)))
        return events

    def _ended(self, event: Record) -> list[Event]:
        self._ledger.has_events |= event.get("type") == "CommandExecution"
        events = [] if event.get("source") == "user_shell" else self._ledger.event(event)
        self.note_passages(passages.intents(events))
        self.note_passages(passages.ended(event))
        return events

    def _web_search(self, item: Record) -> list[Event]:
        action = mapping(item.get("action"))
        return self._done("WebSearch", first_string(action, "query", "url", "pattern"))

    def _plan(self, item: Record) -> list[Event]:
        """Whether the person took it is told only by their next words."""
        text = string(item.get("text"))
        return self._done("ExitPlanMode", title_of(text), text)

    def _done(self, tool: str, intent: str, plan: str = "") -> list[Event]:
        call = Call(f"at {self.place}", tool, intent, ts=self.ts, text=plan)
        self.note_passages(passages.intents([call]))
        return [call, Outcome(call.id)]

    def _token_count(self, event: Record) -> list[Event]:
        usage = mapping(mapping(event.get("info")).get("last_token_usage"))
        self.note_window(usage.get("input_tokens"))
        return []

    def _rolled_back(self, event: Record) -> list[Event]:
        return self._rewind(whole(event.get("num_turns")))

    def _rewind(self, turns: int) -> list[Event]:
        undone = self._turns[-turns:] if turns > 0 else []
        del self._turns[len(self._turns) - len(undone) :]
        return [Rewound(place) for place, _ in undone]

    def _goal_updated(self, event: Record) -> list[Event]:
        goal, before = string(mapping(event.get("goal")).get("objective")), self._goal
        self._goal = goal
        return self._typed([Words(goal, "command")]) if goal not in ("", before) else []

    def _named(self, event: Record) -> list[Event]:
        self.about.title = string(event.get("thread_name"))
        return []

    def _review(self, event: Record) -> list[Event]:
        """A subagent makes it. Only its custom instructions were typed."""
        was_reviewing = self._is_reviewing
        self._is_reviewing = string(event.get("type")).lower().startswith("entered")
        if was_reviewing and not self._is_reviewing:
            return [Outcome(self._review_id, output=findings_in(event))]
        if was_reviewing or not self._is_reviewing:
            return []
        title = joined(": ", "Review", string(event.get("user_facing_hint")))
        self._review_title, self._review_id = self._review_title or title, f"at {self.place}"
        instructions = string(mapping(event.get("target")).get("instructions"))
        typed = self._typed([Words(instructions, "command")]) if instructions else []
        return [*typed, Call(self._review_id, "Agent", title, ts=self.ts)]
