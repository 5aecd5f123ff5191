"""A tool's own closing total. A word elsewhere is no verdict: tests log errors too."""

import re
from functools import lru_cache
from typing import NamedTuple

_COUNT = r"""(?: \d+\ (?:
    pass(?:ed|ing)? | fail(?:ed|ing|ures?)? | skip(?:ped|s)? | errors? | warnings? | (?:doc)?tests?
  | examples? | total | pending | todo | deselected | x(?:fail|pass)ed | excluded | ignored
  | measured | filtered\ out | subtests\ passed | flaky | runs | assertions ) )"""
_TOTAL = rf"""(?x)
    # As in "== 1 failed, 8 passed in 0.2s ==", "Tests: 6 passed, 6 total" and " 48 pass".
    (?: (?i:tests?(?:\ (?:files|suites))?|errors):?\ + | test\ result:\ \w+\.\  )?
    {_COUNT} (?: [,;|\ (]+ {_COUNT} \)? )* (?: ;?\ (?:\(|in\ \d|finished\ in).* | \. )?
    # Go and unittest
  | (?: ok | FAIL ) \s+ \S+ \s+ [\d(\[].* | PASS | FAIL | OK(?:\ \(.*)? | FAILED\ \(.*
    # Node, .NET and Maven
  | (?: pass | fail )\ \d+ | (?: Passed | Failed )!\ .* | Tests\ run:\ \d.*
    # Linters and type checkers
  | (?: Found\ )? \d+\ (?: issue | problem | error | offense )s? (?: [.:] | \ (?:\(|in\ |found).* )
  | All\ (?:checks|tests)\ passed.* | Success:\ no\ issues.*
    # Builds and task runners
  | (?i: build\ (?:success|succeeded|fail)\w* | compiled\ successfully ) (?:\ .*|\.)?
  | Finished\ .*target\(s\).* | Failed\ to\ compile.* | error:\ could\ not\ compile.*
  | g?make\S*:\ \*\*\*\ .* | ERROR\ task\ failed
"""
# As in "[test] ", "web:test: ", "[INFO] " and a row of signs.
_DECORATION = r"^(?:\[[\w:.-]+\] +|[\w@/-]+:[\w:-]+: +)?[\W_]*"
_FAILED = r"""(?x)
    \b[1-9]\d*\ (?: fail | error | issue | offense ) (?!.*\b0\ remaining) | \bfail\ [1-9]
  | (?: Failures | Errors | Failed ):\ +[1-9] | ^FAIL | ^Failed | \*\*\* | (?i:build\ fail)
  | could\ not | task\ failed
"""
_NOTHING_RAN = (
    r"no tests to run|^\D*0 (?:pass|tests|examples)|^\d+ (?:skip|desel|warn|pend|todo)|^fail 0"
)
_SKIPPED = r"(?m)^\s*--- SKIP: .*"
_NOISE = r"""(?x)
    Exit\ code:?\ \d+$ | [\W_]*$ | \(\w+\ completed\ with\ no\ output\) | Shell\ cwd\ was\ reset
  | (?:\[\S+\]\ )? \?\s+\S+\s+\[no\ test\ files
"""
_WORTH_MATCHING = r"\d |ok|pass|fail|finished|succe|could|\*\*\*"
_MOST_LINES = 200
_MOST_BETWEEN = 2  # lines, between two of one total
_LONGEST_LINE = 300


class Total(NamedTuple):
    lines: list[str]  # those of it that say most
    has_failed: bool
    has_passed: bool  # something ran, and nothing failed
    after: list[str]  # the lines that follow it


@lru_cache(2)  # the verdict and the notes ask one after the other
def lines_of(output: str) -> list[str]:
    """The last ones that say anything."""
    lines = output.rsplit("\n", _MOST_LINES)[-_MOST_LINES:]
    noise = re.compile(_NOISE)
    return [line.strip() for line in lines if not noise.match(line)]


@lru_cache(_MOST_LINES)
def bare(line: str) -> str:
    return re.sub(_DECORATION, "", line).rstrip("=_* ")


@lru_cache(_MOST_LINES)
def is_total(line: str) -> bool:
    if len(line) > _LONGEST_LINE or not re.search(_WORTH_MATCHING, line.lower()):
        return False
    return re.fullmatch(_TOTAL, bare(line)) is not None


@lru_cache(_MOST_LINES)
def is_failing_total(line: str) -> bool:
    return is_total(line) and re.search(_FAILED, bare(line)) is not None


def counts_tests(line: str) -> bool:
    return is_total(line) and re.search(r"\b\d+ (?:passed|failed)\b", line) is not None


def closing_total(lines: list[str], of_the_last_run: bool = False) -> Total | None:
    """The last one. It may take several lines, as " 48 pass" and " 0 fail" do."""
    places: list[int] = []
    for place in reversed(range(len(lines))):
        if places and places[0] - place > _MOST_BETWEEN + 1:
            break
        if is_total(lines[place]):
            if places and of_the_last_run and re.search(r"\bin \d", lines[place]):
                break  # how long it took ends a run
            places.insert(0, place)
    if not places:
        return None
    texts, after = [bare(lines[place]) for place in places], lines[places[-1] + 1 :]
    if failing := [bare(lines[place]) for place in places if is_failing_total(lines[place])]:
        return Total(failing[-2:], True, False, after)
    counting = [t for t in texts if not re.search(_NOTHING_RAN, t) and not re.match("0 fail", t)]
    output = "\n".join(lines)
    if "--- PASS" not in output and (skipped := re.search(_SKIPPED, output)):
        return Total([skipped[0].strip(), texts[-1]], False, False, after)
    return Total((counting or texts)[-1:], False, bool(counting), after)
