"""Arbitrary sessions and arbitrary JSON, for the property tests."""

from hypothesis import strategies as st

from fixtures.builder import Transcript

STEPS = {
    "prompt": lambda t, word: t.turn(f"about {word}"),
    "read": lambda t, word: t.read(f"{word}.py"),
    "edit": lambda t, word: t.edit(f"{word}.py"),
    "reject": lambda t, word: t.start_edit(f"{word}.py").reject(f"not {word}"),
    "pass": lambda t, word: t.bash(f"make {word}"),
    "fail": lambda t, word: t.bash(f"make {word}", error=True),
    "queue": lambda t, word: (
        t.queue("enqueue", word).queue("remove").attach("queued_command", prompt=word)
    ),
    "todos": lambda t, word: t.todos(**{word: "pending"}),
    "compact": lambda t, word: t.compact(),
    "progress": lambda t, word: t.progress(
        {"message": t.records[0]} if word == "tax" else {"text": word}
    ),
    "snapshot": lambda t, word: t.snapshot({word: {"version": 1}}),
    "attach": lambda t, word: t.attach("edited_text_file", snippet=word),
    "rewind": lambda t, word: (
        t.user(f"try {word}").bash(f"rm {word}").back_to(f"try {word}").turn(f"keep {word}")
    ),
}


@st.composite
def sessions(draw):
    transcript = Transcript().turn("Fix the cart")
    steps = st.tuples(
        st.sampled_from(list(STEPS)), st.sampled_from(["cart", "tax", "é😀", 'a"}{\\'])
    )
    for step, word in draw(st.lists(steps, max_size=12)):
        STEPS[step](transcript, word)
    return transcript


json_values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=8),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.sampled_from(["type", "text", "id", "x"]), inner)
    ),
    max_leaves=6,
)


@st.composite
def damaged(draw, data):
    """`data` with a few stretches replaced by other bytes."""
    for _ in range(draw(st.integers(1, 4))):
        at = draw(st.integers(0, len(data)))
        noise = st.binary(max_size=8) | st.sampled_from(
            [b"\0", b"\n", b'"', b"\\", b"{", b"}", b"\\ud83d", b"\r"]
        )
        data = data[:at] + draw(noise) + data[at + draw(st.integers(0, 300)) :]
    return data
