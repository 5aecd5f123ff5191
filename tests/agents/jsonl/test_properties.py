"""What holds for any transcript, and for any bytes."""

import json

from hypothesis import given
from hypothesis import strategies as st

from fixtures.sessions import calls, typed
from projector.agents.jsonl.condense import condense
from projector.base.errors import ProjectorError
from projector.masking.gate import Gate
from projector.model.bundle_codec import decode, encode
from tests.projecting import projection
from tests.strategies import damaged, json_values, sessions

SAMPLE = bytes(typed()) + bytes(calls())


def assert_valid_or_refused(data):
    try:
        found = projection(data)
    except ProjectorError as error:
        assert str(error) and "\n" not in str(error)
    else:
        assert decode(encode(found.bundle).splitlines(), Gate().mask) == found.bundle


@given(st.binary() | damaged(SAMPLE))
def test_any_bytes_give_a_valid_bundle_or_a_clear_error(data):
    assert_valid_or_refused(data)


def slots(value):
    members = (
        value.items()
        if isinstance(value, dict)
        else enumerate(value)
        if isinstance(value, list)
        else ()
    )
    for key, member in members:
        yield value, key
        yield from slots(member)


@given(st.lists(st.tuples(st.integers(0, 10_000), json_values), min_size=1, max_size=30))
def test_any_value_in_any_field_gives_a_valid_bundle_or_a_clear_error(changes):
    records = [json.loads(line) for line in SAMPLE.splitlines()]
    places = list(slots(records))
    for number, value in changes:
        holder, key = places[number % len(places)]
        holder[key] = value
    assert_valid_or_refused("\n".join(map(json.dumps, records)).encode())


@given(sessions(), st.data())
def test_a_cut_at_any_byte_keeps_every_whole_record_before_it(session, data):
    whole = bytes(session)
    at = data.draw(st.integers(whole.index(b"\n"), len(whole) - 1))
    cut, clean = (
        projection(whole[:at]).bundle,
        projection(whole[: whole.rindex(b"\n", 0, at + 1) + 1]).bundle,
    )
    assert (cut.entries, cut.tasks) == (clean.entries, clean.tasks)


@given(sessions(), st.integers(1, 200))
def test_condensing_leaves_a_small_record_as_it_is_however_it_arrives(session, step):
    for line, record in zip(session.lines(), session.records, strict=True):
        chunks = (line[at : at + step] for at in range(0, len(line), step))
        assert list(map(json.loads, condense(chunks))) == [record]
