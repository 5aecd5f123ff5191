"""Imports flow one way, and each heavy library has one home."""

import ast
from pathlib import Path

import pytest

import projector

PACKAGE = Path(projector.__file__).parent
# Each may import only what stands before it.
STAGES = """
    errors version text words system jsonl masking gate settings bundle shell agents triage tokens
    store view capture sessions search hook setup cli api __init__ __main__
""".split()  # noqa: SIM905
AGENT_FOLDERS = {path.parent.name for path in PACKAGE.glob("agents/*/__init__.py")}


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
        ("rich", "cli"),
        ("tiktoken", "tokens"),
        ("urllib", "tokens"),
        ("ijson", "jsonl"),
        ("tree_sitter", "shell"),
    ],
)
def test_a_library_is_imported_by_one_stage(library, home):
    assert {place[0] for place, name in imports() if name[0] == library} == {home}


def test_only_the_tuple_of_agents_the_hook_and_setup_import_an_agents_folder():
    importers = {
        place
        for place, name in imports()
        if name[:2] == ["projector", "agents"] and AGENT_FOLDERS.intersection(name[2:3])
        if place[:2] != ("agents", name[2])
    }
    outside = {place for place in importers if place[0] not in ("hook", "setup")}
    assert outside == {("agents", "__init__")}
