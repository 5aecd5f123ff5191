"""Notes leave only masked, and only for the conversation and the time that their bundle covers."""

import json
from dataclasses import asdict, dataclass

import pytest

import projector
from fixtures.builder import SESSION, Transcript
from projector.masking.gate import Gate
from projector.model.masking import mask_notes
from projector.model.notes import Message, Notes, Speaker, Step
from tests.projecting import SECRET, projection

# Each text stands where the bundle does not keep it, so only the notes can mask it.
SOURCES = {
    "a reply": lambda t, text: t.say(text),
    "a plan": lambda t, text: t.call("ExitPlanMode", plan=f"# Ship it\n{text}"),
    "a recap": lambda t, text: t.add(type="system", subtype="away_summary", content=text),
    "a notice": lambda t, text: t.assistant({"type": "text", "text": text}, model="<synthetic>"),
    "a subagent's report": lambda t, text: t.start("Agent", description="Look").result(text),
    "a summary": lambda t, text: t.compact(f"Earlier work.\nSummary:\n{text}"),
}


def notes_of(transcript):
    found = projection(transcript, takes_notes=True)
    return found.draft.notes(found.bundle)


@pytest.mark.parametrize("source", SOURCES)
def test_a_secret_is_masked_in_the_view_whoever_wrote_it(machine, source):
    t = machine.session().user("Deploy the shop")
    machine.keep(SOURCES[source](t, f"The upload failed with token={SECRET} on staging."))
    view = machine.out("load")
    assert "The upload failed with token=*** on staging." in view
    assert SECRET not in view


@pytest.mark.parametrize("source", SOURCES)
def test_the_users_patterns_hold_in_the_view_whoever_wrote_it(machine, source):
    machine.configure("patterns = ['swordfish']")
    t = machine.session().user("Deploy the shop")
    path = machine.file(SOURCES[source](t, "The upload failed with swordfish on staging."))
    view = projector.render_view(projector.project(path))
    assert "The upload failed with *** on staging." in view


@pytest.mark.parametrize("source", SOURCES)
def test_a_bare_secret_in_a_reply_is_hidden_once_a_later_text_labels_it(machine, source):
    t = machine.session().turn("Deploy the shop", f"The upload failed because {SECRET} expired.")
    SOURCES[source](t.user("Go on"), f"Staging still has DB_PWD={SECRET} in its settings.")
    view = projector.render_view(projector.project(machine.file(t)))
    assert "The upload failed because *** expired." in view
    assert SECRET not in view


@pytest.mark.parametrize(
    ("record", "given", "holder"),
    [
        (Message, (1, Speaker.AGENT, "Done."), lambda record: Notes(messages=[record])),
        (Step, (1, "Bash", "make"), lambda record: Notes(steps=[record])),
        (Notes, (), lambda record: record),
    ],
    ids=["message", "step", "notes"],
)
def test_a_text_field_that_is_added_to_a_record_is_masked_unasked(record, given, holder):
    @dataclass
    class Extended(record):
        novel: str = ""

    extended = Extended(*given, novel=f"token={SECRET}")
    mask_notes(holder(extended), Gate().for_session())
    assert extended.novel == "token=***"


def test_notes_are_plain_data_that_survive_json():
    t = Transcript().user("Ship").edit("a.py").bash("pytest", "1 failed", error=True)
    for add in SOURCES.values():
        add(t, "The tax is rounded twice.")
    notes = notes_of(t.user("[Request interrupted by user]"))
    fields = json.loads(json.dumps(asdict(notes)))
    fields["messages"] = [Message(**each) for each in fields["messages"]]
    fields["steps"] = [Step(**each) for each in fields["steps"]]
    assert {message.speaker for message in notes.messages} >= set(Speaker) - {
        Speaker.BRIEF,
        Speaker.TASK,
    }
    assert len(notes.steps) == 2
    assert Notes(**fields) == notes


def test_another_conversation_under_the_same_id_is_not_quoted(machine):
    machine.keep(machine.session().turn("Fix the tax", "The tax is rounded twice."))
    earlier = Transcript(SESSION, str(machine.project), day=-1)
    machine.file(earlier.turn("Draw a logo", "The logo is a blue otter."))
    view = machine.out("load", machine.store / f"{SESSION}.jsonl")
    assert "Fix the tax" in view
    assert "blue otter" not in view


def test_a_transcript_that_still_has_one_of_the_bundles_prompts_is_quoted(machine):
    t = machine.session().turn("Fix the tax").turn("And the fee", "The fee ignores the box.")
    machine.keep(t)
    del t.records[:2]
    machine.file(t)
    assert "The fee ignores the box." in machine.out("load", machine.store / f"{SESSION}.jsonl")


@pytest.mark.parametrize(
    "go_on",
    [lambda t: t.user("Now the logo"), lambda t: t.edit("logo.svg")],
    ids=["prompt", "call"],
)
def test_the_view_of_an_older_bundle_stops_where_that_bundle_does(machine, go_on):
    t = machine.session().turn("Fix the tax", "The tax is rounded twice.")
    older = projector.project(machine.file(t))
    machine.file(go_on(t).say("It shows a blue otter."))
    view = projector.render_view(older)
    assert "The tax is rounded twice." in view
    assert "blue otter" not in view
    assert "logo" not in view


def test_a_label_past_the_bundles_end_still_hides_its_secret(machine):
    t = machine.session().turn("Deploy the shop", f"The upload failed because {SECRET} expired.")
    older = projector.project(machine.file(t))
    machine.file(SOURCES["a recap"](t.user("Go on"), f"Staging has DB_PWD={SECRET} set."))
    assert "The upload failed because *** expired." in projector.render_view(older)


def test_a_secret_that_a_pattern_labels_past_the_bundles_end_is_hidden(machine):
    machine.configure("patterns = ['badge (?P<secret>\\w+)']")
    t = machine.session().turn("Deploy", f"It failed because {SECRET} expired.")
    older = projector.project(machine.file(t))
    machine.file(t.turn("Go on", f"That was badge {SECRET} all along."))
    assert "It failed because *** expired." in projector.render_view(older)
