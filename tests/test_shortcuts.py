"""Each shortcut gives what the plain path gives. `pytest --corpus DIR` shows it on real transcripts too."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fixtures.builder import Transcript
from projector.bundle.codec import encode
from projector.errors import ProjectorError
from projector.reading.sessions import sessions_under
from projector.reading.shortcut import slim
from projector.tokens.count import Counter
from tests.projecting import FIXTURES, projection
from tests.strategies import sessions

PLAIN = Counter()


def both_ways(data):
    def outcome(shortcut):
        try:
            return projection(data, shortcut=shortcut)
        except ProjectorError as error:
            return str(error)

    return outcome(True), outcome(False)


def test_the_reading_shortcut_is_taken():
    t = Transcript().progress("PAYLOAD").attach("edited_text_file", snippet="PAYLOAD").snapshot("PAYLOAD")
    assert not any(b"PAYLOAD" in slim(line) for line in t.lines())


@given(sessions(), st.data())
def test_the_reading_shortcut_gives_the_same_bundle_also_when_lines_are_torn(session, data):
    lines = session.lines()
    for number in data.draw(st.sets(st.integers(0, len(lines) - 1), max_size=2)):
        lines[number] = lines[number][: data.draw(st.integers(0, len(lines[number])))]
    fast, plain = both_ways(b"".join(lines))
    assert fast == plain


@given(st.text() | st.text(" \n\r\t'sStTlL19{}\":,é字\u00a0\u017f😀"))
def test_the_counting_shortcut_gives_the_same_count(text):
    counter = Counter()
    counter._vocabulary = PLAIN._vocabulary
    assert counter.bundle(text.encode()) == PLAIN.text(text)


def test_a_huge_bundle_counts_the_same_in_pieces():
    data = (FIXTURES / "transcripts" / "typed.expected").read_bytes() * 200
    assert Counter().bundle(data) == PLAIN.text(data.decode())


@pytest.fixture
def corpus(request):
    given = request.config.getoption("--corpus")
    return list(sessions_under(request.config.invocation_params.dir / given if given else FIXTURES / "transcripts"))


def test_both_shortcuts_on_a_folder_of_transcripts(corpus):
    assert corpus
    for path in corpus:
        fast, plain = both_ways(path.read_bytes())
        assert fast == plain, path
        data = b"" if isinstance(fast, str) else encode(fast.bundle)
        assert Counter().bundle(data) == PLAIN.text(data.decode()), path
