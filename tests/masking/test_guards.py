"""No piece of a secret is left where masks overlap, or where a text is cut or joined."""

import re

from fixtures.builder import Transcript
from projector.base.settings import LONGEST_LIMIT
from projector.masking.gate import Gate
from tests.projecting import SECRET, said


def test_a_secret_that_shows_only_once_its_lines_are_joined_is_masked():
    gate = Gate((re.compile(r"badge (?P<secret>\w+)"),))
    assert gate.line("Use badge\nblue at the door", 100) == "Use badge *** at the door"


def test_the_request_after_a_very_long_paste_is_kept_and_masked():
    paste = "a line of the log\n" * LONGEST_LIMIT
    (prompt,) = said(Transcript().user(f"{paste}Retry with token={SECRET} please"))
    assert prompt.endswith("Retry with token=*** please")


def test_a_match_inside_a_longer_one_leaves_no_tail():
    gate = Gate((re.compile("open sesame now"), re.compile("sesame")))
    assert gate.mask("Say open sesame now twice") == "Say *** twice"


def test_a_known_secret_that_starts_with_another_is_hidden_whole():
    longer = f"{SECRET}Tail42"
    t = Transcript().turn(f"token={SECRET}").turn(f"token={longer}").turn(f"try {longer}")
    assert said(t)[-1] == "try ***"


def test_among_many_known_secrets_the_shortest_is_hidden_at_the_very_end_of_a_text():
    short = SECRET[:7]
    t = Transcript().turn(f"password={short}")
    for number in range(100):
        t.turn(f"token=k{number}{SECRET}")
    assert said(t.turn(f"try {short}"))[-1] == "try ***"


def test_the_end_of_a_secret_that_was_cut_before_it_was_known_is_hidden():
    gate = Gate().for_session()
    cut = gate.text(f"{'word ' * 20}{SECRET} ok", 40)
    assert SECRET[-10:] in cut
    gate.mask(f"token={SECRET}")
    assert gate.hide_known(cut).endswith("… *** ok")


def test_an_answer_that_picks_one_of_the_agents_options_is_no_secret():
    t = Transcript().turn("Start", "Shall I keep the password in vault7east or in vault9west?")
    assert said(t.user("vault9west"))[-1] == "vault9west"
