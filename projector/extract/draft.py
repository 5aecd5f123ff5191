"""Take notes during a reading. They are raw until `masked_session` has had them."""

import re
from collections import deque

from projector.agents.events import Call, Outcome, Passage, Role, Typed
from projector.base.paths import relative
from projector.base.text import ELLIPSIS
from projector.extract.names import is_prose, names_in
from projector.extract.output import note_output
from projector.masking.gate import Gate
from projector.model.bundle import Action, Bundle, commits_of
from projector.model.fingerprints import fingerprints_of
from projector.model.masking import LONGEST_TEXT, secrets_behind_masks
from projector.model.notes import MOST_CHARS, Message, Note, Notes, Speaker, Step, size_of, text_of
from projector.model.notes_merge import with_what_was_lost
from projector.model.tools import Kind, kind_of
from projector.shell.shorten import Shortener
from projector.shell.verdicts import Status, Verdict

_LAST_CALL_CHARS = 200
_NAMES_A_SECRET = r"password|secret|token|api.?key"
_SPEAKERS = {
    Role.AGENT: Speaker.AGENT,
    Role.REPORT: Speaker.SUBAGENT,
    Role.SUMMARY: Speaker.SUMMARY,
    Role.TASK: Speaker.TASK,
    Role.RECAP: Speaker.RECAP,
    Role.NOTICE: Speaker.NOTICE,
    Role.INTERRUPTION: Speaker.INTERRUPTION,
}


class Draft:
    """It teaches the gate nothing before `notes`, so a bundle is the same with and without it."""

    def __init__(self, gate: Gate, until: str = "", fingerprints: bool = False) -> None:
        """`until` is the end of a bundle whose transcript may have grown since."""
        self.line = 0  # of the record at hand
        self.cwd = ""
        self._gate = gate
        self._until = until[:19]
        self._takes_fingerprints = fingerprints  # for which all that was written must be masked
        self._lines: dict[int, int] = {}  # of the calls that may delegate, by their action's id
        self._is_past_the_end = False
        self._notes = Notes()
        self._is_complete = False
        self._kept: deque[tuple[Note, int, Action | None]] = deque()  # each with its size
        self._chars = 0
        self._by_action: dict[int, Note] = {}  # by the id of an action that `_kept` holds
        self._secrets: set[str] = set()  # from the texts that were not kept
        self._prompt_times: set[str] = set()
        self._last_command: Call | None = None  # if that is what the last call was
        self._last_reply: Message | None = None  # while it may be the last of its turn

    def add_prompt(self, typed: Typed) -> None:
        self._note_time(typed.ts)
        self._prompt_times.add(typed.ts)
        text = typed.without_secrets()
        self._add(Message(self.line, Speaker.PERSON, text, typed.ts))
        if typed.via == "plan":
            self._add(Message(self.line, Speaker.PLAN, text))
        if typed.via in ("", "command", "plan", "answer", "attachment"):
            self._last_reply = None

    def add_call(self, call: Call, action: Action) -> None:
        self._note_time(call.ts)
        if self._last_reply and call.tool != "AskUserQuestion":
            self._last_reply.ends_turn = False
        self._last_reply = None
        if not self._is_past_the_end:
            is_a_command = call.kind is Kind.COMMAND and call.tool != "PowerShell"
            self._last_command = call if is_a_command else None
            self._notes.last_call = f"{action.tool} {action.target}"
        if call.kind in (Kind.CHANGE, Kind.COMMAND):
            self._add(self._step(self.line, call), action)
        elif call.kind is Kind.PLAN:
            self._add(Message(self.line, Speaker.PLAN, call.text), action)
        elif call.kind is Kind.AGENT and call.text:
            self._add(Message(self.line, Speaker.BRIEF, call.text))
        if call.kind in (Kind.AGENT, Kind.TOOL):
            self._lines[id(action)] = self.line

    def add_delegated(
        self, delegating: Action, call: Call, action: Action, outcome: Outcome, verdict: Verdict
    ) -> None:
        """It stands at the line of the delegating call, and pushes no other note out."""
        if id(delegating) in self._lines and self._chars < MOST_CHARS * 0.9:
            step = self._step(self._lines[id(delegating)], call)
            step.by_subagent = True
            self._keep(step, action)
            self.add_outcome(outcome, action, verdict)

    def _step(self, line: int, call: Call) -> Step:
        step = Step(line, call.tool, call.intent, call.ts, folder=call.path, deleted=call.deletes)
        step.in_background = call.in_background
        if call.kind is Kind.CHANGE:
            self._note_change(step, call.removed, call.added)
        return step

    def _note_change(self, step: Step, before: str, after: str) -> None:
        if not is_prose(step.target):
            step.new_names, step.lost_names = names_in(after, before), names_in(before, after)
        if self._takes_fingerprints and (before != after or not step.fingerprints):
            step.fingerprints = fingerprints_of(after, before, self._gate.without_learning)

    def add_shell_input(self, call: Call, action: Action, line: int) -> None:
        self._add(Step(line or self.line, call.tool, call.intent, call.ts, is_typed=True), action)

    def add_outcome(self, outcome: Outcome, action: Action, verdict: Verdict) -> None:
        """`action` has taken the outcome already."""
        note, output = self._by_action.get(id(action)), outcome.output.strip()
        if isinstance(note, Message) and outcome.plan:
            note.text = self._ends(outcome.plan)
        kind = kind_of(action.tool)
        if kind is Kind.AGENT and output and not outcome.status:
            self._add(Message(self.line, Speaker.SUBAGENT, output))
        elif outcome.rewrote and isinstance(note, Step):
            self._note_change(note, *outcome.rewrote)
        elif kind is Kind.COMMAND and isinstance(note, Step):
            note.verdict = verdict
            if output and action.status not in (Status.UNFINISHED, Status.REJECTED):
                note_output(note, action.status, output)
            # A line that was left out may label a secret in one that was kept.
            if note.output:
                end = output[-2 * LONGEST_TEXT :]
                labelled = end if self._gate.patterns else _where_secrets_are_named(end)
                self._secrets.update(self._gate.secrets_in(labelled))

    def add_passage(self, passage: Passage) -> None:
        text = passage.text.strip()
        if passage.role in (Role.MACHINE, Role.INTERRUPTION):
            self._last_reply = None
        if not text or passage.role not in _SPEAKERS:
            return
        message = Message(self.line, _SPEAKERS[passage.role], text)
        self._add(message)
        if passage.role is Role.AGENT and not self._is_past_the_end:
            message.ends_turn, self._last_reply = True, message
            self._notes.last_call = ""

    def shares_a_prompt_with(self, bundle: Bundle) -> bool:
        times = {prompt.ts for prompt in bundle.prompts if prompt.line}
        return not times or not times.isdisjoint(self._prompt_times)

    def notes(self, bundle: Bundle, kept: Notes | None = None) -> Notes:
        """Call this after the last event, with the session's whole bundle, and its kept notes."""
        if not self._is_complete:
            self._complete(bundle)
            behind_masks = secrets_behind_masks(bundle, kept, self._notes)
            self._gate.learn([*sorted(self._secrets), *behind_masks])
            if kept:
                self._notes = with_what_was_lost(self._notes, kept, bundle)
            self._is_complete = True
        return self._notes

    def _complete(self, bundle: Bundle) -> None:
        notes, home = self._notes, bundle.header.cwd
        notes.cwd, notes.end = self.cwd, bundle.header.end
        if notes.last_call and (call := self._last_command):
            masked = self._gate.mask(call.intent)
            short = Shortener(home).shorten(masked, _LAST_CALL_CHARS, call.path)
            notes.last_call = f"{call.tool} {short}"
        for note, _, action in self._kept:
            if action:
                note.status = action.status
            if isinstance(note, Message):
                notes.messages.append(note)
                continue
            if action and kind_of(action.tool) is Kind.CHANGE:
                note.target = relative(note.target, home)
            if action:
                note.commit, note.committed_in = " ".join(commits_of(action)), action.folder
            note.cwd = home if note.folder in ("", home) else ""
            note.folder = note.folder or home
            notes.steps.append(note)
        notes.steps.sort(key=lambda step: step.line)

    def _note_time(self, ts: str) -> None:
        if self._until and ts[:19] > self._until:
            self._is_past_the_end, self._last_reply = True, None

    def _add(self, note: Note, action: Action | None = None) -> None:
        if self._is_past_the_end:
            self._secrets.update(self._gate.secrets_in(text_of(note)))
        else:
            self._keep(note, action)

    def _keep(self, note: Note, action: Action | None) -> None:
        if isinstance(note, Message):
            note.text = self._ends(note.text)
        else:
            note.target = self._ends(note.target)
        size = size_of(note)
        self._kept.append((note, size, action))
        self._chars += size
        if action:
            self._by_action[id(action)] = note
        while self._chars > MOST_CHARS:
            self._drop_the_earliest()

    def _drop_the_earliest(self) -> None:
        note, size, action = self._kept.popleft()
        self._chars -= size
        self._by_action.pop(id(action), None)
        self._notes.first_line = max(2, note.line + 1, self._notes.first_line)
        if not action:  # a call has passed the gate on its way into the bundle
            self._secrets.update(self._gate.secrets_in(text_of(note)))

    def _ends(self, text: str) -> str:
        """Twice what can be kept, so that this cut falls far from any text that is."""
        if len(text) <= 2 * LONGEST_TEXT:
            return text
        self._secrets.update(self._gate.secrets_in(text))
        return f"{text[:LONGEST_TEXT]} {ELLIPSIS} {text[-LONGEST_TEXT:]}"


def _where_secrets_are_named(output: str) -> str:
    """Those lines, each with the next. A private key takes many."""
    lowered = output.lower()
    if "private key" in lowered:
        return output
    if not re.search(_NAMES_A_SECRET, lowered):
        return ""
    lines = output.split("\n")
    naming = [n for n, line in enumerate(lowered.split("\n")) if re.search(_NAMES_A_SECRET, line)]
    return "\n".join(lines[n] for n in sorted({*naming, *(n + 1 for n in naming)} - {len(lines)}))
