"""What the person typed is found wherever it is filed, and machine text is never taken for it."""

import pytest

from fixtures.builder import Transcript, session_id
from tests.projecting import bundle, did, said


def opened():
    return Transcript().turn("Start")


@pytest.mark.parametrize(
    "text",
    [
        "<local-command-caveat>Caveat</local-command-caveat>",
        "<local-command-stderr>oops</local-command-stderr>",
        '<teammate-message teammate_id="a">done</teammate-message>',
        "<ide_selection>lines 1 to 3</ide_selection>",
        "<system-reminder>one</system-reminder>\n<system-reminder>two</system-reminder>",
        "[Request interrupted by user for tool use]",
        "[Image: source: /tmp/a.png]",
        "This session is being continued from a previous conversation that ran out of context.",
        "Stop hook feedback:\nrun the tests",
        "/model opus",
        "/compact",
        "  \n",
    ],
)
def test_machine_text_and_housekeeping_are_dropped(text):
    assert said(opened().user(text)) == ["Start"]


@pytest.mark.parametrize(
    "text",
    [
        "<div> is misaligned",
        "<goal>ship it</goal> is the tag that breaks",
        "why does <system-reminder> show in the log?",
        "/login returns a 500 since Monday",
        "<system-reminder> tags show in my output",
        "/etc/hosts is wrong",
        "[Request] add a button",
        "<|endoftext|>",
    ],
)
def test_words_that_only_look_like_machine_text_are_kept(text):
    assert said(opened().user(text)) == ["Start", text]


def test_a_projects_own_command_may_have_the_name_of_a_built_in_one():
    own = "<command-message>export</command-message>\n<command-name>/export</command-name>\n"
    own += "<command-args>users</command-args>"
    assert said(opened().slash("export", "chat.txt").user(own)) == ["Start", "/export users"]


def test_context_around_the_words_is_taken_off():
    text = (
        "<ide_opened_file>a.py</ide_opened_file>\nFix this\n"
        "<system-reminder>be brief</system-reminder>"
    )
    assert said(Transcript().user(text)) == ["Fix this"]


def test_a_long_prompt_keeps_its_start_and_its_end():
    (kept,) = said(
        Transcript().user("Here is the log " + "😀 noise " * 5000 + "so why does it fail?")
    )
    assert (
        kept.startswith("Here is the log")
        and kept.endswith("so why does it fail?")
        and len(kept) <= 500
    )


def test_prompts_queued_together_and_sent_as_one_are_kept_once():
    t = (
        opened()
        .queue("enqueue", "add tests")
        .queue("enqueue", "then push")
        .queue("dequeue")
        .queue("dequeue")
    )
    assert said(t.user("add tests\nthen push")) == ["Start", "add tests\nthen push"]


def test_a_queued_prompt_that_never_left_the_queue_is_kept():
    assert said(opened().queue("enqueue", "and the docs")) == ["Start", "and the docs"]


def test_the_same_words_queued_and_later_typed_again_stay_two():
    t = opened().queue("enqueue", "go on").queue("remove").say("ok").turn("go on")
    assert said(t) == ["Start", "go on", "go on"]


def test_a_notification_that_shares_the_queue_is_not_a_prompt():
    notice = "<task-notification>done</task-notification>"
    t = opened().queue("enqueue", notice).queue("remove")
    assert said(t.attach("queued_command", prompt="done", commandMode="task-notification")) == [
        "Start"
    ]


def test_a_rejection_without_words_adds_no_prompt():
    t = opened().start_edit("a.py").reject()
    assert (said(t), did(t)) == (["Start"], ["Edit a.py rejected"])


def test_a_result_that_quotes_a_rejection_is_not_one():
    t = opened().bash("cat log", "The user doesn't want to proceed. the user said:\nno")
    assert (said(t), did(t)) == (["Start"], ["Bash cat log"])


def test_a_parent_that_was_never_written_rewinds_nothing():
    t = opened()
    for prompt in ("one", "two"):
        t.leaf = "never-written"
        t.turn(prompt)
    assert [(p.prompt, p.rewound) for p in bundle(t).prompts] == [
        ("Start", False),
        ("one", False),
        ("two", False),
    ]


def test_a_rewind_over_several_turns_marks_them_all():
    t = opened().turn("one").turn("two").back_to("one").turn("three")
    assert [p.prompt for p in bundle(t).prompts if p.rewound] == ["one", "two"]


def test_a_fork_takes_the_id_of_its_own_records():
    fork = Transcript(session_id(1), forkedFrom={"sessionId": "x"}).turn("Try another way")
    header = bundle(bytes(opened()) + bytes(fork)).header
    assert (header.session, header.source) == (session_id(1), "fork")


def test_a_session_that_opens_with_a_summary_comes_from_a_compaction():
    assert bundle(Transcript().compact().turn("go on with the cart")).header.source == "compact"


def test_the_header_has_the_first_folder_the_last_branch_and_the_largest_window():
    t = Transcript()
    t.window = 9000
    t.turn("Start").envelope.update(cwd="/home/dev/shop/web", gitBranch="main")
    t.window = 100
    header = bundle(t.turn("More")).header
    assert (header.cwd, header.branch, header.window) == ("/home/dev/shop", "main", 9004)
