"""When not every finding fits, the later ones are quoted."""

import re

import pytest

import projector


def test_of_findings_that_are_alike_the_latest_get_the_room(machine):
    t = machine.session().user("Find out why the totals are off")
    for n in range(100, 200):
        t.say(f"Module m{n} loses field f{n} because step s{n} skips row r{n}.").read(f"{n}.py")
    view = projector.render_view(projector.project(machine.file(t.say("Done."))), budget=1000)
    quoted = [n for n in range(100, 200) if f"Module m{n} " in view]
    assert 199 in quoted
    assert min(quoted) > 150


@pytest.mark.parametrize("apostrophe", ["'", "’"])
def test_what_the_agent_only_announced_is_left_out(machine, apostrophe):
    t = machine.session().user("Find out why the totals are off")
    for remark in (
        "I'm checking the coupon tables and the tax tables next, to see where the cents get lost.",
        "I'll open the rounding helpers after that, together with the invoices that call them.",
        "The suite has started. I'm waiting for the slow parcel tests, then the linter will run.",
        "Rounding happens twice, in total() and again in tax(), so that every third cent is lost.",
    ):
        t.say(remark.replace("'", apostrophe)).read("cart.py")
    for n in range(3):
        t.say(f"Step {n}.").read("tax.py")
    t.say("The totals are off by a cent. " * 4)
    view = projector.render_view(projector.project(machine.file(t)), budget=4000)
    assert "Rounding happens twice" in view
    assert not re.search("coupon tables|rounding helpers|suite has started|parcel tests", view)
