"""`browse`, driven key by key."""

import asyncio
import os
import shutil

import pytest
from rich.console import Console

from fixtures.builder import SESSION, Transcript, session_id
from projector.browse.screen import Browser, Choice
from projector.projects.stores import chosen_store
from tests.machine import posix_only


@pytest.fixture(autouse=True)
def sessions(machine):
    machine.keep(
        machine.session().turn("Speed up the monthly reports", "It was the turnip index."),
        machine.session(1).turn("Restyle the [bold]footer[/bold] links \x1b[2J"),
    )


@pytest.fixture
def clients(machine, monkeypatch):
    (folder := machine.root / "bin").mkdir()
    for name in ("claude", "codex"):
        (folder / name).touch(0o755)
    monkeypatch.setenv("PATH", f"{folder}{os.pathsep}/usr/bin{os.pathsep}/bin")
    return folder


def pressing(*keys):
    """The app as these keys leave it, with the texts of its list and of its pane."""

    async def drive():
        app = Browser(chosen_store(None))
        async with app.run_test(size=(160, 40)) as pilot:
            for key in (None, *keys):
                await (pilot.press(*key.split()) if key else pilot.pause())
                for _ in range(2):  # a list that has come starts the pane's worker
                    while any(not each.is_finished for each in app.workers):
                        await asyncio.sleep(0.02)
                    await pilot.pause()
            app.listed = [str(option.prompt) for option in app._list.options]
            console = Console(width=100)
            with console.capture() as pane:
                console.print(app._preview.content)
            app.pane, app.is_asking = pane.get(), isinstance(app.screen, Choice)
        return app

    return asyncio.run(drive())


def test_it_lists_the_newest_first_beside_its_view():
    app = pressing()
    assert [line[:17] for line in app.listed] == ["2026-03-03 claude", "2026-03-02 claude"]
    assert app.listed[0].endswith("Restyle the [bold]footer[/bold] links")
    assert "First request: Restyle the [bold]footer" in app.pane


def test_typing_searches_and_shows_the_place():
    app = pressing("t u r n i p")
    assert len(app.listed) == 1
    assert "It was the turnip index." in app.pane
    assert "Agent L2" in app.pane


@posix_only
def test_enter_resumes_in_its_own_client_and_folder(machine, clients):
    launch = pressing("down", "enter").return_value
    assert launch == ([str(clients / "claude"), "--resume", SESSION], machine.project)


@posix_only
def test_an_expired_session_offers_a_fresh_start(machine, clients):
    shutil.rmtree(machine.claude / "projects")
    assert pressing("down", "enter").is_asking
    program, prompt = pressing("down", "enter", "down", "enter").return_value.arguments
    assert program == str(clients / "codex")
    assert f"load {SESSION}`" in prompt


def test_it_forgets_only_after_a_yes(machine):
    assert len(pressing("ctrl+x", "enter").listed) == 2
    assert len(pressing("ctrl+x", "escape").listed) == 2
    assert len(pressing("ctrl+x", "down", "enter").listed) == 1
    assert [row["session"] for row in machine.rows()] == [SESSION]


def test_it_copies_the_id_and_saves_the_page(machine):
    assert pressing("down", "ctrl+y", "ctrl+s").clipboard == SESSION
    assert "turnip index" in (machine.project / f"{SESSION}.html").read_text("utf-8")


def test_it_widens_to_all_projects(machine):
    (other := machine.root / "blog").mkdir()
    machine.keep(Transcript(session_id(2), str(other), day=2).turn("Publish the spring post"))
    assert len(pressing().listed) == 2
    assert pressing("ctrl+a").listed[0].endswith("blog: Publish the spring post")


def test_without_a_terminal_it_names_list(machine):
    assert "project-transcript list" in machine.run("browse", code=2).stderr
