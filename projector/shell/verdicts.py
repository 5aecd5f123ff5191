"""How a command ended: by an exit status that nothing hid, by git, or by a tool's closing total."""

import re
from enum import StrEnum

from projector.shell import git_output, programs, totals
from projector.shell.effects import Effect
from projector.shell.parts import Part, parts_of

DECISIVE = frozenset({Effect.CHECKS, Effect.COMMITS, Effect.PUSHES})
_SELDOM_FAIL = frozenset({"cd", "echo", "printf", "export", "true", "tail", "head", "sleep"})
_MOST_AFTER_A_TOTAL = 4  # lines, such as how long it took
_TROUBLE = r"(?i)error|fail|panic|fatal"


class Status(StrEnum):
    """How a call ended, by the client's word."""

    OK = ""  # which a bundle leaves out
    FAILED = "failed"
    REJECTED = "rejected"
    INTERRUPTED = "interrupted"
    UNFINISHED = "unfinished"  # no end is on record
    UNKNOWN = "unknown"  # it ended, but the transcript does not say how

    @property
    def is_open(self) -> bool:
        """Whether a later outcome may still say how the call ended."""
        return self in (Status.UNFINISHED, Status.UNKNOWN)


class Verdict(StrEnum):
    """How a command really ended. Its status is only that of its last program."""

    NONE = ""
    PASSED = "passed"
    FAILED = "failed"
    UNTOLD = "untold"
    CLEAN = "clean"  # git showed a clean tree


def verdict_of(command: str, status: Status, output: str) -> Verdict:
    """Of its checks, commits and pushes, or else of all that it does. Empty if it only looks."""
    parts = parts_of(command)
    doing = [part for part in parts if part.effect is not Effect.LOOKS]
    if not doing:
        return Verdict.CLEAN if not status and _shows_a_clean_tree(parts, output) else Verdict.NONE
    if status is Status.FAILED and _had_nothing_to_commit(doing, output):
        return Verdict.CLEAN
    judged = [part for part in doing if part.effect in DECISIVE] or doing
    if repeats_a_check(parts):  # then only its last run counts
        checks = {
            (part.folder, part.words): part for part in judged if part.effect is Effect.CHECKS
        }
        judged = [part for part in judged if part.effect is not Effect.CHECKS] + [*checks.values()]
    effects = [part.effect for part in judged]
    total = None
    if Effect.CHECKS in effects or ends_in_a_test_total(parts, output):
        total = totals.closing_total(totals.lines_of(output), repeats_a_check(parts))
    push, is_pushed = git_output.push_line(output) if Effect.PUSHES in effects else ("", False)
    doubtful = [part for part in judged if status or not part.is_vouched]
    is_to_blame = status is Status.FAILED and _is_to_blame(parts, judged)
    if total and not total.has_failed and not total.has_passed:  # every test was skipped
        return Verdict.FAILED if is_to_blame else Verdict.UNTOLD
    if not doubtful:
        return Verdict.PASSED
    if (total and total.has_failed) or (push and not is_pushed):
        return Verdict.FAILED
    if status is Status.FAILED:
        return Verdict.FAILED if is_to_blame else Verdict.UNTOLD
    told = {
        Effect.CHECKS: bool(total and _closes(total) and _is_only_the_last_check(doubtful, judged)),
        Effect.COMMITS: len(git_output.commits_in(output, command))
        == effects.count(Effect.COMMITS),
        Effect.PUSHES: is_pushed and effects.count(Effect.PUSHES) == 1,
    }
    for part in doubtful:
        if not told.get(part.effect) or (part.effect is Effect.CHECKS and part.is_filtered):
            return Verdict.UNTOLD
    return Verdict.PASSED


def repeats_a_check(parts: tuple[Part, ...]) -> bool:
    runs = [(part.folder, part.words) for part in parts if part.effect is Effect.CHECKS]
    return len(set(runs)) == 1 < len(runs)


def ends_in_a_test_total(parts: tuple[Part, ...], output: str) -> bool:
    """Then it is a check, whatever its program."""
    runs = [p for p in parts if p.effect is Effect.CHANGES and p.words[0] not in programs.CHORES]
    return len(runs) == 1 and any(map(totals.counts_tests, totals.lines_of(output)[-3:]))


def _is_to_blame(parts: tuple[Part, ...], judged: list[Part]) -> bool:
    """In `pytest | grep FAIL` and `pytest && grep total a.py`, the failure may be grep's."""
    suspects = [part for part in parts if part.is_suspect and part.words[0] not in _SELDOM_FAIL]
    is_among_them = any(part.is_suspect for part in judged)
    return is_among_them and all(part.effect is not Effect.LOOKS for part in suspects)


def _is_only_the_last_check(doubtful: list[Part], judged: list[Part]) -> bool:
    """A closing total says nothing of an earlier one."""
    checks = [part for part in judged if part.effect is Effect.CHECKS]
    return set(map(id, checks[:-1])).isdisjoint(map(id, doubtful))


def _closes(total: totals.Total) -> bool:
    """A task runner may have gone on to another check, which failed with no total."""
    is_at_the_end = len(total.after) <= _MOST_AFTER_A_TOTAL
    return is_at_the_end and not any(re.search(_TROUBLE, line) for line in total.after)


def is_whole_status(part: Part) -> bool:
    """Whether it is a `git status` of the session's own tree, with nothing left out."""
    has_only_flags = all(word.startswith("-") and word != "-uno" for word in part.words[2:])
    is_here = not re.match(r"[/~$]|\.\.", part.folder)
    return (
        part.words[:2] == ("git", "status") and has_only_flags and is_here and not part.is_filtered
    )


def _shows_a_clean_tree(parts: tuple[Part, ...], output: str) -> bool:
    if not any(map(is_whole_status, parts)):
        return False
    return git_output.says_clean(output) or (len(parts) == 1 and not totals.lines_of(output))


def _had_nothing_to_commit(doing: list[Part], output: str) -> bool:
    """Someone else has committed the work, such as the person in another terminal."""
    only_commits = all(part.words[:2] in (("git", "add"), ("git", "commit")) for part in doing)
    is_here = not any(part.folder for part in doing)
    is_refused = git_output.says_clean(output) and not git_output.commits_in(output, "")
    return only_commits and is_here and is_refused
