"""`keep`."""

from typing import Annotated

import typer

from projector import agents
from projector.base.text import plural
from projector.cli.options import SESSION_HELP, JsonOption, StoreOption, chosen_stores
from projector.cli.output import complain, complain_of_agents, say, say_json, with_progress
from projector.install.registration import has_the_hook
from projector.model.bundle import short_id
from projector.projects import keeping
from projector.projects.cache import discard
from projector.projects.choose import located
from projector.projects.keeping import Reach, Summary
from projector.projects.project import Project

_MOST_NAMED = 10


def command(
    session: Annotated[
        str, typer.Argument(help=f"Only this one. {SESSION_HELP}", show_default=False)
    ] = "",
    everywhere: Annotated[
        bool, typer.Option("--all", help="In every project, new ones too.")
    ] = False,
    stop: Annotated[bool, typer.Option("--stop", help="Keep no more, and delete none.")] = False,
    delete: Annotated[
        bool, typer.Option("--delete", help="Stop, and delete the notes. The bundles stay.")
    ] = False,
    named_store: StoreOption = None,
    as_json: JsonOption = False,
) -> None:
    """Keep the agent's findings past the day that their transcript expires."""
    if session and everywhere:
        raise typer.BadParameter("give either SESSION or --all")
    reach = Reach(chosen_stores(named_store, everywhere), everywhere=everywhere)
    complain_of_agents()
    if session:
        project, chosen = located(Project(reach.stores[0]), session, bool(named_store))
        reach = Reach([project.store], chosen)
    if stop or delete:
        _stop(reach, delete, as_json)
        return
    start_keeping(reach, as_json=as_json)


def start_keeping(reach: Reach, as_json: bool = False, is_quiet: bool = False) -> None:
    summary = keeping.start(reach, with_progress("Keeping"))
    if as_json:
        fields = {"kept": summary.kept, "bytes": summary.size, "gone": summary.gone}
        say_json({"keeping": True, **fields, "errors": summary.failures})
    elif not is_quiet:
        _report(summary, reach)
    for failure in summary.failures:
        complain(failure)
    if summary.failures:
        raise typer.Exit(1)


def _report(summary: Summary, reach: Reach) -> None:
    size = f"{summary.size / 1000:,.0f} KB" if summary.size >= 1000 else f"{summary.size} bytes"
    say(f"Kept the notes of {plural(len(summary.kept), 'session')} ({size}).")
    if gone := summary.gone:
        names = ", ".join(map(short_id, gone[:_MOST_NAMED])) + (", …" if gone[_MOST_NAMED:] else "")
        say(f"Too late for {plural(len(gone), 'session')} whose transcript is gone: {names}")
    which = "--all " if reach.everywhere else reach.session and f"{short_id(reach.session)} "
    ending = f"`keep {which}--stop` ends that."
    if any(
        agent.client.has_hooks and has_the_hook(agent, agents.here()) for agent in agents.AGENTS
    ):
        say(f"From now on the hook keeps them {_where(reach)}. {ending}")
    else:
        say(f"From now on they are kept {_where(reach)} whenever a session is read. {ending}")
        say("No hook is installed here to do that as each session ends; `install` adds it.")


def _where(reach: Reach) -> str:
    if reach.session:
        return "for this session"
    return "in every project" if reach.everywhere else "in this project"


def _stop(reach: Reach, delete: bool, as_json: bool) -> None:
    keeping.choose(reach, keeps=False)
    deleted = 0
    for store in reach.stores if delete else ():
        sessions = keeping.delete(store, reach.session)
        discard(store, sessions)
        deleted += len(sessions)
    if as_json:
        say_json({"keeping": False, "deleted": deleted})
    elif delete:
        say(f"Deleted the notes of {plural(deleted, 'session')}. No more are kept {_where(reach)}.")
    else:
        say(f"No more notes are kept {_where(reach)}. Add --delete to delete those there are.")
