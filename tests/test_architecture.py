"""Imports flow one way, and each heavy library has one home."""

import ast
from pathlib import Path

import pytest

import projector

PACKAGE = Path(projector.__file__).parent
# Each may import only what stands before it.
STAGES = [
    *("errors", "version", "words", "system", "reading", "masking", "bundle", "triage", "tokens", "store"),
    *("capture", "recall", "setup", "hook", "cli", "api", "__init__", "__main__"),
]


def imports():
    for file in PACKAGE.rglob("*.py"):
        stage = file.relative_to(PACKAGE).parts[0].removesuffix(".py")
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.ImportFrom):
                yield stage, node.module.split(".")
            elif isinstance(node, ast.Import):
                yield from ((stage, alias.name.split(".")) for alias in node.names)


def test_no_stage_imports_a_later_one():
    pairs = {(stage, name[1]) for stage, name in imports() if name[0] == "projector"}
    assert pairs and [(stage, used) for stage, used in pairs if STAGES.index(used) > STAGES.index(stage)] == []


@pytest.mark.parametrize(
    ("library", "home"),
    [("typer", "cli"), ("rich", "cli"), ("tiktoken", "tokens"), ("urllib", "tokens"), ("ijson", "reading")],
)
def test_a_library_is_imported_by_one_stage(library, home):
    assert {stage for stage, name in imports() if name[0] == library} == {home}
