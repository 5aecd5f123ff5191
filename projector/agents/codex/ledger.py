"""Join Codex's calls to their outcomes, which come in outputs, in events, in both or in neither."""

import re
import shlex
from collections import deque
from typing import NamedTuple

from projector.agents.codex import calls
from projector.agents.codex.items import output_of, printed_in
from projector.agents.codex.scripts import script_calls
from projector.agents.events import Call, Event, Outcome, TaskCall
from projector.agents.jsonl.fields import first_string, flag, mapping, string, unpacked
from projector.agents.jsonl.parse import Record
from projector.base.paths import relative
from projector.model.tools import Kind
from projector.shell.verdicts import Status

_EXIT = r"(?m)^(?:Process exited with code|Exit code:) (-?\d+)"
_EXIT_IN_SCRIPT = r'"exit_code":\s*(-?\d+)'
_RUNNING = r"(?m)^(Process|Script) running with (?:session|cell) ID (\w+)"
_RUNNING_IN_SCRIPT = r'(?i)\bsession.?id"?\s*[:=]\s*(\d+)'
_POLLED_IN_SCRIPT = r"""tools\.write_stdin\(\s*\{[^{}]*?session_id["']?\s*:\s*(\d+)"""
_PRINTED_CHARS = 16_000
_ABORTED = r"(?m)^aborted(?: by user|$)"
_REJECTED = r"(?s)(?:exec command|patch|exec_command failed.*) ?rejected by user"
_REFUSED = r"(?:failed|unable) to |unsupported call|err(?:or)?:|(?:\w+ ){1,2}failed:"
_PATCHED = "Success. Updated the following files"
_NAMES_A_COMMIT = r"(?m)^(?:\[[^\]\n]{1,300} )?[0-9a-f]{7,40}\b.*"
_ENDED = {"completed": Status.OK, "failed": Status.FAILED, "declined": Status.REJECTED}
_MOST_WAITING = 2000


class _Made(NamedTuple):
    """What one use of a tool stands for."""

    tool: str
    calls: list[Call | TaskCall]
    printed: str = ""  # so far, by one that runs on


class Ledger:
    def __init__(self) -> None:
        self.home = ""  # the session's first folder
        self.cwd = ""
        self.has_events = False
        self.ts = ""  # of the record at hand
        self._made: dict[str, _Made] = {}  # by call id, or by the process or cell that runs on
        self._unconfirmed: deque[Call] = deque(maxlen=_MOST_WAITING)  # seen only in a script
        self._count = 0

    def made_by(self, call_id: str) -> list[Call | TaskCall]:
        return self._made[call_id].calls if call_id in self._made else []

    def call(self, item: Record) -> list[Call | TaskCall]:
        name, given, call_id = calls.name_of(item), calls.arguments_of(item), _id_of(item)
        if call_id in self._made:
            return []  # an old record, appended again
        source = string(item.get("input"))
        in_script = re.search(_POLLED_IN_SCRIPT, source) if source.count("tools.") == 1 else None
        process = in_script[1] if in_script else given.get("session_id")
        polled = f"Process {process}", f"Script {given.get('cell_id')}"
        if in_script or name in ("write_stdin", "wait"):  # a poll stands for the call that it polls
            running = [self._made[each] for each in polled if each in self._made]
            polls = running[0] if running else _Made(name, [])
            self._remember(call_id, polls._replace(tool="exec") if in_script else polls)
            return []
        if name == "exec":
            found = script_calls(string(item.get("input")), self.cwd, self.has_events)
        else:
            found = calls.direct_calls(item, self.cwd)
        made = [self._numbered(call) for call in found]
        if name == "exec":
            self._unconfirmed += [call for call in made if isinstance(call, Call)]
        self._remember(call_id, _Made(name, made))
        return [self._placed(call) for call in made]

    def output(self, call_id: str, text: str) -> list[Event]:
        if call_id not in self._made:
            return []
        made, head = self._made[call_id], text.partition("\nOutput:")[0][:2000]
        printed = f"{made.printed}\n{printed_in(text)}".lstrip("\n")
        so_far = made._replace(
            printed=printed[-_PRINTED_CHARS:].partition("\n")[2]
            if len(printed) > _PRINTED_CHARS
            else printed
        )
        if running := re.search(_RUNNING, head):
            self._remember(f"{running[1]} {running[2]}", so_far)
            return []
        if text.startswith("write_stdin failed"):
            return []
        if made.tool == "exec" and not re.search(_EXIT, head):
            process = re.search(_RUNNING_IN_SCRIPT, text) if len(made.calls) == 1 else None
            if process and not re.search(_EXIT_IN_SCRIPT, text):
                self._remember(f"Process {process[1]}", so_far)
                return []
            return _script_outcomes(made.calls, text, printed)
        status = _status(text, head, needs_proof=made.tool in (*calls.SHELLS, "apply_patch"))
        return _outcomes(made.calls, status, printed)

    def tool_event(self, event: Record) -> list[Event]:
        """An MCP call has ended. Its output reads the same whether it failed or not."""
        result = mapping(event.get("result"))
        has_failed = "Err" in result or flag((mapping(result.get("Ok")) or result).get("isError"))
        if not has_failed and event.get("status") != "failed":
            return []
        return [Outcome(call.id, Status.FAILED) for call in self.made_by(_id_of(event))]

    def event(self, event: Record) -> list[Event]:
        """A command or a patch has ended. Inside a script, nothing links this to its call."""
        status, printed = _status_of_event(event), output_of(event)
        if _id_of(event) in self._made:
            return _outcomes(self.made_by(_id_of(event)), status, printed)
        if "changes" in event:
            reported = calls.changed_files(event, self.cwd)
        else:
            reported = calls.shell_calls(event.get("command"), string(event.get("cwd")), self.cwd)
        events: list[Event] = []
        made: list[Call | TaskCall] = []
        for call in reported:
            known = self._confirmed(call)
            made.append(known or self._numbered(call))
            if not known:
                events.append(self._placed(made[-1]))
        self._remember(_id_of(event), _Made("", made))
        return events + _outcomes(made, status, printed)

    def _confirmed(self, reported: Call) -> Call | None:
        for call in reversed(self._unconfirmed):
            if (call.kind, call.intent) == (reported.kind, reported.intent):
                self._unconfirmed.remove(call)
                return call
        return None

    def _numbered(self, call: Call | TaskCall) -> Call | TaskCall:
        self._count += 1
        if isinstance(call, Call):
            call = call._replace(ts=self.ts)
        return call._replace(id=str(self._count))

    def _placed(self, call: Call | TaskCall) -> Call | TaskCall:
        """Each command has its own folder, so one that runs elsewhere must say so."""
        if isinstance(call, TaskCall) or call.kind is not Kind.COMMAND:
            return call
        folder = relative(call.path, self.home) or "."
        if folder == "." or call.intent.startswith("cd /"):
            return call._replace(path=self.home)
        return call._replace(intent=f"cd {shlex.quote(folder)} && {call.intent}", path=self.home)

    def _remember(self, name: str, made: _Made) -> None:
        if name:
            self._made[name] = made
        if len(self._made) > _MOST_WAITING:
            del self._made[next(iter(self._made))]


def _id_of(item: Record) -> str:
    return first_string(item, "call_id", "id")


def _outcomes(made: list[Call | TaskCall], status: Status, printed: str) -> list[Event]:
    """Commands and a patch may be sent as one, whose failure is only the last one's for sure."""
    outcomes: list[Event] = []
    for call in made:
        own, kind = status, call.kind if isinstance(call, Call) else Kind.TASKS
        if kind is Kind.COMMAND and status is Status.FAILED and call is not made[-1]:
            own = Status.UNKNOWN
        elif kind is Kind.CHANGE and _PATCHED in printed:
            own = Status.OK
        outcomes.append(_outcome(call, own, printed, made))
    return outcomes


def _outcome(
    call: Call | TaskCall, status: Status, text: str, made: list[Call | TaskCall]
) -> Outcome:
    """Of what several calls printed together, only a commit's lines can be told apart."""
    committing = [each for each in made if isinstance(each, Call) and "commit" in each.intent]
    if len(made) > 1 and committing == [call]:
        lines = re.sub(r'\\n|"output":"', "\n", text)
        return Outcome(call.id, status, output="\n".join(re.findall(_NAMES_A_COMMIT, lines)))
    is_its_own = len(made) == 1 and isinstance(call, Call) and call.kind is not Kind.AGENT
    return Outcome(call.id, status, output=text if is_its_own else "")


def _status_of_event(event: Record) -> Status:
    if string(event.get("status")) in _ENDED:
        return _ENDED[event["status"]]
    if event.get("exit_code") is not None:
        return Status.OK if event["exit_code"] in (0, "0") else Status.FAILED
    if "success" in event:
        return Status.OK if flag(event["success"]) else Status.FAILED
    return Status.UNKNOWN


def _status(text: str, head: str, needs_proof: bool) -> Status:
    """Of a direct call. A command or a patch that gives no sign of success did not run."""
    metadata = mapping(mapping(unpacked(text)).get("metadata"))
    exited = re.search(_EXIT, head)
    if "exit_code" in metadata or exited:
        code = exited[1] if exited else metadata["exit_code"]
        return Status.OK if str(code).removesuffix(".0") == "0" else Status.FAILED
    if re.search(_ABORTED, head):
        return Status.INTERRUPTED  # or refused with Esc, which reads the same
    if re.match(_REJECTED, head):
        return Status.REJECTED
    if needs_proof and not text.strip():
        return Status.UNKNOWN
    if needs_proof:
        return Status.OK if _PATCHED in text else Status.FAILED
    return Status.FAILED if re.match(_REFUSED, text) else Status.OK


def _script_outcomes(made: list[Call | TaskCall], text: str, printed: str) -> list[Event]:
    """A script completes even when its commands fail, so that alone says nothing of them."""
    commands = [call for call in made if isinstance(call, Call) and call.kind is Kind.COMMAND]
    codes = re.findall(_EXIT_IN_SCRIPT, text)
    outcomes: list[Event] = []
    for call in made:
        is_patch = isinstance(call, Call) and call.kind is Kind.CHANGE
        if text.startswith("aborted"):
            status = Status.INTERRUPTED
        elif text.startswith("Script failed"):
            is_to_blame = len(made) == 1 or (is_patch and "apply_patch" in text)
            status = Status.FAILED if is_to_blame else Status.UNKNOWN
        elif isinstance(call, TaskCall):
            status = Status.OK
        elif [call] == commands and len(codes) == 1:
            status = Status.OK if codes[0] == "0" else Status.FAILED
        else:
            status = Status.UNKNOWN
        outcomes.append(_outcome(call, status, printed, made))
    return outcomes
