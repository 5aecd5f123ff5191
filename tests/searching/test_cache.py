"""Whatever happens to the cache, a search finds what is there, and the cache keeps no secret."""

import pytest

from fixtures.builder import SESSION
from projector.base.errors import ProjectorError
from projector.base.files import locked
from projector.projects.cache import path_for
from projector.projects.discover import synced
from projector.projects.stores import chosen_store
from projector.searching.index import Index
from projector.searching.search import Search, find
from tests.machine import bound_by_permissions, posix_only, snapshot

FINDING = "It was the turnip index."


@pytest.fixture
def cache(machine):
    machine.keep(machine.session().user("Why is it slow?").say(FINDING))
    assert FINDING in machine.out("search", "turnip")
    return path_for(chosen_store(None), Index.NAME)


def cached(machine):
    return b"".join(snapshot(machine.home / "cache").values())


@pytest.mark.parametrize("old", [b"SQLite format", b'"session"', b"turnip"])
def test_a_damaged_one_is_built_again(machine, cache, old):
    cache.write_bytes(cache.read_bytes().replace(old, old[:-1] + b"#"))
    assert FINDING in machine.out("search", "turnip")


def test_one_that_was_cut_short_is_built_again(machine, cache):
    cache.write_bytes(cache.read_bytes()[:9000])
    assert FINDING in machine.out("search", "turnip")


@posix_only
def test_one_that_cannot_be_written_is_read_and_completed_in_memory(machine, cache):
    machine.keep(machine.session(2).user("And the export?").say("That was the radish join."))
    for path in cache.parent.iterdir():
        path.chmod(0o400)
    cache.parent.chmod(0o500)
    before = cached(machine)
    found = machine.out("search", "turnip radish", before=bound_by_permissions())
    assert FINDING in found and "radish join" in found and cached(machine) == before


def test_with_no_folder_for_one_replies_are_still_found(machine, cache):
    (machine.root / "file").touch()
    assert FINDING in machine.out("search", "turnip", env={"XDG_CACHE_HOME": machine.root / "file"})


def test_searches_that_start_at_once_all_find_it(machine, cache):
    cache.unlink()
    with locked(cache.with_suffix(".lock")):
        searches = [machine.start("search", "turnip") for _ in range(3)]
    assert all(FINDING.encode() in search.communicate()[0] for search in searches)


@pytest.mark.parametrize("command", [("forget", SESSION), ("scrub",)])
def test_the_cache_of_a_project_under_its_old_name_goes_too(machine, cache, command, monkeypatch):
    monkeypatch.chdir(machine.root)
    renamed = machine.project.rename(machine.root / "market")
    machine.run(*command, cwd=renamed, env={"CLAUDE_PROJECT_DIR": renamed})
    assert b"turnip" not in cached(machine)


def test_it_never_holds_a_patterns_text(machine, cache):
    machine.configure("patterns = ['parsnip42']")
    assert FINDING in machine.out("search", "turnip")
    assert b"parsnip42" not in cached(machine)


def test_without_fts5_the_search_says_so(machine, cache, monkeypatch):
    monkeypatch.setattr(Index, "SCHEMA", "CREATE VIRTUAL TABLE words USING fts5_absent(a)")
    with pytest.raises(ProjectorError, match="needs SQLite's FTS5"):
        find(synced([chosen_store(None)]), Search("turnip"))


def test_the_asking_session_is_read_again_only_after_a_new_compaction(machine):
    t = machine.session().turn("Slow?", "The turnip table has no index.").compact("So far.")
    asking = {"env": {"CLAUDE_CODE_SESSION_ID": t.session}}
    machine.file(t.turn("And the export?", "The radish table is locked."))
    assert "turnip table" in machine.out("recall", "turnip", **asking)
    before = snapshot(machine.store)
    machine.file(t.turn("Go on"))
    assert "radish table" not in machine.out("recall", "radish turnip", **asking)
    assert snapshot(machine.store) == before
    machine.file(t.compact("And further."))
    assert "radish table" in machine.out("recall", "radish", **asking)
