"""What subagents did. A bundle takes only the files that they changed, and their commits."""

from projector.agents.events import Call, Outcome
from projector.base.paths import relative
from projector.extract.draft import Draft
from projector.extract.grid import PATH_CHARS
from projector.extract.results import Branches, Results
from projector.masking.gate import Gate
from projector.model.bundle import Action, commits_of
from projector.model.tools import Kind
from projector.shell.parts import effects_of
from projector.shell.verdicts import DECISIVE, Status, Verdict

_MOST_FILES = 200  # of one delegation


class Delegations:
    def __init__(self, gate: Gate, draft: Draft | None) -> None:
        self._gate, self._draft = gate, draft
        self._results = Results(gate, Branches(gate))  # a subagent may be on a branch of its own
        self._open: dict[str, tuple[Action, Call, Outcome | None]] = {}
        self._seen: set[int] = set()  # a client may record a subagent's call twice

    def add(self, delegating: Action, event: Call | Outcome, home: str) -> None:
        if isinstance(event, Call):
            if event.kind in (Kind.CHANGE, Kind.COMMAND) and hash(event.id) not in self._seen:
                self._seen.add(hash(event.id))
                self._open[event.id] = delegating, event, None
        elif event.id in self._open:
            delegating, call, _ = self._open.pop(event.id)
            if event.status.is_open:
                self._open[event.job or event.id] = delegating, call, event
            else:
                self._take(delegating, call, event, home)

    def finish(self, home: str) -> None:
        """A command whose end is not known may still have printed a commit."""
        for delegating, call, outcome in self._open.values():
            if outcome and outcome.status is Status.UNKNOWN:
                self._take(delegating, call, outcome, home)
        self._open.clear()

    def _take(self, delegating: Action, call: Call, outcome: Outcome, home: str) -> None:
        action, verdict = Action(tool=call.tool, status=outcome.status), Verdict.NONE
        if call.kind is Kind.CHANGE:
            if outcome.status or not call.intent:
                return
            file = self._gate.line(relative(call.intent, home), PATH_CHARS)
            delegating.files = tuple(dict.fromkeys([*delegating.files, file]))[:_MOST_FILES]
        else:
            verdict = self._results.take(call, action, outcome, home)
            if not (action.commit or action.pr or effects_of(call.intent) & DECISIVE):
                return
        if action.commit and (not delegating.commit or action.folder == delegating.folder):
            ids = (*commits_of(delegating), *commits_of(action))
            delegating.commit, delegating.commits = ids[-1], ids if len(ids) > 1 else ()
            delegating.subjects += action.subjects
            delegating.folder = action.folder
        delegating.pr = action.pr or delegating.pr
        if self._draft:
            self._draft.add_delegated(delegating, call, action, outcome, verdict)
