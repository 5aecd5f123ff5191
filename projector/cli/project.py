"""`project-transcript PATH...` and `--all`."""

import os
import sys
from pathlib import Path
from typing import Annotated

import typer

from projector import agents
from projector.base.errors import ProjectorError, naming
from projector.base.files import shown
from projector.base.settings import Settings
from projector.base.text import plural
from projector.base.tokens import TokenCounter
from projector.base.version import __version__
from projector.base.vocabulary import obtain
from projector.cli import summary
from projector.cli.options import JsonOption, StoreOption, count_option, paths_argument
from projector.cli.output import complain, complain_of_agents, progress_bar, say, say_json
from projector.extract.projection import Projection, project_file, project_stream
from projector.model.bundle_codec import encode
from projector.projects.batch import Batch, Input, every_input, failure, inputs
from projector.projects.moving import adopt
from projector.projects.stores import chosen_store
from projector.store.capture import Result, State, save
from projector.store.intake import take_in
from projector.store.register import remember
from projector.store.store import Store

STANDARD_INPUT = Path("-")


def command(
    paths: Annotated[
        list[Path] | None,
        paths_argument("Transcripts (also .gz or .zst), folders, a copied store, or - for stdin."),
    ] = None,
    everything: Annotated[
        bool, typer.Option("--all", help="Every session, each to its own project.")
    ] = False,
    named_store: StoreOption = None,
    stdout: Annotated[
        bool, typer.Option("--stdout", help="Print the bundle, and store nothing.")
    ] = False,
    force: Annotated[bool, typer.Option("--force", help="Project unchanged sessions too.")] = False,
    jobs: Annotated[int | None, count_option("--jobs", "Processes to use; all by default.")] = None,
    adopted: Annotated[
        str,
        typer.Option(
            "--adopt", metavar="FOLDER", help="Take in the sessions of a folder that is gone."
        ),
    ] = "",
    as_json: JsonOption = False,
    version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
) -> None:
    """Project coding agents' transcripts to small bundles that a fresh agent can pick up."""
    if version:
        print(f"project-transcript {__version__}")
        return
    if adopted:
        if not adopt(chosen_store(named_store), adopted):
            raise ProjectorError(
                f"no left-over session ran in {adopted}; `--all` lists the folders"
            )
        return
    if everything == bool(paths):
        raise typer.BadParameter("give either PATH... or --all")
    if paths and not stdout:
        paths = [path for path in paths if not _took_in_a_store(path, named_store, as_json)]
        if not paths:
            return
    found = inputs(paths) if paths else every_input()
    if everything:
        complain_of_agents()
    if not found and not everything:
        raise ProjectorError(f"no sessions in {', '.join(map(str, paths or ()))}")
    if not found:
        folders = " or ".join(str(agent.places.folder()) for agent in agents.AGENTS)
        complain(f"no sessions in {folders}")
    batch = Batch(named_store, force, revive=force and not everything)
    try:
        if stdout:
            _print_bundles(batch, found)
        else:
            _store_bundles(batch, found, jobs or os.cpu_count() or 1, force)
    except KeyboardInterrupt:
        complain("interrupted; what is done is kept, and the next run goes on from there")
        raise typer.Exit(130) from None
    finally:
        summary.report(batch.results, as_json=as_json, only_problems=stdout, brief=everything)
    if everything:
        summary.report_strays(batch.results, batch.homes.for_strays, as_json)
        summary.report_missing_hooks(batch.filled, as_json)
    if summary.has_failed(batch.results):
        raise typer.Exit(1)


def _took_in_a_store(path: Path, named_store: Path | None, as_json: bool) -> bool:
    """False if it is no store."""
    source = Store(path.resolve())
    if not source.is_a_store():
        return False
    store = chosen_store(named_store)
    if not store.settings.record:
        raise ProjectorError("this project's settings say that nothing of it is recorded")
    sessions = source.files().keys() - store.forgotten()
    taken = take_in(store, source, sessions)
    remember(store.project)
    if as_json:
        say_json([{"state": "written", "session": s, "bundle": str(store.path(s))} for s in taken])
    else:
        say(f"Took {plural(len(taken), 'session')} from {path} into {shown(store.folder)}.")
    if unread := sorted(sessions - taken.keys()):
        raise ProjectorError(f"can't read {', '.join(unread)}: damaged, or of a later release")
    return True


def _read_input(settings: Settings) -> Projection:
    with naming("standard input"):
        if sys.stdin is None:
            raise ProjectorError("it is closed")
        return project_stream(sys.stdin.buffer, settings)


def _print_bundles(batch: Batch, found: list[Input]) -> None:
    for given in found:
        try:
            if given.path == STANDARD_INPUT:
                projection = _read_input(batch.homes.chosen.settings)
            else:
                transcript = given.transcript()
                projection = project_file(transcript, batch.homes.of(transcript).settings)
        except (ProjectorError, OSError) as error:
            batch.results.append(failure(given, error))
            continue
        if not projection.is_empty:
            sys.stdout.buffer.write(encode(projection.bundle))
        state: State = "empty" if projection.is_empty else "written"
        path = None if given.path == STANDARD_INPUT else given.path
        batch.results.append(
            Result(state, path, projection.bundle.header, problem=projection.stopped)
        )


def _store_bundles(batch: Batch, found: list[Input], jobs: int, force: bool) -> None:
    if any(given.path == STANDARD_INPUT or os.path.exists(given.path) for given in found):
        obtain()
    for given in (each for each in found if each.path == STANDARD_INPUT):
        try:
            store = batch.homes.chosen
            batch.add(store, save(_read_input(store.settings), store, TokenCounter(), revive=force))
        except ProjectorError as error:
            batch.results.append(failure(given, error))
    files = [given for given in found if given.path != STANDARD_INPUT]
    with progress_bar("Projecting", len(files)) as advance:
        batch.run(files, jobs, advance)
