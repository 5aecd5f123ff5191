"""Imports flow one way, and each heavy library has one home."""

import ast
import graphlib
import re
from pathlib import Path

import pytest

import projector

PACKAGE = Path(projector.__file__).parent
# Each may import only what stands before it.
STAGES = """
    base masking shell model agents extract store projects view history searching conversation
    browse hook install cli api __init__ __main__
""".split()  # noqa: SIM905
AGENT_FOLDERS = {path.parent.name for path in PACKAGE.glob("agents/*/reader.py")}


def imports():
    for file in PACKAGE.rglob("*.py"):
        place = file.relative_to(PACKAGE).with_suffix("").parts
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.ImportFrom):
                yield from ((place, [*node.module.split("."), each.name]) for each in node.names)
            elif isinstance(node, ast.Import):
                yield from ((place, alias.name.split(".")) for alias in node.names)


def test_no_stage_imports_a_later_one():
    pairs = {(place[0], name[1]) for place, name in imports() if name[0] == "projector"}
    assert (
        pairs
        and [(stage, used) for stage, used in pairs if STAGES.index(used) > STAGES.index(stage)]
        == []
    )


@pytest.mark.parametrize(
    ("library", "home"),
    [
        ("typer", "cli"),
        ("textual", "browse"),
        ("tiktoken", "base"),
        ("urllib", "base"),
        ("ijson", "agents"),
        ("tree_sitter", "shell"),
    ],
)
def test_a_library_is_imported_by_one_stage(library, home):
    assert {place[0] for place, name in imports() if name[0] == library} == {home}


def test_only_the_tuple_of_agents_imports_an_agents_folder():
    importers = {
        place
        for place, name in imports()
        if name[:2] == ["projector", "agents"] and AGENT_FOLDERS.intersection(name[2:3])
        if place[:2] != ("agents", name[2])
    }
    assert importers == {("agents", "__init__")}


def test_only_an_agents_folder_names_it_its_fields_or_its_variables():
    """`.claude/` is left out: our own store lies there, whichever agent is used."""
    names = "|".join([*AGENT_FOLDERS, "sessionId", "parentUuid", "toolUseResult", "rollout"])
    naming = []
    for file in PACKAGE.rglob("*.py"):
        place = file.relative_to(PACKAGE).parts
        is_exempt = place == ("agents", "__init__.py") or AGENT_FOLDERS.intersection(place[1:2])
        if not is_exempt and re.search(
            rf"(?i)(?<!\.)(?<![a-z])(?:{names})(?![a-z])", file.read_text("utf-8")
        ):
            naming.append("/".join(place))
    assert naming == []


def test_no_module_imports_one_that_imports_it():
    modules = {file.relative_to(PACKAGE).with_suffix("").parts for file in PACKAGE.rglob("*.py")}
    graph = {}
    for place, name in imports():
        used = {tuple(name[1:]), tuple(name[1:-1])} & modules if name[0] == "projector" else ()
        graph.setdefault(place, set()).update(used)
    assert list(graphlib.TopologicalSorter(graph).static_order())
