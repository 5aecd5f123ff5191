"""What only the stored bundle still knows outlives a trimmed transcript."""

from fixtures.builder import Transcript
from projector.extract.merge import merge
from projector.masking.gate import Gate
from projector.model.bundle_codec import decode, encode
from tests.projecting import bundle, described, projection, read


def stored(transcript):
    return decode(encode(bundle(transcript)).splitlines(), Gate().mask)


def after_a_trim(t, records):
    """The session is stored, loses its first records, goes on, and is stored again."""
    before = stored(t)
    del t.records[:records]
    return merge(before, *read(projection(t.turn("Last words"))))


def test_the_title_outlives_its_record():
    t = Transcript().note("custom-title", customTitle="Tax work").turn("one").turn("two")
    assert after_a_trim(t, 3).header.title == "Tax work"


def test_the_window_is_the_largest_that_was_ever_seen():
    t = Transcript()
    t.window = 90_000
    largest = bundle(t.turn("one")).header.window
    t.window = 10_000
    assert after_a_trim(t.compact().turn("two"), 2).header.window == largest


def test_the_plan_outlives_its_turn():
    t = Transcript().user("one").call("ExitPlanMode", plan="# Split the cart\nSteps").turn("two")
    assert after_a_trim(t, 3).header.plan == "Split the cart"


def test_a_turn_stays_rewound_when_the_sign_of_the_rewind_is_gone():
    t = Transcript().turn("one").turn("two").turn("three").back_to("two").turn("four")
    found = after_a_trim(t, 4)
    assert [prompt.prompt for prompt in found.prompts if prompt.rewound] == ["two", "three"]


def test_a_repeated_call_keeps_its_count_when_the_first_ones_are_gone():
    t = Transcript().user("one").edit("a.py").edit("a.py").edit("a.py")
    assert list(map(described, after_a_trim(t, 5).actions)) == ["Edit a.py ×3"]


def test_a_task_that_a_later_list_leaves_out_does_not_come_back():
    t = Transcript().user("one").todos(Dropped="pending").turn("two")
    before = stored(t)
    del t.records[:3]
    found = merge(before, *read(projection(t.todos(Ship="pending"))))
    assert [task.task for task in found.tasks] == ["Ship"]


def test_turns_that_are_gone_stand_among_new_ones_by_their_time():
    t = Transcript().turn("one").turn("two").turn("three")
    lines = t.lines()
    found = merge(stored(b"".join(lines[:2] + lines[4:])), *read(projection(b"".join(lines[2:4]))))
    assert [prompt.prompt for prompt in found.prompts] == ["one", "two", "three"]
