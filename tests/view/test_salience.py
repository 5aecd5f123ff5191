"""When not every finding fits, the later ones are quoted."""

import projector


def test_of_findings_that_are_alike_the_latest_get_the_room(machine):
    t = machine.session().user("Find out why the totals are off")
    for n in range(100, 200):
        t.say(f"Module m{n} loses field f{n} because step s{n} skips row r{n}.").read(f"{n}.py")
    view = projector.render_view(projector.project(machine.file(t.say("Done."))), budget=1000)
    quoted = [n for n in range(100, 200) if f"Module m{n} " in view]
    assert 199 in quoted
    assert min(quoted) > 150
