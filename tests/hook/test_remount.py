"""On SessionStart the hook injects the right session, and never another."""

import pytest

from fixtures.builder import session_id
from projector.base.text import utf16_length


def start(machine, number, terminal, source="clear", **fields):
    path = machine.claude / f"{session_id(number)}.jsonl"
    output = machine.hook(path, "SessionStart", terminal, source=source, **fields)
    return output and output["hookSpecificOutput"]["additionalContext"]


def clear(machine, transcript, terminal):
    machine.hook(machine.file(transcript), terminal=terminal, reason="clear")


def test_two_terminals_each_get_their_own_session_back(machine):
    clear(machine, machine.session(1).turn("Work on carts"), 101)
    clear(machine, machine.session(2).turn("Work on taxes"), 102)
    assert "carts" in machine.out("load", env={"CLAUDE_PID": 101})
    assert "carts" in start(machine, 3, 101) and "taxes" in start(machine, 4, 102)
    assert start(machine, 5, 103) is None and start(machine, 5, None) is None


def test_a_clear_that_fired_no_session_end_does_not_bring_back_an_older_session(machine):
    clear(machine, machine.session(1).turn("Work on carts"), 101)
    assert start(machine, 2, 101)
    assert start(machine, 3, 101) is None


def test_after_a_compaction_it_is_the_current_session_within_the_limit(machine):
    t = machine.session(1)
    for number in range(300):
        t.turn(f"Step {number} {'😀 and so on ' * 30}")
    machine.keep(machine.session(2).turn("Newer work"))
    output = machine.hook(machine.file(t), "SessionStart", source="compact")
    view = output["hookSpecificOutput"]["additionalContext"]
    assert "Step 299" in view and "Newer work" not in view and utf16_length(view) <= 10_000
    assert output["hookSpecificOutput"]["hookEventName"] == "SessionStart"
    assert (
        output["systemMessage"].startswith(f"Remounted session {t.session[:8]}")
        and "\n" not in output["systemMessage"]
    )


@pytest.mark.parametrize(
    "fields", [{"source": "startup"}, {"source": "resume"}, {"agent_id": "a1"}]
)
def test_it_is_silent_on_other_starts_and_for_subagents(machine, fields):
    clear(machine, machine.session(1).turn("Work on carts"), 101)
    assert start(machine, 2, 101, **fields) is None


def test_after_five_clears_the_view_names_the_first_objective_and_no_bundle_holds_another(machine):
    t = (
        machine.session(0)
        .user("Build the checkout")
        .edit("checkout.py")
        .todos(Take_payments="pending")
    )
    for number in range(1, 6):
        clear(machine, t, 101)
        view = start(machine, number, 101)
        t = machine.session(number).slash("clear")
        if number % 3 == 1:
            t.attach("hook_additional_context", content=[view])
        elif number % 3 == 2:
            t.slash("loadbundle").user(
                [{"type": "text", "text": f"Base directory\n\n{view}\nMore"}], isMeta=True
            )
        t.turn(f"{view * (number % 3 == 0)}Step {number}").edit("checkout.py")
    clear(machine, t, 101)
    view = start(machine, 6, 101)
    for expected in (
        "First request: Build the checkout",
        "checkout.py",
        "Take payments",
        "Step 1",
        "Step 5",
    ):
        assert expected in view
    for number in range(1, 6):
        assert machine.prompts(session_id(number)) == [f"Step {number}"]
        assert machine.bundle(session_id(number))[0]["loaded"] == [session_id(number - 1)]
