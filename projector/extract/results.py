"""What a bundle takes from a call's output: a verdict, commits' ids, a branch, a pull request."""

import re

from projector.agents.events import Call, OnBranch, Outcome
from projector.base.paths import is_inside, relative, resolved
from projector.base.text import inert
from projector.extract.grid import NAME_CHARS, PATH_CHARS
from projector.masking.gate import Gate
from projector.model.bundle import Action, Prompt
from projector.model.tools import Kind
from projector.shell import git_output
from projector.shell.effects import Effect
from projector.shell.parts import Part, effects_of, parts_of
from projector.shell.verdicts import DECISIVE, Status, Verdict, verdict_of

OPENS_A_PULL_REQUEST = r"create_(?:pull|merge)_request$"
_OUTPUT_CHARS = 64_000


class Branches:
    """Gives each turn its branch: the one that it ended on, or the one that it left its work on.

    An edit that is not committed follows a checkout, and a commit does not. So a turn that starts a
    branch belongs to it, and so does one that commits there and then goes back to another.
    """

    def __init__(self, gate: Gate) -> None:
        self._gate = gate
        self.current = ""
        self._is_recorded = False  # all along by the client, which then knows better than git
        self._prompt = Prompt()
        self._committed_on = ""  # in this turn, with no edit since

    def note_record(self, event: OnBranch) -> None:
        """It may be the next prompt's record, so the turn is not moved yet."""
        self.current = self._gate.line(event.name, NAME_CHARS)
        self._is_recorded = not event.is_only_first

    def note_prompt(self, prompt: Prompt) -> None:
        self._prompt, self._committed_on = prompt, ""
        prompt.branch = self.current

    def note_call(self, is_edit: bool) -> None:
        if is_edit:
            self._committed_on = ""
        self._prompt.branch = self._committed_on or self.current

    def note_result(self, named: str, committed_on: str) -> None:
        """Both are as git printed them, if it did."""
        if named and not self._is_recorded:
            self.current = self._gate.line(named, NAME_CHARS)
        if committed_on:
            self._committed_on = self._gate.line(committed_on, NAME_CHARS)
        self._prompt.branch = self._committed_on or self.current


class Results:
    def __init__(self, gate: Gate, branches: Branches) -> None:
        self._gate, self._branches = gate, branches
        self.branch = ""  # the last that git named
        self.remote = ""  # the first that it pushed to from its own folder
        self.pull_request = ""  # the last that a call opened

    @staticmethod
    def is_awaited(call: Call) -> bool:
        return call.kind is Kind.COMMAND or re.search(OPENS_A_PULL_REQUEST, call.tool) is not None

    def take(self, call: Call, action: Action, outcome: Outcome, home: str) -> Verdict:
        """`action` has its status already. Returns the verdict, which a bundle may leave out."""
        output = inert(outcome.output[-_OUTPUT_CHARS:])
        if action.status not in (Status.OK, Status.FAILED, Status.UNKNOWN):
            return Verdict.NONE
        opens_one = call.kind is not Kind.COMMAND or opens_a_pull_request(call.intent, output)
        if opens_one and (address := git_output.pull_request_in(output)):
            self.pull_request = action.pr = self._gate.line(address, PATH_CHARS)
        if call.kind is not Kind.COMMAND:
            return Verdict.NONE
        parts = parts_of(call.intent)
        folders = [_place(part, call, home) for part in parts if part.words[0] == "git"]
        named = ""
        if folders and not any(folders) and all(part.words[0] != "cat" for part in parts):
            named = git_output.branch_in(output, [part.words for part in parts])
            self.branch = named or self.branch
            self.remote = self.remote or git_output.pushed_to(output)
        self._branches.note_result(named, self._take_commits(call, action, output, home))
        if pushes := [part for part in parts if part.effect is Effect.PUSHES]:
            action.push = self._gate.line(git_output.push_line(output)[0], NAME_CHARS)
            action.folder = action.folder or _place(pushes[-1], call, home)
        action.folder = action.folder and self._gate.line(action.folder, NAME_CHARS)
        verdict = Verdict.UNTOLD
        if outcome.has_run:
            verdict = verdict_of(call.intent, action.status, output)
        if verdict is Verdict.PASSED and f" {self._branches.current} -> " in action.push:
            action.push = ""  # the verdict says as much
        is_decisive = any(part.effect in DECISIVE for part in parts)
        is_stored = _is_worth_storing(verdict, action, is_decisive)
        action.verdict = verdict if is_stored else Verdict.NONE
        return verdict

    def _take_commits(self, call: Call, action: Action, output: str, home: str) -> str:
        """Returns the branch that it committed on, if that is one of the session's own folder."""
        parts, lines = parts_of(call.intent), commit_lines(call.intent, output)
        making = [part for part in parts if part.effect is Effect.COMMITS]
        if lines and not action.commit:
            ids = tuple(line["id"] for line in lines)
            action.commit, action.commits = ids[-1], ids if len(ids) > 1 else ()
            action.subjects = tuple(self._gate.line(each["subject"], PATH_CHARS) for each in lines)
            making = making or [part for part in parts if part.effect is Effect.CHANGES]
        if making:
            action.folder = _place(making[-1], call, home, is_new=_starts_a_repository(parts))
        branch = lines[-1].groupdict().get("branch", "") if lines and not action.folder else ""
        return "" if branch == "detached" else branch


def commit_lines(command: str, output: str) -> list[re.Match[str]]:
    """Git's own line for each commit that the command made, whatever that command was."""
    effects = effects_of(command)
    if Effect.COMMITS in effects:
        return git_output.commits_in(output, command)
    return git_output.commits_by_a_script(output) if Effect.CHANGES in effects else []


def opens_a_pull_request(command: str, output: str) -> bool:
    return bool(re.search(r"\b(?:pr|mr) create\b", command)) and "already exists" not in output


def _is_worth_storing(verdict: Verdict, action: Action, is_decisive: bool) -> bool:
    """With no verdict, a view says only that a command failed, if its status does."""
    if action.status is Status.FAILED:
        return verdict is not Verdict.FAILED
    return is_decisive or verdict not in (Verdict.PASSED, Verdict.UNTOLD)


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
