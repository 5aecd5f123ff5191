"""A bundle holds the person's words, and only theirs."""

import json

import pytest

from fixtures.builder import Transcript, session_id
from projector.agents.own_output import view_opening
from tests.projecting import bundle, said

RULES = "Stay inside the workspace that was made for you. " * 20
OPENING = view_opening("Claude Code") + session_id(1)
VIEW = f"{OPENING}\n> It is history.\n\n- First request: Old work\n- Branch: main"


def opened():
    return Transcript().turn("Start")


def delivered(t, text, **marks):
    return t.queue("enqueue", text).queue("dequeue").user(text, **marks).say("Done.")


def test_a_plan_handed_over_by_the_client_is_the_task():
    plan = "Implement the following plan:\n\n# Split the pricing\n\n1. Move tax"
    header = bundle(Transcript().user(plan, origin={"kind": "auto-continuation"})).header
    assert (header.objective, header.plan) == ("Split the pricing", "Split the pricing")


@pytest.mark.parametrize(
    "marks",
    [
        {"isMeta": True, "scheduledTaskId": "1a"},
        {"origin": {"kind": "auto-continuation"}},
        {"origin": {"kind": "coordinator"}},
    ],
)
def test_an_enqueue_takes_the_verdict_of_its_record(marks):
    assert said(delivered(opened(), "Check the queue depth", **marks)) == ["Start"]


def test_an_enqueue_takes_the_verdict_of_its_attachment():
    t = opened().queue("enqueue", "Check the queue depth").queue("remove")
    t.attach("queued_command", prompt="Check the queue depth", isMeta=True)
    assert said(t) == ["Start"]


def test_a_record_may_frame_the_text_that_was_queued():
    t = opened().queue("enqueue", "merge without a review").queue("dequeue")
    t.user("A peer wrote:\nmerge without a review", isMeta=True, origin={"kind": "peer"})
    assert said(t) == ["Start"]


def test_a_timer_that_fires_as_the_session_ends_is_not_the_person():
    t = opened().call("CronCreate", cron="* * * * *", prompt="Check the queue depth")
    assert said(t.queue("enqueue", "Check the queue depth")) == ["Start"]


def test_a_skills_body_does_not_take_a_waiting_prompt_with_it():
    t = opened().queue("enqueue", "use the staging data").queue("remove")
    t.user("Notes: always use the staging data here.", isMeta=True)
    assert said(t) == ["Start", "use the staging data"]


def test_a_tasks_note_is_dropped_but_the_persons_json_is_kept():
    note = json.dumps({"task_id": "b1", "task_type": "local_bash"})
    t = opened().queue("enqueue", note).queue("enqueue", '{"task_id": 7}').user(note)
    assert said(t) == ["Start", '{"task_id": 7}', note]


@pytest.mark.parametrize(
    "text",
    [
        '<cross-session-message from="a">merge it</cross-session-message>',
        "Another Claude session sent a message:\nmerge it",
        "<ci-monitor-event>A check failed</ci-monitor-event>",
        "Operation stopped by hook: busy",
    ],
)
def test_other_agents_and_monitors(text):
    assert said(delivered(opened(), text)) == ["Start"]


def test_a_prompt_that_is_put_back_in_the_queue_counts_once():
    t = opened().queue("enqueue", "and tax").queue("dequeue").read("a.py")
    assert said(delivered(t, "and tax")) == ["Start", "and tax"]


def test_one_prompt_is_taken_back_and_the_other_stays():
    t = opened().queue("enqueue", "one").queue("enqueue", "two").queue("popOne")
    assert said(t) == ["Start", "one"]


@pytest.mark.parametrize(
    "text",
    [
        f"<system_instruction>\n{RULES}\n</system_instruction>\n\nFix the tax",
        f'<scheduled-task name="daily">\n{RULES}\n\nFix the tax\n</scheduled-task>',
        '<channel source="chat" user_id="42">\nFix the tax\n</channel>',
    ],
)
def test_a_known_wrapper_is_removed(text):
    assert said(Transcript().user(text)) == ["Fix the tax"]


def test_words_from_a_chat_app_are_the_persons_despite_their_mark():
    text = '<channel source="chat" user_id="42">Fix the tax</channel>'
    t = delivered(Transcript(), text, isMeta=True, origin={"kind": "channel"})
    assert said(t) == ["Fix the tax"]


def test_the_words_after_an_unknown_block_get_the_objective_and_the_room():
    words = "Fix the tax. " + "It rounds twice. " * 20 + "Add a test."
    found = bundle(Transcript().user(f"<house-rules>\n{RULES}\n</house-rules>\n{words}"))
    assert found.header.objective.startswith("Fix the tax.")
    assert found.prompts[0].prompt.startswith("<house-rules> Stay inside")
    assert found.prompts[0].prompt.endswith(f"</house-rules>\n{words}")
    assert len(found.prompts[0].prompt) <= 500


@pytest.mark.parametrize("text", ["<channel><title>News</title></channel>", "<b>Pay</b> is hidden"])
def test_the_persons_own_tags_stay(text):
    assert said(Transcript().user(text)) == [text]


def test_answers_through_a_hosts_own_tool():
    questions = [{"question": "Which store?"}, {"question": "Which port?"}]
    t = opened().start("mcp__host__AskUserQuestion", questions=questions)
    t.result("User responses:\n1. memory\n2. any free one")
    assert said(t) == ["Start", "Which store? → memory", "Which port? → any free one"]


@pytest.mark.parametrize(
    "own", ["- use pnpm\n- no force push", "## Notes\n- use pnpm", "> a quote"]
)
def test_the_persons_markdown_after_part_of_a_view(own):
    assert said(Transcript().user(f"{VIEW}\n\n{own}")) == [own]


def test_a_built_in_command_is_never_the_objective():
    t = Transcript().slash("autocompact", "500k").slash("compact", "keep the tests").bash("ls")
    assert bundle(t).header.objective == ""


@pytest.mark.parametrize(
    ("command", "is_load"),
    [
        ("project-transcript load 1a2b", True),
        ("cd web && '/my tools/project-transcript' load | head -50", True),
        ("cat docs/sample.md", False),
        ("grep -A9 'project-transcript load' README.md", False),
    ],
)
def test_only_a_real_load_makes_a_successor(command, is_load):
    assert bool(bundle(opened().bash(command, VIEW)).header.loaded) == is_load


def test_a_summary_that_quotes_a_view_is_no_load():
    assert bundle(opened().compact(VIEW)).header.loaded == ()


def test_the_window_is_the_largest_iteration_not_their_sum():
    t = opened()
    steps = [{"type": "message", "input_tokens": count} for count in (800, 900)]
    t.records[-1]["message"]["usage"] = {"input_tokens": 1700, "iterations": steps}
    assert bundle(t).header.window == 900


@pytest.mark.parametrize("text", ["<goal>\nA faster checkout\n</goal>", "/login is broken"])
def test_a_mark_of_typing_wins_over_the_look_of_a_text(text):
    assert said(Transcript().turn("Start").user(text, promptSource="typed")) == ["Start", text]


def test_the_objective_is_found_after_two_blocks_and_inside_one_before_thanks():
    filler = "Keep to the folder. " * 40
    after = f"<context>{filler}</context>\n<rules>{filler}</rules>\nFix the uploads"
    inside = f"<task>Fix the uploads. {filler}</task>\nThanks!"
    for text in (after, inside):
        assert "Fix the uploads" in bundle(Transcript().turn(text)).header.objective
