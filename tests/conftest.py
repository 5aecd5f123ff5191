"""Every test runs on a scratch machine: its own home, Claude Code folder and project."""

import inspect
import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, is_hypothesis_test, settings

from tests.machine import Machine

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=150,
    suppress_health_check=list(HealthCheck),
)
settings.register_profile(
    "long", settings.get_profile("seeded"), derandomize=False, max_examples=5000
)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption(
        "--corpus", type=Path, metavar="DIR", help="Test the shortcuts on these transcripts too."
    )


def pytest_collection_modifyitems(items):
    """Mark the tests that run the command, or that draw many cases."""
    for item in items:
        takes_machine = "machine" in inspect.signature(item.function).parameters
        if takes_machine or is_hypothesis_test(item.function):
            item.add_marker(pytest.mark.slow)


@pytest.fixture(autouse=True)
def machine(tmp_path, monkeypatch):
    machine = Machine(tmp_path.resolve())
    for name in list(os.environ):
        if name.startswith(
            (
                "CLAUDE",
                "CODEX",
                "COPILOT",
                "OPENCODE",
                "TIKTOKEN",
                "DATA_GYM",
                "GIT_",
                "UV_",
                "PYTHONDONTWRITE",
                "FORCE_COLOR",
            )
        ):
            monkeypatch.delenv(name)
    for name, value in machine.environment.items():
        monkeypatch.setenv(name, str(value))
    monkeypatch.chdir(machine.project)
    return machine
