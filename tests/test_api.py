"""The public surface: what is here must keep working."""

import pytest

import projector
from fixtures.builder import SESSION, Transcript
from fixtures.sessions import demo
from tests.machine import MISSING


def test_the_public_names():
    classes = {"Action", "Bundle", "Compaction", "Header", "ProjectorError", "Prompt", "Task"}
    assert set(projector.__all__) == classes | {
        "__version__",
        "project",
        "read_bundle",
        "recall",
        "render_view",
        "search",
    }
    assert all(getattr(projector, name) for name in projector.__all__)
    assert not hasattr(projector, "Gate")


def test_project_read_and_render_agree_with_the_commands(machine):
    path = demo().write(machine.root)
    bundle = projector.project(str(path))
    assert not machine.store.exists()
    assert bundle.actions[-1] == projector.Action(
        tool="Bash", target="pytest tests/test_cart.py", status="failed"
    )
    machine.run(path)
    assert projector.read_bundle(machine.store / f"{SESSION}.jsonl") == bundle
    assert projector.render_view(bundle) == machine.out("load")
    assert projector.render_view(bundle, budget=300, max_chars=900) == machine.out(
        "load", "--budget", 300, "--max-chars", 900
    )


def test_expected_failures_are_one_exception(machine):
    empty = Transcript().slash("model").write(machine.root)
    for function, path, cause in [
        (projector.project, "missing.jsonl", MISSING),
        (projector.project, empty, "nothing to keep"),
        (projector.read_bundle, empty, "not a bundle"),
    ]:
        with pytest.raises(projector.ProjectorError, match=cause):
            function(path)
