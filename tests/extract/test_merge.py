"""Projecting again replaces a bundle, but nothing that it held is lost."""

from hypothesis import given
from hypothesis import strategies as st

from fixtures.builder import Transcript
from projector.extract.merge import merge
from projector.masking.gate import Gate
from projector.model.bundle_codec import decode, encode
from tests.projecting import FIXTURES, bundle, described, projection, read
from tests.strategies import sessions


def stored_after(first, *later):
    stored = bundle(first)
    for each in later:
        if not (new := projection(each)).is_empty:
            stored = merge(decode(encode(stored).splitlines(), Gate().mask), *read(new))
    return stored


def part(session, start=None, end=None):
    return b"".join(session.lines()[start:end])


@given(sessions())
def test_projecting_twice_changes_nothing(session):
    assert stored_after(session, session) == bundle(session)


@given(sessions(), st.integers(1, 40))
def test_a_transcript_that_grew_gives_the_bundle_of_the_whole(session, end):
    assert stored_after(part(session, end=end), session) == bundle(session)


@given(sessions(), st.integers(1, 40))
def test_an_older_copy_changes_nothing(session, end):
    assert stored_after(session, part(session, end=end)) == bundle(session)


@given(sessions(), st.integers(1, 40))
def test_a_trimmed_transcript_loses_nothing_and_invents_nothing(session, start):
    grown = part(session.turn("Last words").bash("make last"), min(start, len(session.records) - 4))
    found, whole = stored_after(part(session, end=-4), grown), bundle(session)
    assert [(p.prompt, p.rewound) for p in found.prompts] == [
        (p.prompt, p.rewound) for p in whole.prompts
    ]
    assert sorted(map(described, found.actions)) == sorted(map(described, whole.actions))
    assert (found.tasks, found.header.objective) == (whole.tasks, whole.header.objective)
    assert stored_after(part(session, end=-4), grown, grown) == found


def test_turns_from_before_a_trim_lose_their_pointers():
    t = Transcript().turn("one").turn("two").turn("three")
    found = stored_after(part(t, end=4), part(t, 2))
    assert [(p.prompt, p.line) for p in found.prompts] == [("one", 0), ("two", 1), ("three", 3)]


def test_a_replaced_transcript_adds_to_the_bundle():
    found = stored_after(
        Transcript().user("one").edit("a.py"),
        Transcript(cwd="/srv", day=1).user("two").edit("b.py"),
    )
    assert [p.prompt for p in found.prompts] == ["one", "two"]
    assert [a.target for a in found.actions] == ["a.py", "/srv/b.py"]


def test_a_prompt_that_was_stored_while_queued_and_then_taken_back_goes():
    t = Transcript().turn("one").queue("enqueue", "oops").queue("popAll", "oops")
    assert [p.prompt for p in stored_after(part(t, end=-1), t).prompts] == ["one"]


def test_a_bundle_from_a_shell_hook_is_upgraded_without_repeats():
    (sample,) = (FIXTURES / "stored" / "shell-hook").iterdir()
    t = Transcript(day=1).user("and the tests").bash("pytest").turn("Push it")
    found = merge(decode(sample.read_bytes().splitlines(), Gate().mask), *read(projection(t)))
    assert [p.prompt for p in found.prompts] == [
        "Round prices to cents",
        "and the tests",
        "Push it",
    ]
    assert list(map(described, found.actions)) == [
        "Read shop/price.py",
        "Edit shop/price.py",
        "Bash pytest",
    ]
