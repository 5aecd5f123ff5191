"""`recall`."""

from typing import Annotated

import typer

from projector.cli import options
from projector.cli.output import complain_of_agents, say_json, with_progress
from projector.searching.recall import BUDGET, Question, recall


def command(
    words: Annotated[
        list[str],
        typer.Argument(metavar="QUESTION", help="A question and its keywords, or an error."),
    ],
    budget: Annotated[int, options.count_option("--budget", "The most tokens to print.")] = BUDGET,
    session: Annotated[
        str,
        typer.Option("--session", metavar="SESSION", help=f"Only this one. {options.SESSION_HELP}"),
    ] = "",
    since: options.SinceOption = "",
    until: options.UntilOption = "",
    branch: options.BranchOption = "",
    agent: options.AgentOption = "",
    most: options.MostOption = None,
    everywhere: options.AllOption = False,
    named_store: options.StoreOption = None,
    as_json: options.JsonOption = False,
) -> None:
    """Print the passages of earlier sessions that answer a question."""
    selection = options.selection(since, until, branch, agent, most)
    question = Question(" ".join(words), selection, session)
    stores = options.chosen_stores(named_store, everywhere)
    complain_of_agents()
    recalled = recall(stores, question, budget, bool(named_store), with_progress("Indexing"))
    if as_json:
        say_json([each._asdict() for each in recalled.excerpts])
    else:
        print(recalled.text, end="")
