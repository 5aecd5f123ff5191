"""What readers share whose client records each text once, and says whose it is."""

import re
from collections.abc import Iterator

from projector.agents.events import Call, Event, Exposed, Passage, Role, Session, TaskCall, Typed
from projector.agents.injected import injected_sessions, is_load, without_injected
from projector.agents.jsonl.fields import timestamp, to_seconds
from projector.agents.protocol import Tell
from projector.masking import exposed
from projector.model.tools import Kind

_LOAD = r"/loadbundle\s*"
_KINDS = {Role.AGENT: Kind.REPLY, Role.RESULT: Kind.RESULT, Role.SUMMARY: Kind.SUMMARY}


class Teller:
    """It makes a record's events, and tells their passages."""

    def __init__(self, tell: Tell) -> None:
        self.session = Session()
        self.line = 0
        self.place = 0
        self.ts = ""
        self._tell = tell
        self._last_reply = ""  # which a lone value may answer

    def begin(self, line: int, time: object) -> None:
        self.line, self.place = line, self.place + 1
        if moment := timestamp(time):
            self.ts, session = to_seconds(moment), self.session
            session.start, session.end = session.start or moment, max(session.end, moment)

    def passage(self, role: Role, text: str) -> list[Event]:
        self._tell([Passage(_KINDS.get(role, Kind.MACHINE), role, text, text)])
        return []

    def typed(self, text: str, via: str = "", question: str = "") -> list[Event]:
        self._note_loaded(text)
        text = without_injected(text).strip()
        if not text:
            return []
        kind = Kind.HOUSEKEEPING if re.fullmatch(_LOAD, text) else Kind.PROMPT
        secrets = exposed.given_in_answer(question or self._last_reply, text)
        self._tell([Passage(kind, Role.PERSON, text, text)])
        return [Typed(self.place, self.line, self.ts, text, via, question, kind, secrets)]

    def reply(self, text: str) -> list[Event]:
        self._last_reply = text or self._last_reply
        return [*self.passage(Role.AGENT, text), Exposed(exposed.in_reply(text))]

    def calls(self, call_id: str, made: list[Call | TaskCall]) -> list[Call | TaskCall]:
        """With their ids and times. A patch is a call for each file."""
        numbered = [each._replace(id=f"{call_id} {n}") for n, each in enumerate(made)]
        calls = [each._replace(ts=self.ts) if isinstance(each, Call) else each for each in numbered]
        self._tell(_passages(calls))
        return calls

    def result(self, made: list[Call | TaskCall], text: str) -> None:
        if any(isinstance(c, Call) and c.kind is Kind.COMMAND and is_load(c.intent) for c in made):
            self._note_loaded(text)
        self.passage(Role.RESULT, text)

    def _note_loaded(self, text: str) -> None:
        for earlier in injected_sessions(text):
            self.session.note_loaded(earlier)


def _passages(calls: list[Call | TaskCall]) -> Iterator[Passage]:
    for call in calls:
        if isinstance(call, Call):
            yield Passage(call.kind, Role.CALL, call.intent, call.intent, call.tool)
            yield Passage(Kind.CONTENT, Role.CONTENT, call.added, call.removed + call.added)


def status_of_exit(code: object) -> str:
    if code is None:
        return "unknown"
    return "" if str(code) == "0" else "failed"
