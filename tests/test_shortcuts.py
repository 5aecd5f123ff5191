"""Each shortcut gives what the plain path gives.

`pytest --corpus DIR` shows it on real transcripts too.
"""

from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from projector.agents.places import sessions_under
from projector.base import tokens
from projector.base.errors import ProjectorError
from projector.base.tokens import TokenCounter
from projector.base.words import for_an_index, words_of
from projector.model.bundle_codec import encode
from tests.projecting import FIXTURES, projection

PLAIN = TokenCounter()
PLAIN._shortcuts_left = 0


@given(st.text() | st.text(" \n\r\t'sStTlL19{}\":,é字\u00a0\u017f😀…"))
def test_the_counting_shortcut_gives_the_same_count(text):
    counter = TokenCounter()
    counter._vocabulary = PLAIN._vocabulary
    assert counter.bundle(text.encode()) == PLAIN.text(text)


@given(st.lists(st.text("ab 1…\n"), max_size=4))
def test_the_counting_shortcut_holds_for_text_after_text(texts):
    counter = TokenCounter()
    counter._vocabulary = PLAIN._vocabulary
    assert list(map(counter.text, texts)) == list(map(PLAIN.text, texts))


@given(st.text("a1.# \n\t…", max_size=30))
def test_counting_line_by_line_gives_the_same_count(text):
    assert PLAIN.at_most(text, PLAIN.text(text))
    assert not PLAIN.at_most(text, PLAIN.text(text) - 1)


def test_the_counting_shortcut_spares_tiktoken_most_of_the_vocabulary(monkeypatch):
    sizes, build = [], tokens.encoder
    monkeypatch.setattr(tokens, "encoder", lambda ranks: sizes.append(len(ranks)) or build(ranks))
    TokenCounter().bundle((FIXTURES / "transcripts" / "demo.expected").read_bytes())
    assert len(sizes) == 1
    assert sizes[0] < 5000


@given(st.text("abAB1_/ ", max_size=30))
def test_ascii_text_has_the_words_that_it_has_beside_other_signs(text):
    assert words_of(text) == words_of(f"→ {text}")
    assert f"→ {for_an_index(text)}" == for_an_index(f"→ {text}")


def test_a_huge_bundle_counts_the_same_in_pieces():
    data = (FIXTURES / "transcripts" / "typed.expected").read_bytes() * 200
    assert TokenCounter().bundle(data) == PLAIN.text(data.decode())


@pytest.fixture
def corpus(request):
    given = request.config.getoption("--corpus")
    return list(
        sessions_under(
            request.config.invocation_params.dir / given if given else FIXTURES / "transcripts"
        )
    )


def test_the_counting_shortcut_on_a_folder_of_transcripts(corpus):
    assert corpus
    for path in corpus:
        with suppress(ProjectorError):
            data = encode(projection(path.read_bytes()).bundle)
            assert TokenCounter().bundle(data) == PLAIN.text(data.decode()), path
