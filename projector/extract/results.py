"""What a bundle takes from a call's output: a verdict, commits' ids, a branch, a pull request."""

import re

from projector.agents.events import Call, Outcome
from projector.base.paths import is_inside, relative, resolved
from projector.base.text import inert
from projector.extract.branches import Branches
from projector.model.bundle import FAILED, PASSED, UNTOLD, Action
from projector.model.tools import Kind
from projector.shell import git_output
from projector.shell.effects import Effect
from projector.shell.parts import Part, parts_of
from projector.shell.verdicts import DECISIVE, verdict_of

OPENS_A_PULL_REQUEST = r"create_(?:pull|merge)_request$"
_OUTPUT_CHARS = 64_000


class Results:
    def __init__(self, branches: Branches) -> None:
        self._branches = branches
        self.branch = ""  # the last that git named
        self.pull_request = ""  # the last that a tool opened

    @staticmethod
    def is_awaited(call: Call) -> bool:
        return call.kind is Kind.COMMAND or re.search(OPENS_A_PULL_REQUEST, call.tool) is not None

    def take(self, call: Call, action: Action, outcome: Outcome, home: str) -> str:
        """`action` has its status already. Returns the verdict, which a bundle may leave out."""
        output = inert(outcome.output[-_OUTPUT_CHARS:])
        if action.status not in ("", "failed", "unknown"):
            return ""
        if call.kind is not Kind.COMMAND:
            self.pull_request = git_output.pull_request_in(output) or self.pull_request
            return ""
        parts = parts_of(call.intent)
        folders = [_place(part, call, home) for part in parts if part.words[0] == "git"]
        named = committed_on = ""
        if folders and not any(folders) and all(part.words[0] != "cat" for part in parts):
            named = git_output.branch_in(output, parts[-1].words)
            self.branch = named or self.branch
        if commits := [part for part in parts if part.effect is Effect.COMMITS]:
            lines = git_output.commits_in(output, call.intent)
            ids = tuple(line["id"] for line in lines)
            if ids and not action.commit:
                action.commit, action.commits = ids[-1], ids if len(ids) > 1 else ()
            action.folder = _place(commits[-1], call, home, is_new=_starts_a_repository(parts))
            if lines and not action.folder:
                committed_on = lines[-1].groupdict().get("branch", "")
        self._branches.note_result(named, "" if committed_on == "detached" else committed_on)
        verdict = verdict_of(call.intent, action.status, output) if outcome.has_run else UNTOLD
        is_decisive = any(part.effect in DECISIVE for part in parts)
        action.verdict = verdict if _is_worth_storing(verdict, action, is_decisive) else ""
        return verdict


def _is_worth_storing(verdict: str, action: Action, is_decisive: bool) -> bool:
    """With no verdict, a view says only that a command failed, if its status does."""
    if action.status == "failed":
        return verdict != FAILED
    return is_decisive or verdict not in (PASSED, UNTOLD)


def _starts_a_repository(parts: tuple[Part, ...]) -> bool:
    return any(part.words[:2] in (("git", "init"), ("git", "clone")) for part in parts)


def _place(part: Part, call: Call, home: str, is_new: bool = False) -> str:
    """Where it runs. Empty in the session's own repository, which may lie above its folder."""
    folder = resolved(part.folder, call.path or home)
    if not home:
        return part.folder if re.match(r"[/~$]|\.\.", part.folder) else ""
    is_above = is_inside(home, folder) or "--show-toplevel" in folder
    is_own = is_above or (is_inside(folder, home) and not is_new)
    return "" if is_own else relative(folder, home)
