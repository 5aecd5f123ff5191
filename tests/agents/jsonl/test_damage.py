"""Damage costs the record that it is on, and is counted.

Saving a transcript again changes nothing.
"""

import gzip
import json

import pytest

from fixtures.builder import Transcript
from fixtures.sessions import typed
from projector.base.errors import ProjectorError
from tests.projecting import bundle, did, said

ONE, TWO, THREE = Transcript().user("one").user("two").user("three").lines()


def rewritten(t, **options):
    return "".join(json.dumps(record, **options) + "\n" for record in t.records).encode()


RESAVED = {
    "BOM": lambda t: b"\xef\xbb\xbf" + bytes(t),
    "CRLF": lambda t: bytes(t).replace(b"\n", b"\r\n"),
    "CR": lambda t: bytes(t).replace(b"\n", b"\r"),
    "numbers with a point": lambda t: bytes(t).replace(b'_tokens":4', b'_tokens":4.0'),
    "numbers as text": lambda t: bytes(t).replace(b'_tokens":4', b'_tokens":"4"'),
    "PowerShell": lambda t: bytes(t).decode().replace("\n", "\r\n").encode("utf-16"),
    "UTF-16 without a BOM": lambda t: bytes(t).decode().encode("utf-16-be"),
    "UTF-32": lambda t: bytes(t).decode().encode("utf-32"),
    "blank lines": lambda t: b"\n" + bytes(t).replace(b"\n", b"\n \n\n"),
    "spaces and escapes": rewritten,
    "sorted keys": lambda t: rewritten(t, sort_keys=True),
    "no last newline": lambda t: bytes(t).rstrip(),
    "gzip": lambda t: gzip.compress(bytes(t)),
}


@pytest.mark.parametrize("way", RESAVED)
def test_a_transcript_saved_again_gives_the_same_bundle(way):
    t = typed().attach("edited_text_file", snippet="x").turn("Größe 😀")
    expected, found = bundle(t), bundle(RESAVED[way](t))
    for entry in (*expected.entries, *found.entries):
        if hasattr(entry, "line"):
            entry.line = 0
    assert found == expected


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (rewritten(typed(), indent=2), "pretty-printed"),
        (json.dumps(typed().records).encode(), "JSON array"),
        (json.dumps(typed().records, indent=2).encode(), "JSON array"),
    ],
    ids=["pretty", "array", "pretty array"],
)
def test_another_layout_is_named(data, cause):
    with pytest.raises(ProjectorError, match=cause):
        bundle(data)


DAMAGED = {
    "NULs before": (b"\0" * 4096 + ONE + TWO, ["one", "two"]),
    "NULs between": (ONE.rstrip() + b"\0" * 4096 + TWO, ["one", "two"]),
    "NULs after": (ONE + TWO + b"\0" * 4096, ["one", "two"]),
    "two on a line": (ONE.rstrip() + TWO, ["one", "two"]),
    "half, then a whole one": (ONE + TWO[:90] + THREE, ["one", "three"]),
    "a torn last line": (ONE + TWO[:-20], ["one"]),
    "a torn first line": (ONE[40:] + TWO, ["two"]),
    "plain text": (ONE + b"Segmentation fault\n" + TWO, ["one", "two"]),
    "other values": (ONE + b"[1]\n" + TWO, ["one", "two"]),
    "deep nesting": (ONE + b"[" * 100_000 + b"\n" + TWO, ["one", "two"]),
    "an archive that breaks off": (gzip.compress(ONE + TWO)[:-8], ["one", "two"]),
}


@pytest.mark.parametrize("kind", DAMAGED)
def test_whole_records_are_kept_and_the_damage_is_counted(kind):
    data, expected = DAMAGED[kind]
    assert (said(data), bundle(data).header.damaged) == (expected, 1)


def test_a_whole_record_is_recovered_wherever_the_one_before_it_was_torn():
    assert [
        at for at in range(1, len(TWO) - 2) if said(ONE + TWO[:at] + THREE) != ["one", "three"]
    ] == []


def test_taking_back_a_prompt_spares_the_other_records_of_its_line():
    one, queued, taken_back = (
        Transcript().user("one").queue("enqueue", "oops").queue("popAll", "oops").lines()
    )
    assert said(one.rstrip() + queued + taken_back) == ["one"]


def test_a_nested_object_is_not_taken_for_a_record():
    torn = b'{"type":"progress","data":{"message":' + TWO.rstrip()
    assert said(ONE + torn) == said(ONE + torn + b"\n") == ["one"]


@pytest.mark.parametrize(
    ("written", "kept"),
    [
        (rb"a \ud83d b", "a \ufffd b"),
        (rb"a \ude00 b", "a \ufffd b"),
        (rb"a \ud83d\u0041", "a \ufffdA"),
        (rb"a \ud83d\ude00", "a 😀"),
        (rb"a \\ud83d", r"a \ud83d"),
        (b"caf\xe9 ok", "caf\ufffd ok"),
        (b"raw\ttab", "raw tab"),
    ],
)
def test_a_record_with_bad_text_is_kept(written, kept):
    assert said(ONE.replace(b'"one"', b'"' + written + b'"')) == [kept]


@pytest.mark.parametrize(
    "value",
    [b"9" * 30, b"9" * 5000, b"1e999", b"NaN", b"[" * 100_000 + b"]" * 100_000],
    ids=lambda v: str(len(v)),
)
def test_a_record_with_a_value_that_ijson_cannot_take_is_kept(value):
    assert said(b'{"odd":' + value + b"," + ONE[1:]) == ["one"]


def test_a_wrong_shape_is_used_when_its_meaning_is_plain():
    t = (
        Transcript()
        .add(type="user", message="bare")
        .user({"type": "text", "text": "no list"})
        .user(["no block"])
    )
    t.assistant({"type": "tool_use", "id": 7, "name": "Bash", "input": '{"command": "make"}'})
    assert (said(t), did(t)) == (["bare", "no list", "no block"], ["Bash make unfinished"])


def test_wrong_shapes_and_unknown_records_are_counted():
    header = bundle(
        Transcript().user("one").user(None).user(3).note("novel").add(type=["user"])
    ).header
    assert (header.damaged, header.unknown) == (2, 2)


def test_a_conversation_that_yields_nothing_is_reported():
    with pytest.raises(ProjectorError, match="format may have changed"):
        bundle(Transcript().add(type="human-turn", words="Fix the cart").say("Done."))
