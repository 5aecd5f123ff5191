"""A command that would cost more than its size is only cut."""

import pytest

from fixtures.builder import SESSION
from projector.shell.effects import Effect, unwrapped
from projector.shell.parts import effects_of
from projector.shell.syntax import parse
from tests.projecting import SECRET

COSTLY = {
    "long": "echo " + "a " * 10_000,
    "deep": "echo " + '"$(echo ' * 7 + ')"' * 7,
    "piped": "ls" + " | cat" * 1001,
    "variables": "cat <<END\n" + "$a " * 1001 + "\nEND\n",
}


@pytest.mark.parametrize("kind", COSTLY)
def test_it_is_not_parsed_and_is_still_masked(machine, kind):
    assert parse(COSTLY[kind].encode()) is None
    command = f"API_TOKEN={SECRET} {COSTLY[kind]}"
    machine.keep(machine.session().user("Run it").bash(command))
    (action,) = [each for each in machine.bundle(SESSION) if "tool" in each]
    assert "API_TOKEN=*** " in str(action)


def test_substitutions_side_by_side_are_not_nested():
    assert parse(b"echo" + b" $(date)" * 50) is not None


def test_only_the_first_wrappers_are_taken_off():
    assert unwrapped(["nice"] * 5 + ["pytest"]) == ["pytest"]
    assert unwrapped(["nice"] * 50 + ["pytest"])[0] == "nice"


@pytest.mark.parametrize("program", ["sh ", "find -exec "])
def test_a_program_that_runs_itself_over_and_over(program):
    assert effects_of(program * 1500 + "x") == {Effect.CHANGES}
