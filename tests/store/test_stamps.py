"""A session is skipped only while its transcript, the settings and its bundle are as they were."""

import os

import pytest

from fixtures.builder import SESSION


@pytest.fixture
def path(machine):
    path = machine.file(machine.session().turn("Open the door with swordfish"))
    machine.hook(path)
    return path


def test_a_new_pattern_reaches_the_bundle_of_an_unchanged_transcript(machine, path):
    machine.configure("patterns = ['swordfish']")
    machine.hook(path)
    assert machine.prompts() == ["Open the door with ***"]


def test_so_does_a_pattern_that_takes_the_place_of_another(machine, path):
    machine.configure("patterns = ['trout']")
    machine.hook(path)
    machine.configure("patterns = ['swordfish']")
    machine.hook(path)
    assert machine.prompts() == ["Open the door with ***"]


def test_a_bundle_that_was_changed_since_is_made_again(machine, path):
    file = machine.store / f"{SESSION}.jsonl"
    later = file.stat().st_mtime + 10
    file.write_bytes(file.read_bytes().splitlines(keepends=True)[0])
    os.utime(file, (later, later))
    machine.hook(path)
    assert machine.prompts() == ["Open the door with swordfish"]
