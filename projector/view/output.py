"""The lines of a command's output that tell how it ended."""

import re

from projector.text import keep_start, one_line

_LINE_CHARS = 200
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
    return _ERROR.search(output[:_LINE_CHARS]) is not None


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
    return " ⏎ ".join(keep_start(text, _LINE_CHARS) for text in dict.fromkeys(texts))
