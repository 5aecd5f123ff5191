"""Whether one run of a check covers another, as `pytest` does `pytest tests/test_a.py -k tax`."""

import posixpath
import re
from typing import NamedTuple

from projector.notes.model import Step
from projector.shell.effects import Effect, parts_with

# Everything, a verb that changes nothing, or an option's value such as "120s".
_NO_SCOPE = r"\.*|run|\d+\w{0,2}|auto|short"
# Options that change how the tests run or are reported, but not which. Any other may narrow them.
_MANNER = r"""(?x)
    -(?: [vqxsl]+ | r[aAfEsxX]+ | [nj]\d* | count | timeout | race | cover\w* | failfast | - )?
  | --(?: verbose | quiet | silent | tb | no-\w+ | colou?r | reporter | run | runInBand | cov[\w-]*
        | bail | maxfail | durations | timeout | locked | nocapture | watch\w* | noEmit | fix )
"""
_WIDENING = r"--workspace|--all[\w-]*|--features.*|-tags.*"


class Check(NamedTuple):
    program: str
    folder: str
    scope: frozenset[str]  # the arguments that say what it checks


def checks_of(step: Step) -> list[Check]:
    checks = []
    for part in parts_with(Effect.CHECKS, step.target):
        program, *arguments = part.words
        folder = posixpath.normpath(posixpath.join(step.folder, part.folder))
        checks.append(Check(program, folder, _scope(arguments, folder)))
    return checks


def _scope(arguments: list[str], folder: str) -> frozenset[str]:
    paths = [word.removeprefix(f"{folder}/") for word in arguments]
    words = {re.sub(r"^\./|/(?:\.\.\.)?$", "", word) for word in paths}
    return frozenset(
        word
        for word in words
        if not re.fullmatch(_NO_SCOPE, word) and not re.fullmatch(_MANNER, word.partition("=")[0])
    )


def covers(later: Check, earlier: Check) -> bool:
    if (later.program, later.folder) != (earlier.program, earlier.folder):
        return False
    if any(re.fullmatch(_WIDENING, word) for word in earlier.scope - later.scope):
        return False
    narrowing = [word for word in later.scope if not re.fullmatch(_WIDENING, word)]
    return all(any(_is_within(word, wider) for word in earlier.scope) for wider in narrowing)


def _is_within(word: str, wider: str) -> bool:
    return word == wider or word.startswith((f"{wider}/", f"{wider}::"))
