"""The lines of a command's output that tell how it ended."""

import re
from collections.abc import Sequence

from projector.bundle.model import Action
from projector.masking.mask import secrets_in
from projector.notes.model import Step
from projector.shell.effects import Effect, effects_in
from projector.shell.shorten import ends_in_trimming
from projector.text import one_line

_LONGEST_OUTPUT = 64_000
_NAMES_A_SECRET = r"(?i)password|secret|token|api.?key|private key"
_ENDS_IN_A_SEARCH = r"\|\s*(?:e?grep|rg)\b(?:[^|;&'\"]|'[^']*'|\"[^\"]*\")*+$"
# A verdict that no run which passed would print, as in "2 failed" and "--- FAIL: TestTotal".
_FAILED = re.compile(
    r"""(?mx)
    (?: (?<!\w\ ) | (?<=with\ ) ) \b[1-9]\d*\ (?:fail(?:ed|ing|ures?)?|errors?\ in\ \d)\b
  | \bFound\ [1-9]\d*\ errors?\b (?!.*\b0\ remaining) | problems?\ \([1-9]\d*\ error
  | \b(?:Failed|Failures):\ +[1-9] | ^[\#ℹ]\ fail\ [1-9] | \.{3}Failed$
  | ^\W{0,6}(?:FAIL|FAILED|Failed\ to\ compile)\b | \b(?i:build)\ FAIL(?:ED|URE)\b
  | ^error(?:\[E\d+\])?: | \berror\ (?:TS|CS)\d+ | ^\S+\.go:\d+:\d+:[ ]
  | \*\*\*\ .*Error | ^\ !\ \[(?:remote\ )?rejected\]
    """
)
# Tests that pass may print these too, so they count only for other commands.
_REFUSED = (
    r"(?m)^(?:fatal:|Traceback |nothing to commit|no changes added|husky - .* (?:failed|exited))"
)
_ERROR = re.compile(
    r"""(?x)
    ^E\s | ^CONFLICT
  | \w(?:Error|Exception)\b | \b(?i:error|fatal|panic|denied|not\ found|expected|undefined)\b
  | ^\s*\S+\.\w+:\d+(?::\d+)?:\ | [✗✕×●]
    """
)
_ANNOUNCED = re.compile(
    r"\s*(?:E\s|CONFLICT|(?i:error|fatal|panic)|\S*(?:Error|Exception|\.\w+:\d+))"
)
_TOTAL = re.compile(
    r"""(?ix)
    \b\d+\ (?:passed|passing|failed|tests?|examples?|issues?|errors?|problems?)\b
  | all\ (?:checks|tests)\ passed | ^success | ^ok\b | ^pass\b | build\ succe | compiled\ succe
    """
)
_SOME_FAILED = r"[1-9]\d* (?:fail|err|iss|prob)"
_NOISE = re.compile(r"Exit code:? \d+$|\W*$|\(\w+ completed with no output\)")


def note_output(step: Step, action: Action, output: str) -> Sequence[str]:
    """Returns the secrets that only the lines which were left out may label."""
    if len(output) > _LONGEST_OUTPUT:
        output = output[-_LONGEST_OUTPUT:].partition("\n")[2]
    effects = effects_in(step.tool, step.target)
    _judge(step, action, effects, output)
    has_failed = action.status == "failed" or step.reports_failure
    if action.commit:
        lines = re.findall(rf"(?m)^(?:.* {action.commit}\]|{action.commit}) .*", output)
        step.commit_line = "".join(lines[:1])
    if re.search(r"\b(?:pr|mr) create\b", step.target):
        step.pull_request = pull_request_in(output)
    if Effect.CHECKS not in effects and not has_failed:
        return ()
    step.output, step.has_output = telling_lines(output, has_failed), True
    return secrets_in(output) if step.output and re.search(_NAMES_A_SECRET, output) else ()


def _judge(step: Step, action: Action, effects: set[Effect], output: str) -> None:
    """After a pipe the status is the last program's, so the output has a say."""
    by_git = Effect.PUSHES in effects or (Effect.COMMITS in effects and not action.commit)
    only_changes = effects - {Effect.LOOKS} == {Effect.CHANGES}
    if by_git or (only_changes and ends_in_trimming(step.target)):
        step.reports_failure = reports_failure(output) or reports_refusal(output)
    elif Effect.CHECKS in effects:
        step.reports_failure = reports_failure(output)
    found_nothing = action.status == "failed" and is_silent(output)
    if Effect.CHECKS in effects and found_nothing and re.search(_ENDS_IN_A_SEARCH, step.target):
        step.status = "unknown"


def reports_failure(output: str) -> bool:
    lowered = output.lower()  # far faster than the pattern, and most outputs have none of these
    may_have_failed = any(word in lowered for word in ("fail", "error", "rejected", ".go:"))
    return may_have_failed and _FAILED.search(output) is not None


def reports_refusal(output: str) -> bool:
    return re.search(_REFUSED, output) is not None


def pull_request_in(output: str) -> str:
    found = re.search(r"(?m)^https://\S+/(?:pull|merge_requests)/\d+$", output)
    return found[0] if found else ""


def is_silent(output: str) -> bool:
    return all(_NOISE.match(line) for line in output.split("\n"))


def names_an_error(output: str) -> bool:
    """A search that finds nothing fails too, but says nothing."""
    return _ERROR.search(output[:200]) is not None


def telling_lines(output: str, failed: bool) -> str:
    """Of a failure: what failed, its error and the total. Otherwise only the total."""
    lines = [line for line in output.split("\n") if not _NOISE.match(line)]
    totals = [number for number, line in enumerate(lines) if _TOTAL.search(line)]
    counting = [
        number for number in totals if not re.search(r"\b0 (?:passed|tests)", lines[number])
    ]
    chosen = (counting or totals)[-1:]
    if failed:
        verdicts = [number for number, line in enumerate(lines) if _FAILED.search(line)]
        errors = [number for number, line in enumerate(lines) if _ERROR.search(line)]
        errors = [number for number in errors if number not in verdicts]
        errors.sort(key=lambda number: not _ANNOUNCED.match(lines[number]))
        counts = [number for number in chosen if re.search(_SOME_FAILED, lines[number])]
        chosen = verdicts[:2] + errors[:2] + counts or list(range(len(lines)))[-2:]
    texts = [one_line(lines[number].strip("=_ ")) for number in sorted(set(chosen))]
    return "\n".join(dict.fromkeys(texts))
