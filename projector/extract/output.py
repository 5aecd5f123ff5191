"""What the notes take from a command's output: the few lines that tell how it ended."""

import re

from projector.base.text import ELLIPSIS, inert, joined, one_line
from projector.extract.results import commit_lines, opens_a_pull_request
from projector.model.edits import MOST_SHOWN
from projector.model.notes import Step
from projector.shell import git_output, programs, totals
from projector.shell.effects import Effect
from projector.shell.parts import Part, parts_of
from projector.shell.verdicts import (
    Status,
    Verdict,
    ends_in_a_test_total,
    is_whole_status,
    repeats_a_check,
)

_LONGEST_OUTPUT = 64_000
_LONGEST_LINE = 1000  # a longer one is data
_RECORD_CHARS = 3000
_FAILED_TEST = r"(?:\[\S+\] )?(?:--- FAIL|FAIL(?:ED)? \S|\(fail\)|[✗✕×●] |\d+\) test )"
_SHORT_WORD = r"[A-Za-z_]{2,6}\W?\d?"  # as in "OK" and "EXIT=1"
_OF_A_RUNNER = r"(?i)exit(?:ed with)? (?:code|status) \d+|ELIFECYCLE"
_ERROR = r"""(?x)
    (?: \[\S+\]\ )? (?: E\s | CONFLICT | (?i: \W*(?:error|fatal|panic)\b )
      | \S*(?:Error|Exception)\b | \S+\.\w+[:(]\d+\S*\ \S | \*\*\ \( )
  | (?: \w+\ ){1,2} (?i:error):\s
  | .* (?i: command\ not\ found | permission\ denied | not\ permitted | no\ such\ file )
"""


def note_output(step: Step, status: Status, output: str) -> None:
    if len(output) > _LONGEST_OUTPUT:
        output = output[-_LONGEST_OUTPUT:].partition("\n")[2]
    parts = parts_of(step.target)
    effects = {part.effect for part in parts} - {Effect.LOOKS}
    is_a_status = any(map(is_whole_status, parts))
    if not status and Effect.CHECKS not in effects and _is_a_record(parts, output):
        lines = [*map(one_line, inert(f"{output}\n"[:_RECORD_CHARS]).split("\n")[:-1])]
        step.output = "\n".join(line for line in lines if " " in line and len(line) < _LONGEST_LINE)
    if not effects and not is_a_status and status is not Status.FAILED:
        return
    output = inert(output)
    if is_a_status:
        step.shown_files = "\n".join(git_output.files_in_status(output)[:MOST_SHOWN])
    step.commit_lines = "\n".join(line[0] for line in commit_lines(step.target, output))
    if Effect.PUSHES in effects:
        step.push_line = one_line(git_output.push_line(output)[0])
    if opens_a_pull_request(step.target, output):
        step.pull_request = git_output.pull_request_in(output)
    has_trouble = status is Status.FAILED or step.verdict in (Verdict.FAILED, Verdict.UNTOLD)
    is_a_check = Effect.CHECKS in effects or ends_in_a_test_total(parts, output)
    if is_a_check or (has_trouble and not step.output):
        ends_aside = bool(effects) and status is not Status.FAILED and _ends_by_looking(parts)
        lines = _telling_lines(output, is_a_check, has_trouble, repeats_a_check(parts))
        step.output = "\n".join(lines if lines or ends_aside else _last_line(output))


def _ends_by_looking(parts: tuple[Part, ...]) -> bool:
    """Then the last line is that of a file or a diff. A part's text has its whole pipe."""
    doing = [part for part in parts if part.effect is not Effect.LOOKS and part.text]
    last = next((part.text for part in reversed(parts) if part.text), "")
    return not re.search(r"\$\?|PIPESTATUS", last) and not any(p.text in last for p in doing)


def _is_a_record(parts: tuple[Part, ...], output: str) -> bool:
    return any(map(opens_a_record, parts[:1])) and bool(totals.lines_of(output))


def opens_a_record(part: Part) -> bool:
    """As in `gh issue view 12` and `bd show shop-7`, which say what is asked for."""
    is_a_tracker = part.words[0] not in programs.WELL_KNOWN or part.words[:2] == ("gh", "issue")
    names_one = {"show", "view"}.intersection(part.words[1:3]) and len(part.words) > 2
    return is_a_tracker and bool(names_one)


def names_an_error(text: str) -> bool:
    """A search that finds nothing fails too, but says nothing."""
    return re.match(_ERROR, text) is not None


def _telling_lines(output: str, is_a_check: bool, has_trouble: bool, repeats: bool) -> list[str]:
    """What failed, its error and the total. Of a pass, only the total."""
    lines = [line for line in totals.lines_of(output) if len(line) < _LONGEST_LINE]
    total = totals.closing_total(lines, repeats) if is_a_check else None
    chosen: list[str] = []
    if has_trouble and (total is None or total.has_failed):
        chosen += [line for line in lines if re.match(_FAILED_TEST, line)][:1]
        chosen += _causes(lines)
    elif has_trouble and total and not repeats:  # of several checks, an earlier one may have failed
        chosen += [totals.bare(line) for line in lines if totals.is_failing_total(line)][-1:]
    if total:
        chosen += total.lines
        chosen += [line for line in total.after if has_trouble and names_an_error(line)][:1]
    # A total has lost its decoration, and may be one of the lines before it.
    return list({totals.bare(line): line for line in map(one_line, chosen)}.values())


def _causes(lines: list[str]) -> list[str]:
    """A script runner only says that its script failed. The cause stands above that."""
    errors = [line for line in lines if names_an_error(line)]
    causes = [line for line in errors if not re.search(_OF_A_RUNNER, line)]
    if errors and not causes:
        above = lines[: lines.index(errors[0])]
        return [line for line in above if " " in line and line[0] not in "$>"][-1:] + errors[:1]
    return causes[:2]


def _last_line(output: str) -> list[str]:
    """A word alone on its line may be a secret, whose label stands on the line before."""
    lines = [line for line in totals.lines_of(output) if len(line) < _LONGEST_LINE]
    safe = [line for line in lines[-2:] if " " in line or re.fullmatch(_SHORT_WORD, line)]
    return [joined(" ", ELLIPSIS if lines[1:] else "", one_line(line)) for line in safe[-1:]]
