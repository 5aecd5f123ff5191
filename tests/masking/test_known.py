"""A value that is masked anywhere in a session is masked everywhere in it."""

import pytest

from fixtures.builder import SESSION, Transcript
from projector.masking.gate import Gate
from projector.model.bundle_codec import encode
from tests.projecting import SECRET, bundle, said

WEAK = "Otter" + "Brook" + "58"

GIVEAWAYS = {
    "a label": lambda t: t.turn(f"the password is {WEAK}"),
    "a question": lambda t: t.say("What is the admin password?").turn(WEAK),
    "a heredoc": lambda t: t.bash(f"cat > .env <<EOF\nA=1\nDB_PASSWORD={WEAK}\nEOF"),
    "a file that was read": lambda t: t.read(".env", f"A=1\nDB_PASSWORD={WEAK}\n"),
    "a reply": lambda t: t.say(f"I set the password to {WEAK}."),
    "a URL that was read": lambda t: t.read(".env", f"DB=postgres://app:{WEAK}@db/shop"),
    "a browser": lambda t: t.call("mcp__web__type", element="Password field", text=WEAK),
    "a form": lambda t: t.call("mcp__web__form", fields=[{"name": "Password", "value": WEAK}]),
}


@pytest.mark.parametrize("giveaway", GIVEAWAYS)
def test_it_is_hidden_before_and_after_it_is_given_away(giveaway):
    t = Transcript().turn(f"try {WEAK}").bash(f"./sync {'x' * 185} {WEAK} prod")
    GIVEAWAYS[giveaway](t).bash(f"./login {WEAK}")
    stored = encode(bundle(t)).decode()
    assert "Otter" not in stored
    assert "./login ***" in stored


@pytest.mark.parametrize("value", ["postgres", "admin", "1234", "development"])
def test_an_ordinary_word_does_not_spread(value):
    t = Transcript().turn(f"DB_PASSWORD={value}").turn(f"restart {value}")
    assert said(t) == ["DB_PASSWORD=***", f"restart {value}"]


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("Shall I rotate the password?", "yes"),
        ("Which file has the password check?", "auth2.py"),
        ("Which ticket is the password bug?", "SHOP-1234"),
        ("Which branch?", WEAK),
        ("Which commit broke the password reset?", "3f9a2c1d"),
        ("Which port does the password service use?", "8080"),
        ("What model should I use with this API key?", "small-4b-mini"),
        ("The password reset is fixed. Where shall I push it?", "fix-reset-2"),
        ("Is the API key still needed?", "try small2.5:14b"),
        ("Hash the password with argon2 or scrypt?", "argon2"),
    ],
)
def test_other_lone_answers_stay(question, answer):
    assert said(Transcript().turn("Start", question).user(answer))[-1] == answer


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("Let me know the password and I'll log in.", "«»"),
        ("The password was rejected. Can you check it?", "«»"),
        ("What is the password?" + " It is on the page of settings." * 20, "«»"),
        ("What is the password?", "it's «»"),
        ("Once you have the API key, I can go on.", "here you go: «»"),
        ("What are the username and password?", "ana / «»"),
    ],
)
def test_an_answer_to_a_request_for_a_secret(question, answer):
    t = Transcript().turn("Start", question).user(answer.replace("«»", WEAK))
    assert said(t)[-1] == answer.replace("«»", "***")


def test_a_key_that_the_agent_made_up_is_hidden_in_its_commands():
    t = Transcript().turn("Start", f"I generated the API key: {SECRET}").bash(f"./sync {SECRET}")
    assert bundle(t).actions[0].target == "./sync ***"


def test_it_reaches_no_view_no_detail_and_no_other_session(machine):
    t = machine.session().turn("Start", "Please send the PIN:").turn("4821")
    t.turn(f"password: {WEAK}").bash("./login", f"bad login {WEAK}").say(f"{WEAK} was refused.")
    machine.keep(t, machine.session(1).turn(f"rename {WEAK}"))
    lines = [machine.out("show", SESSION, "--line", line) for line in (3, 8, 9)]
    shown = machine.out("load", SESSION) + "".join(lines)
    assert "*** was refused" in shown
    assert WEAK not in shown
    assert "4821" not in shown
    assert WEAK in machine.out("list")


@pytest.mark.parametrize(
    "text",
    [
        "here is the password for the box\n\n«»",
        "Password:\n«»",
        "SESSION_SECRET «»",
        "set DB_PASSWORD to «» please",
        "pw «»",
        "user bob, pass «»",
        "the wifi pw is «»",
        "admin / «»",
        "log in as bob / «»",
        "bob@example.com:«»",
        "change the db password from «» to «»",
        "browser fill '#password' '«»'",
        "the password is actually «»",
        "password -> «»",
        "try «» as password",
        "Type '«»' into the password field",
    ],
)
@pytest.mark.parametrize("value", [WEAK, SECRET])
def test_how_people_label_a_secret(text, value):
    assert Gate().mask(text.replace("«»", value)) == text.replace("«»", "***")


@pytest.mark.parametrize(
    "text",
    [
        "tests pass: 42/42",
        "fix the reset password SHOP-1234",
        "forgot password: SHOP-1234",
        "see password reset_v2.tsx",
        "pass userId2 to the hook",
        "pass 9f2c1ab to git show",
        "you need to pass !verbose to it",
        "take a signingKey: Uint8Array",
        "move the password check from auth2.py to login.py",
        "the password page is /reset-password?step=2",
        "set MAX_TOKEN_COUNT to 128000",
        "scp a ana@example.com:backups2024/x",
    ],
)
def test_talk_about_passwords_stays(text):
    assert Gate().mask(text) == text


def test_scrub_reaches_a_copy_that_was_cut(machine):
    machine.keep(machine.session().turn("x " * 55 + "ACME-12345678 is the badge"))
    machine.configure(r"patterns = ['ACME-\d{8}']")
    machine.run("scrub")
    assert "ACME" not in str(machine.bundle() + machine.rows())


def test_it_stays_hidden_when_the_transcript_loses_its_label(machine):
    t = machine.session().turn(f"the password is {WEAK}")
    machine.keep(t.user("Log in").bash(f"./connect {WEAK}").say(f"{WEAK} works."))
    del t.records[:2]
    machine.keep(t)
    view = machine.out("load")
    assert "*** works." in view
    assert WEAK not in view
